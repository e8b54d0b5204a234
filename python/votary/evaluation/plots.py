"""The plots of an evaluation. They hold none of the user's names."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, MaxNLocator
from numpy.typing import NDArray

from votary.evaluation.comparison import LABELS, rows
from votary.evaluation.gains import objective_shares
from votary.evaluation.plot_style import (
    COLOURS,
    GUIDE,
    Plot,
    as_percent,
    as_svg,
    new_axes,
    round_numbers,
)
from votary.evaluation.side_by_side import FEW_PROOFS
from votary.scenario.score import Floats, gaps
from votary.selection.outcomes import Replay

if TYPE_CHECKING:
    from votary.evaluation.report import Report

_DASHES = {"virtual_best": ":", "fixed": "--", "pick": "-."}
_RESOLUTION = 200
_UNSOLVED = 1.8  # Where an unsolved instance is drawn, in cutoffs.
_LOWER_RIGHT = "Lower and further right is better."


def of_report(report: Report) -> list[Plot]:
    """Return the plots of objectives, of times, or both, against the report's reference."""
    outcomes = {name: report.outcomes[name] for name in rows(report)}
    plots = []
    if report.counts_objectives:
        ours, rival = report.outcomes[report.shown], report.outcomes[report.reference]
        plots += [_near_the_best(report, outcomes)]
        plots += [objective_bars(ours, rival, report.shown, report.reference)]
    if not plots or report.virtual_best.solved >= FEW_PROOFS * report.tests:
        plots += [_cactus(report, outcomes), _scatter(report)]
    return plots


def objective_bars(ours: Replay, rival: Replay, name: str, rival_name: str) -> Plot:
    """Plot by how much each instance's objective is better. The names are keys of `LABELS`."""
    shares, axes = objective_shares(ours, rival), new_axes()
    shares = -np.sort(-shares[~np.isnan(shares)])
    places = np.unique(np.linspace(0, len(shares), _RESOLUTION).astype(np.intp))
    axes.stairs(shares[places[:-1]], places, fill=True, color=COLOURS[name])
    axes.axhline(0, color=GUIDE, linewidth=0.8)
    axes.set(xlabel="instances, from the greatest gain", ylabel="objective better by")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return Plot(
        f"Each objective against {_the(rival_name)}",
        f"For {_the(name)}, where both have a solution and not both a proof. Up is better.",
        as_svg(axes, "bars", as_percent),
    )


def _the(name: str) -> str:
    return LABELS[name] if name == "default" else "the " + LABELS[name].replace(", ", "'s ")


def _near_the_best(report: Report, outcomes: Mapping[str, Replay]) -> Plot:
    axes = new_axes()
    best = np.fmin.reduce([outcome.objective for outcome in report.outcomes.values()])
    costs = {name: gaps(outcome.objective, best) for name, outcome in outcomes.items()}
    costs = {name: cost[~np.isnan(cost)] for name, cost in costs.items() if name != "virtual_best"}
    widest = max(cost.max(initial=0) for cost in costs.values()) or 0.01
    _draw_counts(axes, report, costs, np.linspace(0, widest, _RESOLUTION))
    axes.set(xlabel="instances", ylabel="gap to the best objective found")
    return Plot("Objectives near the best", _LOWER_RIGHT, as_svg(axes, "near", as_percent))


def _label(report: Report, name: str) -> str:
    is_the_default = name == "baseline" and report.default == report.single_best
    label = LABELS["default" if is_the_default else name]
    kept = report.shown if report.advises_a_change else report.reference
    return f"advised: {label}" if name == kept else label


def _draw_counts(axes: Axes, report: Report, costs: Mapping[str, Floats], grid: Floats) -> None:
    """Draw how many of each set of costs are within each value of the ``grid``."""
    for name, cost in costs.items():
        within = np.searchsorted(np.sort(cost), grid, side="right")
        is_main = name in (report.reference, report.shown)
        axes.plot(
            within,
            grid,
            "-" if is_main else _DASHES.get(name, "-"),
            color=COLOURS[name],
            label=_label(report, name),
            linewidth=2.4 if is_main else 1,
            zorder=3 if is_main else 2,
        )
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    # Above the curves, since with many there is no free corner.
    height = 0.85 - 0.055 * math.ceil(len(costs) / 2)
    axes.set_position((0.19, 0.13, 0.77, height))
    axes.legend(loc=(-0.22, 1.02), frameon=False, ncols=2, fontsize=9, columnspacing=1)


