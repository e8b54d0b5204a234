"""The look that all plots share, and their way into a page."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Callable
from typing import NamedTuple

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from votary.evaluation.phrases import fine_percent, number

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = {
    "default": "#8a929c",
    "baseline": "#d55e00",
    "fixed": "#cc79a7",
    "pick": "#0072b2",
    "scheduled": "#009e73",
    "virtual_best": "#444b55",
}
GUIDE = "#8a929c"


class Plot(NamedTuple):
    """A drawing with its words, as the macro ``figures`` of ``parts.html`` takes it."""

    title: str
    caption: str
    svg: Markup


def round_numbers(low: float, high: float) -> LogLocator:
    """Return the ticks for a logarithmic axis, closer together on a short one."""
    decades = math.log10(high / low)
    return LogLocator(
        subs=(1,) if decades > 3 else (1, 2, 5) if decades > 0.7 else (1, 1.5, 2, 3, 5, 7)
    )


def as_percent(share: float) -> str:
    """Write a tick of an axis of shares."""
    return fine_percent(share, 4)


def new_axes() -> Axes:
    """Return empty axes, half a page wide."""
    figure = Figure(figsize=(4.4, 3.9))
    axes = figure.add_axes((0.19, 0.13, 0.77, 0.85))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e8ebef", linewidth=0.7)
    axes.set_axisbelow(True)
    return axes


def as_svg(axes: Axes, name: str, write_y: Callable[[float], str] = number) -> Markup:
    """Return the drawing as SVG. Each on a page needs its own ``name``."""
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: write_y(value)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_locator(NullLocator())
    text, figure = io.StringIO(), axes.figure
    assert isinstance(figure, Figure)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": name}):
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", metadata=metadata, transparent=True)
    # The plots go into one page, where their groups' ids would clash.
    return Markup(re.sub(r'<g id="[^"]*"', "<g", text.getvalue()[text.getvalue().index("<svg") :]))
