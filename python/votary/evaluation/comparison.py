"""The rows and cells of a report's main table, for the terminal and for the page."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from votary.evaluation import side_by_side
from votary.evaluation.phrases import (
    aligned,
    gap,
    number,
    objective_change,
    percent,
    span,
    speed_change,
)

if TYPE_CHECKING:
    from votary.evaluation.figures import Figures
    from votary.evaluation.gains import Gain
    from votary.evaluation.report import Report

LABELS = {
    "default": "your default",
    "baseline": "single best",
    "fixed": "fixed schedule",
    "pick": "selector, one pick",
    "scheduled": "selector, schedule",
    "virtual_best": "virtual best",
}

Cell = tuple[str, str]
"""A figure, and its interval or nothing."""


def rows(report: Report) -> dict[str, Figures]:
    """Return the figures to compare, by their names in `LABELS`, with none that only repeats."""
    found = {name: getattr(report, name) for name in LABELS} | {"default": report.default_figures}
    if report.gains:
        if report.default == report.single_best:
            del found["baseline"]
        if len(report.fixed_schedule) == 1 and report.choice != "fixed":
            del found["fixed"]
        if np.array_equal(report.outcomes["scheduled"].score, report.outcomes["pick"].score):
            del found["scheduled"]
    elif report.default == report.single_best:
        del found["default"]
    return {name: figures for name, figures in found.items() if figures is not None}


def beside_the_reference(report: Report) -> side_by_side.SideBySide:
    """Set the advised way of choosing, or else the best rival, beside what it would replace."""
    pair = report.outcomes[report.reference], report.outcomes[report.shown]
    if report.cutoff is None:
        found = side_by_side.of_quality(*pair, maximize=report.maximize)
    else:
        found = side_by_side.of_runs(*pair, report.objective_sign, proofs=report.optimises)
    before = LABELS["default" if report.default else "baseline"]
    after = "advised" if report.advises_a_change else LABELS[report.shown]
    return side_by_side.SideBySide(before, after, tuple(found))


def gain_cells(report: Report, gain: Gain) -> dict[str, Cell]:
    """Return a gain's cells by their headings, which are the same for every gain of a report."""
    cells, none = {}, ("", "")
    if report.counts_objectives:
        cells["objectives"] = objective_change(gain.objective) if gain.objective else none
    if report.virtual_best.solved:
        heading = "proofs" if report.optimises else "answers"
        cells[heading] = speed_change(gain.speed) if gain.speed else none
    return cells


def cells(report: Report, name: str) -> dict[str, Cell]:
    """Return the cells of one of the `rows` by their headings, for a report that has gains."""
    outcome = report.outcomes[name]
    found = {"proved" if report.optimises else "solved": (f"{outcome.solved.sum():,}", "")}
    if report.counts_objectives:
        found["no solution"] = (f"{(~outcome.answered).sum():,}", "")
    else:
        found["PAR10"] = (number(outcome.score.mean()), "")
    against = gain_cells(report, report.gains[name])
    if not report.counts_objectives:
        figures = report.against_default[name]
        saved = percent(figures.time_saved or 0.0), span(figures.time_saved_interval or ())
        against = {"time saved": saved, **against}
    return found | (dict.fromkeys(against, ("", "")) if name == report.reference else against)


def as_text(report: Report) -> str:
    """Return the table for the terminal."""
    if report.gains:
        table = {LABELS[name]: cells(report, name) for name in rows(report)}
        body = [[label, *(text for text, _ in row.values())] for label, row in table.items()]
        return aligned([["", *table[LABELS["pick"]]], *body])
    measures = ["quality"] if report.cutoff is None else ["solved", "PAR10", "time saved"]
    lines = [["", *measures, "gap closed", "95% interval"]]
    for name, figures in rows(report).items():
        if figures.par10 is None or figures.time_saved is None:
            values = [number(figures.quality or 0.0, 4)]
        else:
            values = [f"{figures.solved:,}", number(figures.par10), percent(figures.time_saved)]
        interval = "" if name in ("baseline", "virtual_best") else span(figures.interval, gap)
        lines.append([LABELS[name], *values, gap(figures.closed_gap), interval])
    return aligned([line[:-2] for line in lines] if report.nothing_to_gain else lines)
