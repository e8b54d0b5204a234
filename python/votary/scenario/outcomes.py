"""How runs ended, as words, flags or exit codes tell it, and which way their objectives point."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from votary.scenario import vocabulary as known
from votary.scenario.assembly import Labels
from votary.scenario.layout import Table
from votary.scenario.names import listing
from votary.scenario.score import PAR_FACTOR, Floats
from votary.scenario.sheet import NUMERAL
from votary.scenario.vocabulary import FEASIBLE, OPTIMAL, SATISFIED, SOLVED, TIMED_OUT, UNSOLVED
from votary.scenario.wide_tables import Block

Mask = NDArray[np.bool_]
Codes = NDArray[np.int8]

_UNCLEAR = -1
_EXIT_CODES = {"10": SATISFIED, "20": SOLVED, "30": OPTIMAL, "124": TIMED_OUT}
_SENSES = {"min": "minimize", "max": "maximize", "sat": None}
_ANSWERS = {"sat": 1, "satisfiable": 1, "unsat": -1, "unsatisfiable": -1}
_VARYING = (known.MEASURE, known.TIME, known.CLOCK, known.RECORD, known.DERIVED)
_OF_A_SOLVER = (known.SETTING, known.NOTES, known.RECORD, known.METHOD, known.PEDIGREE)
_WORDS = re.compile(r"(?:[^\W\d]| )*")
_CLOSED_GAP = 1e-4


def read_outcomes(
    table: Table, blocks: list[Block], algorithms: Labels, values: Floats, cutoff: float | None
) -> Codes:
    """Return each run's outcome, or 0 where none is said, and account for the other columns."""
    text, shows = table.columns.text, table.sheet.shows
    timeless = ~(values < (cutoff or np.inf))
    given = table.sheet.required(table.options.status)
    truths = table.take("expected", [n for n in table.free if "expected" in known.key(n)])
    expected = sum(map(_answers, table.text(truths).values()))
    labels = {n: label for b in blocks for label, n in b.items() if n in table.free and n in text}
    given += [n for n in labels if any(known.outcome(c) >= TIMED_OUT for c in text[n].names[:999])]
    table.text(table.take("status", given + [n for n in labels if known.is_status(labels[n])]))
    keys = [Labels(algorithms.names, algorithms.codes[:, 0])] if table.roles["algorithm"] else []
    varying = [n for n in table.free if known.mentions(n, *_VARYING) and shows(n, NUMERAL)]
    varying += [*table.unnamed[:1], "#", *table.named(known.NOTES), *(() if keys else labels)]
    fixed = [name for name in table.free if name not in varying or "limit" in known.key(name)]
    table.check_repeats([*keys, *table.text(table.roles["repeat"]).values()], fixed)
    groups = [table.instances, *keys] if keys else []
    table.take("status", [n for n in labels if n in table.free and _may_tell(n, text[n], groups)])
    if cutoff and values.size:
        scores = np.where(timeless, PAR_FACTOR * cutoff, values)
        table.take("status", _marks_of_the_flawless(table, blocks, algorithms, scores, cutoff))
    outcomes = np.zeros(timeless.shape, np.int8)
    for block, own, has_time in zip(blocks, outcomes.T, ~timeless.T, strict=True):
        names = {name: label for label, name in block.items() if name in table.roles["status"]}
        said = {n: _meanings(table, names[n], text[n].names)[text[n].codes] for n in names}
        for each in said.values():
            np.maximum(own, each, out=own)
        for name, each in said.items():
            # An empty status is clear where only the failures are marked, or there is no time.
            marks_solved = ((each > 0) & (each < TIMED_OUT)).any()
            _refuse(table, name, (each == _UNCLEAR) | (marks_solved & (own == 0) & has_time))
            own[_answers(text[name]) * expected < 0] = known.FAILED
        if cutoff:
            _ask_about_gaps(table, block, (own == 0) & has_time)
    return outcomes


