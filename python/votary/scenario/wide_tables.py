"""Which columns of a table with a row per instance are an algorithm's, and which are not."""

from __future__ import annotations

import re

import numpy as np

from votary.scenario import vocabulary as known
from votary.scenario.layout import Table
from votary.scenario.names import listing
from votary.scenario.sheet import FRACTION
from votary.scenario.totals import sums_up

Block = dict[str, str]
"""An algorithm's columns, by what their headings say besides its name. "" has its times."""

_SUMMARIES = (*known.SUMMARY, *known.MEAN)
_ALONE = (*_SUMMARIES, *known.REPEAT, *known.RECORD, *known.SETTING, *known.DERIVED, "")
_AT_AN_END = (*known.MEASURE, *known.STATUS, *known.EXIT, "solved", "code", "success")


def read_blocks(table: Table) -> dict[str, Block]:
    """Return the columns of each algorithm, in a table that has been read."""
    options = table.options
    numeric = [name for name in table.free if not (table.is_text(name) or _is_plain(table, name))]
    stems = {name: _stem(name) if table.holds == "times" else name for name in table.free}
    flags = [n for n in numeric if known.words(n)[1:] and {*table.sheet.sample(n)} <= {"0", "1"}]
    times = [name for name in numeric if not _may_be_else(name, stems)]
    timed = [name for name in times if known.mentions(name, known.TIME)]
    timed = [name for name in timed if known.key(options.measure or "") in known.key(name)]
    times = timed if timed[1:] else [n for n in times if n not in timed + flags] or timed
    if options.algorithms:
        heading_of = {stems[name]: name for name in timed} | {name: name for name in stems}
        times = table.sheet.required([heading_of.get(name, name) for name in options.algorithms])
    elif len({stems[name] for name in timed}) < len(timed):
        labels = (known.without(name, known.words(stems[name])) for name in timed)
        clocks = {f"for {label!r}": {"measure": label} for label in labels}
        raise table.doubt("an algorithm has several columns of times", clocks)
    blocks, owners = {n: {"": n} for n in times}, {known.words(stems[n]): n for n in times}
    doubtful = [name for name in times if name in table.unnamed] + _odd_ones(table, times)
    for name in (name for name in table.free if name not in blocks):
        words = known.words(name)
        cuts = [(words[:at], words[at:]) for at in range(len(words), 0, -1)]
        cuts += [(words[at:], words[:at]) for at in range(1, len(words))]
        owner, label = next(((owners[a], " ".join(b)) for a, b in cuts if a in owners), ("", ""))
        blocks.get(owner, {})[label or name] = name
        # Beside "ace" and "choco", the column "ace restarts" may be a variant.
        is_result = times[1:] and label and (owner in timed or known.mentions(label, known.RESULT))
        is_result = is_result or (known.key(name) in _SUMMARIES and _sums_up(table, name, times))
        fails = np.isinf(table.columns.column(name)).any() and known.key(name) not in known.NOTES
        if (fails and not owner and known.key(name) not in known.DERIVED) or (
            name in numeric and not (is_result or known.is_status(label))
        ):
            doubtful.append(name)
    if doubtful and not options.algorithms:
        doubtful, everything = [*dict.fromkeys(doubtful)], [*dict.fromkeys(times + doubtful)]
        choices = {"to leave that out": {"ignore": doubtful}} if everything != doubtful else {}
        if not table.columns.unread.keys() & doubtful:
            choices["to take it for one"] = {"algorithms": everything}
        for name in filter(table.is_text, table.free if not times[1:] else ()):
            choices[f"if {name!r} names the algorithms"] = {"algorithm": [name]}
        raise table.doubt(f"the column {listing(doubtful, 8)} may be no algorithm", choices)
    # An algorithm keeps its whole heading if it has no other, and that names no other unit.
    units = {known.SECONDS_IN[known.unit(name) or "s"] for name in times if options.unit != "s"}
    keeps = len(owners) < len(times) or (units <= {1} and all(len(b) == 1 for b in blocks.values()))
    return {name if keeps else stems[name] or name: block for name, block in blocks.items()}


def results_among(table: Table) -> list[str]:
    """Return the columns of a wide table that hold its runs, or may come from them."""
    free = [n for n in table.free if n in table.columns.numeric]
    facts = [n for n in free if _is_whole(table, n) and not _may_be_else(n, {n: n})]
    facts += [n for n in free if _is_plain(table, n) and known.key(n) not in known.DERIVED]
    return [n for n in table.sheet.header if n not in facts] if "algorithms" in table.roles else []


def _stem(heading: str) -> str:
    """Return the algorithm's name in "time_ace" or "ace (ms)"."""
    labels = known.OF_TIME if known.mentions(heading, known.TIME) else [known.unit(heading) or ""]
    return known.without(heading, labels) if any(labels) else heading


def _is_plain(table: Table, name: str) -> bool:
    """Tell whether a column plainly describes the instance, or is worked out from the runs."""
    word = known.key(known.without(name, known.SECONDS_IN))
    if re.match(r"#(?!\s*\d)", name) or known.DESCRIPTIVE.fullmatch(word):
        return word.endswith(("density", "tightness", "b")) or not table.sheet.shows(name, FRACTION)
    return word in known.DERIVED


def _may_be_else(name: str, stems: dict[str, str]) -> bool:
    """Tell whether a heading suggests another measure, a summary, or the ratio of two columns."""
    word, words = known.key(stems[name]), known.words(stems[name])
    parts = re.split(r"\s*/\s*|\s+(?:vs\.?|-)\s+", name)
    return bool(
        word in _ALONE
        or "%" in name
        or known.DESCRIPTIVE.fullmatch(word)
        or {*words[:1], *words[-1:]}.intersection(_AT_AN_END)
        or known.outcome("".join(words[-2:])) >= known.TIMED_OUT
        or (known.mentions(name, known.TIME) and known.mentions(stems[name], known.PHASE))
        or (len(parts) == 2 and all(part in stems for part in parts))
    )


def _is_whole(table: Table, name: str) -> bool:
    values, cutoff = table.columns.column(name)[:1000], table.options.cutoff or np.inf
    is_time = np.isin(values, [cutoff, 10 * cutoff, np.inf]) | (np.modf(values)[0] > 0)
    return not (is_time.any() or table.sheet.shows(name, re.compile(r".*[.,]\d")))


def _sums_up(table: Table, name: str, times: list[str]) -> bool:
    own, *others = (table.columns.column(n)[:1000] for n in dict.fromkeys([name, *times]))
    return sums_up(own, np.reshape(others, (-1, len(own))), table.options.cutoff)


def _chance_of_whole(table: Table, times: list[str], whole: list[str]) -> float:
    """Return how likely a column of times is to be whole throughout, going by the other columns."""
    cells = np.concatenate([table.columns.column(name) for name in times if name not in whole])
    cells = cells[cells < (table.options.cutoff or np.inf)]
    return float(((cells % 1 == 0).sum() + 1) / (len(cells) + 2)) ** len(table.columns.places)


def _odd_ones(table: Table, times: list[str]) -> list[str]:
    """Return whole numbers beside fractions, and an outer column that sums up the others."""
    whole = [name for name in times if _is_whole(table, name)]
    is_comparable = table.holds == "times" and len(times) - len(whole) >= 2
    if not is_comparable or len(table.columns.places) < 8:
        is_pooled = table.instances.repeats and not table.roles["repeat"]
        is_odd = is_pooled or (is_comparable and _chance_of_whole(table, times, whole) < 0.05)
        return whole if is_odd and whole != times else []
    return whole + [name for name in (times[0], times[-1]) if _sums_up(table, name, times)]
