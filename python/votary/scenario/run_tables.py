"""Tables of runs: long, with a row per run, or wide, with a column per algorithm."""

from __future__ import annotations

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from votary.scenario import vocabulary
from votary.scenario.assembly import Labels, Runs
from votary.scenario.layout import Facts, Layout
from votary.scenario.names import listing
from votary.scenario.numerals import RUN_WORDS, read_columns
from votary.scenario.sheet import Columns, Sheet

_OTHER_UNIT = re.compile(r"\b(ms|msec|milliseconds|min|minutes|h|hours)[)\]]$", re.IGNORECASE)

_log = logging.getLogger("votary")


@dataclass(frozen=True)
class RunOptions:
    """What the user said about a table of runs. See `read_scenario`."""

    cutoff: float | None
    timed: bool
    measure: str | None
    decimal: str | None


def read_runs(sheet: Sheet, options: RunOptions, facts: Facts) -> tuple[Runs, float | None]:
    """Return the runs in a sheet and their cutoff, and add to ``facts``."""
    layout = Layout.of(sheet)
    algorithm = vocabulary.find(layout.others, vocabulary.ALGORITHM)
    if algorithm is not None:
        return _read_long(layout, algorithm, options, facts)
    per_run = options.measure or vocabulary.find(layout.others, ("runtime", *vocabulary.STATUS[:2]))
    if per_run is not None:
        raise ValueError(f"{sheet.source}: there is no column 'algorithm' to go with {per_run!r}")
    return _read_wide(layout, options, facts)


def _read_long(
    layout: Layout, algorithm: str, options: RunOptions, facts: Facts
) -> tuple[Runs, float | None]:
    rest = [name for name in layout.others if name != algorithm]
    measure = _measure_column(layout.sheet, rest, options)
    status, limit, nodes, rival = (
        vocabulary.find((name for name in rest if name != measure), words)
        for words in (vocabulary.STATUS, vocabulary.CUTOFF, vocabulary.NODES, vocabulary.ALGORITHM)
    )
    text = [*layout.text, algorithm, *filter(None, [status, rival])]
    numeric = [measure, *filter(None, [limit, nodes])]
    columns = read_columns(layout.sheet, text, numeric, RUN_WORDS, options.decimal)
    columns = _without_totals(layout, columns, algorithm)
    layout.require_names(columns, layout.instance, algorithm)
    layout.collect(columns, facts)
    numbers = dict(zip(numeric, columns.numbers.T, strict=True))
    cutoff = _cutoff(layout.sheet, options, numbers[limit] if limit else None)
    values = numbers[measure]
    if status is not None:
        failed = _failed(layout, columns, status, values, options.timed)
        values = np.where(failed, np.inf, values)
    elif cutoff is not None:
        values = np.where(values >= cutoff, np.inf, values)
    _refuse_negative_times(layout.sheet, columns, values[:, None], cutoff)
    algorithms = columns.text[algorithm]
    if rival is not None:
        algorithms = _qualified(algorithms, columns.text[rival])
    counts = np.where(np.isinf(numbers[nodes]), np.nan, numbers[nodes]) if nodes else None
    runs = Runs(columns.text[layout.instance], algorithms, values, counts)
    _check_repeats(layout, runs, [name for name in rest if name not in text + numeric])
    return runs, cutoff


def _check_repeats(layout: Layout, runs: Runs, ignored: list[str]) -> None:
    """Refuse to take rows for repeats if an ignored column looks like a setting or a data file."""
    if not ignored or vocabulary.find(ignored, vocabulary.REPEAT):
        return
    pairs = runs.instances.codes * len(runs.algorithms.names) + runs.algorithms.codes
    most_repeats = np.unique(pairs, return_counts=True)[1].max(initial=0)
    if most_repeats < 2:
        return
    surely_instances = vocabulary.key(layout.instance) in vocabulary.INSTANCE
    for name, labels in layout.sheet.read(ignored, []).text.items():
        triples = pairs * len(labels.names) + labels.codes[: len(pairs)]
        like_a_setting = len(labels.names) <= most_repeats
        if (like_a_setting or not surely_instances) and len(np.unique(triples)) == len(pairs):
            raise ValueError(
                f"{layout.sheet.source}: runs of one algorithm on one {layout.instance} differ in "
                f"{name!r}. Make it part of the algorithm's or the instance's name; or, if they "
                "are repeats of one run, name that column 'repeat'"
            )


