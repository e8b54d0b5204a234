"""Tuning's findings as one HTML page. Its plots hold none of the user's names."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from votary.evaluation.page import fill
from votary.evaluation.plot_style import (
    COLOURS,
    GUIDE,
    Plot,
    as_percent,
    as_svg,
    new_axes,
    round_numbers,
)
from votary.tuning import wording
from votary.tuning.costs import Gaps
from votary.tuning.findings import Findings
from votary.tuning.lab import observed

_TUNED, _DEFAULT = COLOURS["pick"], COLOURS["default"]
_POINTS = 150


def render(findings: Findings, name: str) -> str:
    """Return the page. Every name in it is escaped."""
    return fill(
        "votary.tuning",
        "tuning.html",
        name=name,
        findings=findings,
        wording=wording,
        plots=list(_plots(findings)),
    )


def _plots(findings: Findings) -> Iterator[Plot]:
    runs = [run for pair in findings.pairs for run in pair[1:]]
    if any(run.solved for run in runs):
        yield _times(findings)
    if any(run.trajectory for run in runs):
        yield _objectives(findings)
    if any(findings.progress.values()):
        yield _progress(findings)


def _times(findings: Findings) -> Plot:
    axes, cutoff = new_axes(), findings.limits.cutoff
    seconds = [[run.seconds if run.solved else cutoff for run in x[1:]] for x in findings.pairs]
    ours, default = np.maximum(seconds, 1e-3).T
    ends = min(ours.min(), default.min()) / 1.5, max(ours.max(), default.max()) * 1.5
    axes.plot(ends, ends, color=GUIDE, linewidth=0.8)
    axes.scatter(default, ours, s=22, color=_TUNED, alpha=0.8, linewidths=0)
    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends)
    axes.set(xlabel="your default (s)", ylabel=f"{wording.tested(findings)} (s)")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(round_numbers(*ends))
    caption = "Each dot is an instance and a seed. Below the line, your default is slower."
    return Plot("Time to finish", caption, as_svg(axes, "times"))


def _objectives(findings: Findings) -> Plot:
    axes, cutoff = new_axes(), findings.limits.cutoff
    results = [[observed(x.instance, run, cutoff) for run in x[1:]] for x in findings.pairs]
    results = [both for both in results if any(result.trajectory for result in both)]
    gaps = Gaps([result for both in results for result in both])
    times = np.linspace(0, max(x.seconds for both in results for x in both), _POINTS)
    curves = np.mean(
        [
            [[gaps.gap(x.instance, x.objective_at(at)) for at in times] for x in both]
            for both in results
        ],
        axis=0,
    )
    for curve, label, colour in zip(
        curves, (wording.tested(findings), "your default"), (_TUNED, _DEFAULT), strict=True
    ):
        axes.plot(times, curve, drawstyle="steps-post", label=label, color=colour, linewidth=2)
    # The start, with no solution yet, would flatten all the rest.
    top = min(2.5 * curves[:, _POINTS // 4].max(), 1.02) or 1.02
    axes.set(xlabel="seconds", ylabel="gap to the best objective", ylim=(-top / 50, top))
    axes.legend(frameon=False)
    caption = "The mean over the test's runs; with no solution the gap is 100%. Lower is better."
    return Plot("Objective against time", caption, as_svg(axes, "objectives", as_percent))


def _progress(findings: Findings) -> Plot:
    axes: Axes = new_axes()
    gains = [1.0]
    for steps in filter(None, findings.progress.values()):
        times, found = zip(
            (steps[0][0], 1.0), *steps, (findings.seconds, steps[-1][1]), strict=True
        )
        axes.plot(
            times, np.maximum.accumulate(found), drawstyle="steps-post", color=_TUNED, linewidth=1.5
        )
        gains += found
    axes.axhline(1, color=_DEFAULT, linewidth=2)
    axes.set(yscale="log", xlim=(0, findings.seconds), xlabel="seconds of the budget")
    axes.set(ylabel="time or gap smaller by", ylim=(0.9, max(gains) * 1.2))
    axes.yaxis.set_major_locator(round_numbers(1, max(gains)))
    caption = (
        "The search's own estimate for its best settings so far, a line for each group. "
        "If it still rises at the end, run the command again."
    )
    return Plot("The gain over the budget", caption, as_svg(axes, "progress", "{:g}x".format))