def _marks_of_the_flawless(
    table: Table, blocks: list[Block], algorithms: Labels, scores: Floats, cutoff: float
) -> list[str]:
    """Return columns with one word for the best algorithm and one for the rest, if it never fails.

    That is how a solver looks which always crashes, in a status of unknown heading and words.
    """
    codes = np.broadcast_to(algorithms.codes, scores.shape)
    runs = np.bincount(codes.ravel())
    best = codes == (np.bincount(codes.ravel(), scores.ravel()) / np.maximum(runs, 1)).argmin()
    if best.all() or (scores[best] >= cutoff).any():
        return []
    text, found = table.columns.text, []
    for label in (label for label in blocks[0] if not known.mentions(label, *_OF_A_SOLVER)):
        names = [block.get(label, "") for block in blocks]
        if not all(
            name in table.free and name in text and not text[name].names[2:] for name in names
        ):
            continue
        cells = np.column_stack([np.array(text[name].names)[text[name].codes] for name in names])
        words = [*np.unique(cells[best]), *np.unique(cells[~best])]
        if len(words) == len({*words}) == 2 and all(map(_WORDS.fullmatch, words)):
            found += names
    return found


def _ask_about_gaps(table: Table, block: Block, unsaid: Mask) -> None:
    """Ask if a run that would count as solved for its time alone has a gap left."""
    names = [name for label, name in block.items() if name in table.free and _is_gap(label)]
    for name, cells in table.text(names if unsaid.any() else []).items():
        for row in np.flatnonzero((_gap_meanings(cells.names)[cells.codes] > 0) & unsaid)[:1]:
            gaps = [name for name in table.free if _is_gap(name)]
            choices = {"if such runs are unsolved": {"status": gaps}, "if not": {"ignore": gaps}}
            problem = f"a run with the {name} {cells[row]} has no status"
            raise table.options.doubt(f"{table.columns.at(row)}: {problem}", choices)


def _is_gap(heading: str) -> bool:
    return known.mentions(heading, ["gap", "mipgap", "relgap"])


def _gap_meanings(cells: Sequence[str]) -> Codes:
    """Return a timeout for each gap that is wider than solvers call optimal."""

    def is_open(cell: str) -> bool:
        try:
            gap = abs(float(cell.removesuffix("%").replace(",", ".")))
        except ValueError:
            return cell == "∞"
        return gap / (100 if "%" in cell else 1) > _CLOSED_GAP

    return np.array([TIMED_OUT * is_open(cell) for cell in cells], np.int8)


def _answers(cells: Labels) -> Codes:
    """Return 1 for satisfiable, -1 for unsatisfiable and 0 for anything else."""
    return np.array([_ANSWERS.get(known.key(c), 0) for c in cells.names], np.int8)[cells.codes]


def _may_tell(heading: str, cells: Labels, groups: Sequence[Labels]) -> bool:
    """Tell whether a column has values that are no facts about instances or algorithms."""
    if len(cells.names) < 2 or any(cells.follows(each.codes) for each in groups[:1]):
        return False
    if all(known.key(cell) in ("", *known.FLAGS) or known.outcome(cell) for cell in cells.names):
        return True
    if any(map(known.outcome, cells.names[:20])) and not known.mentions(heading, known.NOTES):
        return True
    counts = all(map(str.isdecimal, cells.names)) and "0" not in cells.names and cells.names[4:]
    harmless = counts or known.mentions(heading, known.SETTING, known.NOTES, *_VARYING)
    # A message may be different each time, but is there only for some runs.
    recurs = "" in cells.names or len(cells.names) <= min(19, len(cells.codes) / 2)
    return recurs and not harmless and not any(cells.follows(each.codes) for each in groups)


def _meanings(table: Table, heading: str, cells: Sequence[str]) -> Codes:
    """Return what each of a column's distinct cells says."""
    if _is_gap(heading):
        return _gap_meanings(cells)
    codes, true = [re.sub(r"[.,]0+$", "", cell) for cell in cells], known.outcome(heading)
    by_key: dict[str, int] = dict.fromkeys(known.NO_VALUE, 0)
    if known.mentions(heading, known.EXIT):
        # SAT solvers end with 10, 20 or 30, and with 0 if they have no answer.
        by_key |= {known.key(code): UNSOLVED for code in codes if code[-1:].isdecimal()}
        by_key |= {"0": _UNCLEAR if {"10", "20"} & {*codes} else SOLVED, **_EXIT_CODES}
    elif true not in (0, SATISFIED):
        false = SOLVED if true >= TIMED_OUT else FEASIBLE if true == OPTIMAL else UNSOLVED
        by_key |= {word: true if flag else false for word, flag in known.FLAGS.items()}
    elif known.is_status(heading) and not any(map(known.outcome, codes)):
        # Beside "timeout", a verifier's "false" would be an answer.
        by_key |= {word: SOLVED if flag else UNSOLVED for word, flag in known.BOOLEANS.items()}
    given = dict.fromkeys(table.options.solved, SOLVED)
    given |= dict.fromkeys(table.options.unsolved, UNSOLVED)
    usual = (known.outcome(c) or by_key.get(known.key(c) or c.strip("-?"), _UNCLEAR) for c in codes)
    return np.array(list(map(given.get, cells, usual)), np.int8)