def _read_wide(layout: Layout, options: RunOptions, facts: Facts) -> tuple[Runs, float | None]:
    limit = vocabulary.find(layout.others, vocabulary.CUTOFF)
    repeat = vocabulary.find(layout.others, vocabulary.REPEAT)
    names = [name for name in layout.others if name not in (limit, repeat)]
    if aside := [n for n in names if n == "#" or vocabulary.key(n) in vocabulary.NOT_ALGORITHMS]:
        _log.warning("%s: no runs under %s; left out", layout.sheet.source, listing(aside))
    if options.timed:
        _check_only_times(layout.sheet, names)
    names = layout.numeric([name for name in names if name not in aside], RUN_WORDS)
    if options.timed and names and all(map(_OTHER_UNIT.search, names)):
        raise ValueError(f"{layout.sheet.source}: the times under {listing(names)} must be seconds")
    numeric = [*names, *filter(None, [limit])]
    columns = read_columns(layout.sheet, layout.text, numeric, RUN_WORDS, options.decimal)
    columns = _without_totals(layout, columns, None)
    layout.require_names(columns, layout.instance)
    layout.collect(columns, facts)
    cutoff = _cutoff(layout.sheet, options, columns.numbers[:, -1] if limit else None)
    values = columns.numbers[:, : len(names)]
    if derived := [name for at, name in enumerate(names) if _summarises(values, names, at)]:
        _log.warning("%s: %s sums up the others; left out", layout.sheet.source, listing(derived))
        values = values[:, [name not in derived for name in names]]
        names = [name for name in names if name not in derived]
    if cutoff is not None:
        values = np.where(values >= cutoff, np.inf, values)
    _refuse_negative_times(layout.sheet, columns, values, cutoff)
    instances = columns.text[layout.instance]
    return Runs(
        Labels(instances.names, np.repeat(instances.codes, len(names))),
        Labels(names, np.tile(np.arange(len(names)), len(values))),
        values.ravel(),
    ), cutoff


def _check_only_times(sheet: Sheet, names: Sequence[str]) -> None:
    """Refuse a wide table in which "a time" and "b time" come with "a nodes" or "a status"."""
    keys = {name: vocabulary.key(name) for name in names}
    stems = {
        name: key.removesuffix(max(endings, key=len))
        for name, key in keys.items()
        if (endings := [word for word in vocabulary.RUNTIME if key.endswith(word)])
    }
    timed = tuple(filter(None, stems.values()))
    extras = [name for name, key in keys.items() if name not in stems and key.startswith(timed)]
    if len(timed) > 1 and len(extras) >= len(timed):
        raise ValueError(
            f"{sheet.source}: each algorithm has several columns, such as {listing(extras)}; keep "
            "only the times, with timeout or crash in the cell of a run that failed"
        )


def _measure_column(sheet: Sheet, names: Sequence[str], options: RunOptions) -> str:
    if options.measure is not None and options.measure in names:
        return options.measure
    if options.measure is not None:
        found = vocabulary.find(names, [vocabulary.key(options.measure)])
        wanted = repr(options.measure)
    elif options.timed:
        found, wanted = vocabulary.find(names, vocabulary.RUNTIME), "'runtime', in seconds,"
    else:
        known = {*vocabulary.STATUS, *vocabulary.REPEAT, *vocabulary.CUTOFF}
        unknown = [name for name in names if vocabulary.key(name) not in known]
        only = unknown[0] if len(unknown) == 1 else None
        found, wanted = vocabulary.find(names, vocabulary.QUALITY) or only, "'quality'"
    if found is None:
        raise ValueError(
            f"{sheet.source}: there is no column {wanted} among {listing(sheet.header, 8)}; name "
            "it with --measure, and for a quality measure add --maximize or --minimize"
        )
    return found