def _cactus(report: Report, outcomes: Mapping[str, Replay]) -> Plot:
    """Plot how many instances are solved within each time, or each distance from the best."""
    axes, best = new_axes(), report.outcomes["virtual_best"]
    if report.cutoff is None:
        costs = {name: o.score - best.score for name, o in outcomes.items()}
        del costs["virtual_best"]
        grid = np.linspace(0, max(cost.max() for cost in costs.values()) or 1, _RESOLUTION)
        axes.set(xlabel="instances", ylabel="distance from the best quality")
    else:
        costs = {name: o.seconds[o.solved] for name, o in outcomes.items()}
        # Time is won on the hard instances, which the many easy ones would squeeze aside.
        end = max(outcome.seconds.max() for outcome in report.outcomes.values())
        end = max(end, 1e-6 * report.cutoff)
        grid = np.geomspace(_shortest([best], end, least_share=1e-3), end, _RESOLUTION)
        axes.set(xlabel="instances solved", ylabel="seconds per instance", yscale="log")
        axes.yaxis.set_major_locator(round_numbers(grid[0], end))
    _draw_counts(axes, report, costs, grid)
    title = "solved in a given time" if report.cutoff else "within reach of the best"
    return Plot(f"Instances {title}", _LOWER_RIGHT, as_svg(axes, "cactus"))


def _scatter(report: Report) -> Plot:
    """Plot each instance's result under the reference against that under the way that is shown."""
    shown, reference = report.shown, report.reference
    axes, pair = new_axes(), (report.outcomes[reference], report.outcomes[shown])
    if report.cutoff is None:
        x, y = (-outcome.score if report.maximize else outcome.score for outcome in pair)
        low, high = min(x.min(), y.min()), max(x.max(), y.max())
        unit, kept = "quality", _distinct(x, y)
    else:
        low, high = _shortest(pair, report.cutoff, least_share=1e-5), _UNSOLVED * report.cutoff
        x, y = (np.where(o.solved, np.maximum(o.seconds, low), high) for o in pair)
        unit, kept = "seconds", _distinct(np.log(x), np.log(y))
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(FixedLocator(_decades(low, report.cutoff)))
        for draw in (axes.axhline, axes.axvline):
            draw(report.cutoff, color=GUIDE, linewidth=0.8, linestyle="--")
    axes.plot([low, high], [low, high], color=GUIDE, linewidth=0.8)
    axes.plot(x[kept], y[kept], "o", color=COLOURS[shown], markersize=4, alpha=0.6, mew=0)
    axes.set_xlabel(f"{_label(report, reference)} ({unit})")
    axes.set_ylabel(f"{_label(report, shown)} ({unit})")
    caption = f"{'Above' if report.maximize else 'Below'} the diagonal is better."
    caption += " Past a dashed line is unsolved." if report.cutoff else ""
    return Plot(f"Each instance against {_the(reference)}", caption, as_svg(axes, "scatter"))


def _shortest(outcomes: Iterable[Replay], end: float, least_share: float) -> float:
    """Return where a time axis that reaches ``end`` starts."""
    fastest = min(outcome.seconds.min() for outcome in outcomes)
    return float(np.clip(fastest, least_share * end, end / 10))


def _decades(low: float, high: float) -> list[float]:
    return [
        10.0**power for power in range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
    ]


def _distinct(x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.intp]:
    """Keep one of the points that would be drawn in one place, which bounds the file's size."""
    points = np.column_stack([x, y])
    cells = ((points - points.min()) / (np.ptp(points) or 1) * (_RESOLUTION // 2)).astype(np.intp)
    return np.unique(cells[:, 0] * _RESOLUTION + cells[:, 1], return_index=True)[1]
