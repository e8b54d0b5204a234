"""Tables of runs: long, with a row per run, or wide, with one or more columns per algorithm."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from votary.scenario import vocabulary as known
from votary.scenario.assembly import Labels, Runs
from votary.scenario.layout import Table
from votary.scenario.outcomes import read_outcomes, read_senses, unsolved
from votary.scenario.score import Floats
from votary.scenario.sheet import FRACTION, NUMERAL
from votary.scenario.wide_tables import Block, read_blocks

_UNIT_PLACE = re.compile(r"(?:[(\[]| in )\s*([^\W\d]+)[.)\]]*$")
_SENSE = re.compile(r"(?i)m(in|ax)(imi[sz]e|imi[sz]ation)?$")
_BESIDE = {"objective": known.OBJECTIVE, "nodes": ["nodes"], "lateness": ["solutionlateness"]}


def read_runs(table: Table) -> dict[str, Any]:
    """Return the runs in a table, among the other arguments of `build_scenario` that it gives."""
    options, sheet, timed = table.options, table.sheet, table.holds == "times"
    limits = [n for n in known.find(table.free, known.CUTOFF) if n not in options.algorithms]
    table.take("cutoff", [n for n in limits if {*map(known.key, sheet.sample(n))} - {*known.FLAGS}])
    table.take("algorithm", sheet.required(options.algorithm) or _algorithm_columns(table))
    table.take("direction", sheet.required([options.direction]) or _direction_columns(table))
    algorithms, blocks = _read_long(table) if table.roles["algorithm"] else _read_wide(table)
    values = _values(table, [block[""] for block in blocks])
    cutoff = _cutoff(table) if timed else None
    for row, at in np.argwhere(values < 0)[:1] if timed else ():
        problem = f"{values[row, at]:g} is not a run time; write timeout for a failed run"
        raise ValueError(f"{table.columns.at(row)}: {problem}")
    outcomes = read_outcomes(table, blocks, algorithms, values, cutoff)
    objectives, nodes, lateness = (_beside(table, blocks, role) for role in _BESIDE)
    facts: dict[str, Any] = {"cutoff": cutoff, "maximize": bool(options.maximize) and not timed}
    facts["default"] = _constant(table, "default", "defaultalgorithm", ".+")
    facts["cores"] = int(_constant(table, "cores", "cores", r"\d{1,6}") or 0) or None
    if objectives is not None and not ((abs(objectives) > 0).any() or table.roles["direction"]):
        objectives = None  # Some solvers print 0 for a problem that has no objective.
    if cutoff and objectives is not None:
        # Of a run that went on well past the cutoff, the objective at the cutoff is not known.
        overran = np.isfinite(values) & (values > 1.1 * cutoff + 2)
        if lost := np.count_nonzero(overran & ~np.isnan(objectives)):
            table.remarks["late"] = f"left out the objectives of runs past the cutoff ({lost:,})"
        objectives[overran | (outcomes == known.FAILED)] = np.nan
        facts["senses"] = senses = read_senses(table, outcomes, objectives, cutoff)
        objectives[table.instances.rows_with(name for name in senses if not senses[name])] = np.nan
    elif timed and options.maximize and not table.roles["objective"]:
        raise ValueError("give a cutoff for run times or maximize for a quality, not both")
    values = np.where(unsolved(table, outcomes, values, objectives, cutoff), np.inf, values)
    rows = Labels(table.instances.names, table.instances.codes[:, None])
    table.report()
    return facts | {"runs": Runs(rows, algorithms, values, nodes, objectives, lateness)}


def _algorithm_columns(table: Table) -> list[str]:
    """Return the columns that name the algorithm; none if the table is wide."""
    numeric = [name for name in table.free if table.sheet.shows(name, NUMERAL)]
    methods = [name for name in table.named(known.METHOD) if name not in numeric]
    is_long = len(numeric) == 1 or not all(known.without(name, known.OF_TIME) for name in numeric)
    found = known.find(table.free, known.ALGORITHM) or methods[: int(is_long)]
    return [] if table.options.algorithms else found


def _direction_columns(table: Table) -> list[str]:
    """Return the columns that say which way the objective points, under any usual heading."""
    vague = table.named(["method", "kind", "type", "goal", "mode", "solve", "opt", "optimization"])
    return table.named(known.DIRECTION) or [n for n in vague if table.sheet.shows(n, _SENSE)]


def _values(table: Table, names: list[str]) -> Floats:
    """Return the times or qualities, asking about words among them."""
    for name in filter(table.columns.unread.__contains__, names):
        rows, cells = table.columns.unread[name]
        if table.sheet.shows(name, NUMERAL) and not any(map(NUMERAL.match, cells.names)):
            problem = f"{table.columns.at(rows[0])}: {name} {cells[0][:60]!r} is not a number"
            raise table.options.doubt(
                problem, {"for failed runs": {"unsolved": [*cells.names[:9]]}}
            )
    return table.columns.matrix(names)


def _measure(table: Table) -> str:
    """Return the column of a long table that holds the times or the qualities."""
    free = [name for name in table.free if name not in table.unnamed and known.key(name)]
    numeric = [name for name in free if table.sheet.shows(name, NUMERAL)]
    found = known.find(free, known.QUALITY)[:1] or numeric
    if table.holds == "times":
        timed = [name for name in free if known.mentions(name, known.TIME, ["ms", "sec", "secs"])]
        plain = [name for name in timed if not known.without(name, known.OF_TIME)]
        found = known.find(plain, ["runtime"]) or [n for n in plain if "par" not in known.key(n)]
        only = [n for n in numeric if not (numeric[1:] or known.mentions(n, known.MEASURE))]
        found = found or plain or only
    if len(found) != 1:
        problem = f"it is not clear which column holds the {table.holds}"
        raise table.doubt(problem, {f"for {n!r}": {"measure": n} for n in (found or numeric)[:5]})
    return found[0]


def _read_long(table: Table) -> tuple[Labels, list[Block]]:
    sheet, naming = table.sheet, table.roles["algorithm"]
    table.take("repeat", known.find(table.free, known.REPEAT))
    measure = table.take(table.holds, sheet.required([table.options.measure]) or [_measure(table)])
    block = {"": measure[0]} | {name: name for name in table.free}
    numeric = _numeric(table, [block])
    text = [name for name in table.free if known.is_status(name) or not sheet.shows(name, FRACTION)]
    text = [n for n in text if not (known.mentions(n, known.MEASURE) and sheet.shows(n, NUMERAL))]
    table.read(numeric, [*text, *naming, *table.roles["direction"]])
    labels = table.joined(naming if table.options.algorithm else naming[:1])
    for other in table.text(naming).values():
        # A configuration is joined to its solver only if its own name is not enough.
        labels = labels if other.follows(labels.codes) else other.joined(labels)
    return Labels(labels.names, labels.codes[:, None]), [block]


def _read_wide(table: Table) -> tuple[Labels, list[Block]]:
    table.read(plain := dict.fromkeys([*table.free, *table.roles["cutoff"]], 1.0))
    table.check_repeats([], table.named(known.DATA))
    table.take("repeat", table.named(known.REPEAT) if table.instances.repeats else ())
    named = read_blocks(table)
    table.take("algorithms", [block[""] for block in named.values()])
    if (scaled := plain | _numeric(table, [*named.values()])) != plain:
        table.read(scaled)
    table.text([name for block in named.values() for name in block.values() if name in table.free])
    return Labels.of(named), [*named.values()]


def _numeric(table: Table, blocks: list[Block]) -> dict[str, float]:
    """Return the columns to read as numbers, each with the factor that turns it into seconds."""
    units, given = {block[""]: known.unit(block[""]) for block in blocks}, table.options.unit
    if table.holds != "times":
        return dict.fromkeys(units, 1.0)
    unusual = [name for name in units if known.SECONDS_IN[units[name] or "s"] != 1]
    if not given and len({*units.values()}) > 1 and not all(n.endswith("s)") for n in unusual):
        choices = {"if it is": {"unit": "headings"}, "if all are seconds": {"unit": "s"}}
        raise table.doubt(f"the end of {unusual[0]!r} may be its unit", choices)
    if not (given or any(units.values())) and (hint := _unit_hint(table, [*units])):
        usual = dict.fromkeys([hint if hint in known.SECONDS_IN else "s", "s", "ms", "min", "h"])
        raise table.doubt(f"the times may be in {hint!r}", {f"for {u}": {"unit": u} for u in usual})
    used = {n: (units[n] if given in (None, "headings") else given) or "s" for n in units}
    table.remarks["unit"] = f"times in {' and '.join(sorted({*used.values()}))}"
    if any(known.SECONDS_IN[unit] != 1 for unit in used.values()):
        table.roles["cutoff"] = list(filter(known.unit, table.roles["cutoff"]))
    used |= {name: known.unit(name) or "s" for name in table.roles["cutoff"]}
    for role, words in _BESIDE.items():
        chosen = table.options.objective if role == "objective" else None
        labels = [known.key(chosen)] if chosen else words
        found = [block[label] for block in blocks for label in known.find(block, labels)[:1]]
        used |= dict.fromkeys(table.take(role, found or table.sheet.required([chosen])), "s")
    return {name: known.SECONDS_IN[unit] for name, unit in used.items()}


def _unit_hint(table: Table, times: list[str]) -> str | None:
    """Return a word that ends all headings as a unit would, or a unit in a title or a column."""
    endings = {known.key(_UNIT_PLACE.findall(name)) for name in times}
    columns = [name for name in table.free if known.mentions(name, ["unit", "units", "einheit"])]
    # In "cutoff 10 min" the unit is the number's.
    text = re.sub(
        r"\d ?[^\W\d]+", "", f"{table.sheet.titles} {[*map(table.sheet.sample, columns)]}"
    )
    said = [word for word in known.words(text) if known.SECONDS_IN.get(word, 1) != 1]
    return next(iter(said or (endings - {"", *known.OF_TIME} if len(endings) == 1 else ())), None)


def _beside(table: Table, blocks: list[Block], role: str) -> Floats | None:
    """Return a number that runs have besides their time, with NaN where they have none."""
    if not table.roles.get(role):
        return None
    values = np.full((len(table.columns.places), len(blocks)), np.nan)
    for at, block in enumerate(blocks):
        for name in {*block.values()}.intersection(table.roles[role]):
            values[:, at] = table.columns.matrix([name])[:, 0]
    return np.where(np.isinf(values), np.nan, values)


def _cutoff(table: Table) -> float:
    given, limits = table.options.cutoff, table.columns.matrix(table.roles["cutoff"])
    lowest = float(np.fmin.reduce(limits, axis=None, initial=np.inf))
    if given is None and lowest != np.fmax.reduce(limits, axis=None, initial=0):
        problem = "give the seconds that each run was allowed with --cutoff, or for a quality pass"
        raise table.doubt(f"{problem} --maximize or --minimize (in Python: cutoff=, maximize=)", {})
    if given and given > lowest:
        choices = {"if that is no cutoff": {"ignore": table.roles["cutoff"]}}
        raise table.doubt(f"the cutoff cannot be above the runs' own, {lowest:g}", choices)
    return given or lowest


def _constant(table: Table, role: str, heading: str, pattern: str) -> str | None:
    """Return what a column says of all the runs, if every row has the same."""
    for name, cells in table.text(table.named([heading])[:1]).items():
        if len(cells.names) == 1 and re.fullmatch(pattern, cells[0]) and table.take(role, [name]):
            return cells[0]
    return None