def _cutoff(sheet: Sheet, options: RunOptions, stated: NDArray[np.float64] | None) -> float | None:
    if not options.timed:
        return None
    limits = [] if stated is None else np.unique(stated[np.isfinite(stated)]).tolist()
    if options.cutoff is None and len(limits) == 1:
        return float(limits[0])
    if options.cutoff is None:
        raise ValueError(
            f"{sheet.source}: give the seconds that each run was allowed with --cutoff, or for a "
            "quality measure pass --maximize or --minimize (in Python: cutoff=... or maximize=...)"
        )
    if limits and options.cutoff > limits[0]:
        raise ValueError(f"{sheet.source}: the cutoff cannot be above the runs' own, {limits[0]:g}")
    return options.cutoff


def _failed(
    layout: Layout, columns: Columns, status: str, values: NDArray[np.float64], timed: bool
) -> NDArray[np.bool_]:
    labels = columns.text[status]
    words = [vocabulary.key(name) for name in labels.names]
    if vocabulary.key(status) == "solved":
        words = [{"1": "yes", "0": "no"}.get(word, word) for word in words]

    def among(chosen: set[str]) -> NDArray[np.bool_]:
        return np.array([word in chosen for word in words], np.bool_)[labels.codes]

    unclear = ~among(vocabulary.SOLVED | vocabulary.UNSOLVED)
    # An empty status is clear where only the failures are marked, or there is no number.
    unclear &= ~(among({""}) & (vocabulary.SOLVED.isdisjoint(words) | ~np.isfinite(values)))
    for row in np.flatnonzero(unclear)[:1]:
        raise layout.sheet.error(
            columns.places[row],
            f"{status} {labels.names[labels.codes[row]]!r} does not say whether the run solved "
            "its instance; use ok, timeout, memout or crash",
        )
    if not timed:
        return among(vocabulary.UNSOLVED) & ~(among(vocabulary.TIMED_OUT) & np.isfinite(values))
    # Where another run proved an optimum, merely finding a solution is not solving.
    instances = columns.text[layout.instance].codes
    optimising = np.isin(instances, instances[among(vocabulary.OPTIMAL)])
    return among(vocabulary.UNSOLVED) | (among(vocabulary.SATISFIED) & optimising)


def _qualified(algorithms: Labels, qualifiers: Labels) -> Labels:
    """Join two columns, such as a configuration and its solver, if one alone is not enough."""
    size = len(qualifiers.names)
    pairs, codes = np.unique(algorithms.codes * size + qualifiers.codes, return_inverse=True)
    if len(pairs) == len(algorithms.names):
        return algorithms
    names = [f"{qualifiers.names[pair % size]}/{algorithms.names[pair // size]}" for pair in pairs]
    return Labels(names, codes)


def _refuse_negative_times(
    sheet: Sheet, columns: Columns, values: NDArray[np.float64], cutoff: float | None
) -> None:
    if cutoff is not None:
        for row, column in np.argwhere(values < 0)[:1]:
            problem = f"{values[row, column]:g} is not a run time; write timeout for a failed run"
            raise sheet.error(columns.places[row], problem)


def _without_totals(layout: Layout, columns: Columns, algorithm: str | None) -> Columns:
    """Drop the rows at the bottom that are headed "Total", "Average" or the like."""

    def name(column: str, row: int) -> str:
        return columns.text[column].names[int(columns.text[column].codes[row])]

    end = len(columns.places)
    while end and vocabulary.key(name(layout.instance, end - 1)) in vocabulary.TOTALS:
        if algorithm is not None and name(algorithm, end - 1):
            break
        end -= 1
    if end == len(columns.places):
        return columns
    source, unit = layout.sheet.source, layout.sheet.unit
    _log.warning("%s: the totals from %s %d on are left out", source, unit, columns.places[end])
    text = {column: labels.head(end) for column, labels in columns.text.items()}
    return Columns(text, columns.numbers[:end], columns.places[:end])


def _summarises(values: NDArray[np.float64], names: Sequence[str], column: int) -> bool:
    """Tell whether a column is named as a summary, such as "best", and is one of the others."""
    others = [vocabulary.key(name) not in vocabulary.SUMMARY for name in names]
    if others[column] or sum(others) < 2:
        return False
    rows = values[np.isfinite(values).all(axis=1)]
    return len(rows) > 0 and any(
        np.allclose(rows[:, column], summary(rows[:, others], axis=1), rtol=0.01, atol=0.01)
        for summary in (np.min, np.max, np.sum, np.mean, np.median)
    )