def _refuse(table: Table, name: str, unclear: Mask) -> None:
    if unclear.any():
        cells = list(table.columns.text[name].keeping(unclear).names)[:40]
        pairs = (cells, cells[::-1]) if len(cells) == 2 else ()
        choices = {f"if {a!r} did": {"solved": [a], "unsolved": [b]} for a, b in pairs}
        choices |= {"if all did": {"solved": cells}, "if none did": {"unsolved": cells}}
        choices["to leave the column out"] = {"ignore": [name]}
        problem = f"{name} {listing(cells, 8)} does not say whether the run solved its instance"
        raise table.options.doubt(f"{table.columns.at(unclear.argmax())}: {problem}", choices)


def unsolved(
    table: Table, outcomes: Codes, values: Floats, objectives: Floats | None, cutoff: float | None
) -> Mask:
    """Return the runs that failed, timed out, or ended with a solution that wants a proof."""
    if cutoff is None:
        return np.where(np.isnan(values), outcomes >= TIMED_OUT, outcomes > TIMED_OUT)
    failed: Mask = (outcomes >= TIMED_OUT) | ((outcomes == 0) & (values >= cutoff))
    optimising = (outcomes == OPTIMAL) | (objectives is not None and ~np.isnan(objectives))
    if not optimising.any():
        return np.logical_or(failed, (outcomes > SOLVED) & (values >= cutoff))
    codes, found = table.instances.codes, outcomes == SATISFIED
    found &= (values >= 0.99 * cutoff) | np.isin(codes, codes[optimising.any(axis=1)])[:, None]
    stopped = optimising & (outcomes <= SOLVED) & (values >= np.where(outcomes, 1, 0.99) * cutoff)
    failed |= found | stopped | (outcomes == FEASIBLE)
    return failed


def read_senses(
    table: Table, outcomes: Codes, objectives: Floats, cutoff: float
) -> dict[str, str | None]:
    """Return the direction of each instance that has an objective."""
    names, codes, maximize = table.instances.names, table.instances.codes, table.options.maximize
    stated = {name: known.key(word)[:3] for name, word in table.collect("direction", {}).items()}
    if {*stated.values()} - {*_SENSES}:
        ignoring = {"to leave the column out": {"ignore": table.roles["direction"]}}
        raise table.doubt("a direction is not minimize, maximize or satisfy", ignoring)
    least, most = np.full((2, len(names)), np.nan)
    np.fmin.at(least, codes, np.fmin.reduce(objectives, axis=1))
    np.fmax.at(most, codes, np.fmax.reduce(objectives, axis=1))
    unsaid = np.array([name not in stated for name in names], np.bool_) & ~np.isnan(least)
    if maximize is None and (unsaid & (least < most)).any():
        # A proved optimum shows the direction, if another run ended below or above it.
        optima = np.where((outcomes == OPTIMAL) & unsaid[codes, None], objectives, np.nan)
        maximize = bool((optima > least[codes, None]).any())
        if maximize == (optima < most[codes, None]).any():
            ways = {"if less is better": False, "if more is": True}
            choices: dict[str, Any] = {
                why: {"cutoff": cutoff, "maximize": ways[why]} for why in ways
            }
            choices["to go by the times alone"] = {"ignore": table.roles["objective"]}
            raise table.doubt("the direction of the objective is not given", choices)
    if unsaid.any():
        table.remarks["sense"] = f"{'more' if maximize else 'less'} of the objective is better"
    stated |= {names[at]: "max" if maximize else "min" for at in np.flatnonzero(unsaid).tolist()}
    return {name: _SENSES[word] for name, word in stated.items()}
