"""The options that set up a selector, for every command that trains one."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import click

from votary.selection.selector import PANELS, Selector

_OPTIONS = {
    "panel": click.option(
        "--panel", type=click.Choice(PANELS), default="default", help="Who votes."
    ),
    "exclude": click.option(
        "--exclude",
        multiple=True,
        metavar="NAME",
        help="An attribute or group to leave out; may be repeated.",
    ),
    "tie_break": click.option(
        "--tie-break",
        type=click.Choice(["name", "nodes"]),
        default="name",
        help="For the paper's panels: which of equally fast algorithms counts as the best.",
    ),
    "random_state": click.option(
        "--seed", "random_state", type=int, default=0, help="Decides every random draw."
    ),
    "n_jobs": click.option(
        "--jobs", "n_jobs", type=click.IntRange(min=1), help="Threads; by default one per core."
    ),
}


def selector_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add a selector's options to a command, which gets them as one unfitted ``selector``."""

    @functools.wraps(command)
    def with_selector(**arguments: Any) -> None:
        settings = {name: arguments.pop(name) for name in _OPTIONS}
        command(selector=Selector(**settings), **arguments)

    for option in reversed(_OPTIONS.values()):
        option(with_selector)
    return with_selector
