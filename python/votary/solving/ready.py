"""Solving with no selector of the user's: an opening, and then CP-SAT's own plan."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from votary.selection import Selector
from votary.selection.plans import in_turn
from votary.selection.storage import load_selector
from votary.solvers.configuration import Configuration
from votary.solving.courses import follow_selector
from votary.solving.execution import Execution
from votary.solving.portfolio import Portfolio, portfolio_of

READY = Path(__file__).with_name("ready.votary")

QUICK_START = {
    "cp_model_probing_level": 0,
    "max_presolve_iterations": 1,
    "use_sat_inprocessing": False,
}

# From here on CP-SAT's own plan holds every search that has been measured to pay.
_MANY_CORES = 8
# The ready selector has all of a limit of up to this many of its cutoffs.
_TRUSTED_CUTOFFS = 3
_LONGEST_OPENING, _OPENING_SHARE = 10.0, 1 / 3
_STAND_INS = ("gecode", "pychoco", "ace", "cadical")


def follow_ready(execution: Execution) -> None:
    """Run the opening, and give CP-SAT's default the rest, or else another solver that can."""
    if execution.terms.cores < _MANY_CORES:
        (_selected_opening if READY.is_file() else _built_in_opening)(execution)
    if execution.left:
        execution.follow(
            defaults(), in_turn([("cpsat", 1.0)], execution.terms.cores), execution.left
        )


def _built_in_opening(execution: Execution) -> None:
    """Lead CP-SAT with the searches that most often prove an instance before its default does."""
    if execution.terms.cores > 1:
        seconds = min(execution.left * _OPENING_SHARE, _LONGEST_OPENING)
        execution.follow(
            _provers(), in_turn([("cpsat-provers", 1.0)], execution.terms.cores), seconds
        )


@cache
def _provers() -> Portfolio:
    parameters = {"subsolvers": ["max_lp", "core", "no_lp"], "num_full_subsolvers": 2}
    provers = Configuration(name="cpsat-provers", preset="cpsat", parameters=parameters)
    return Portfolio({provers.name: provers}, 2)


def _selected_opening(execution: Execution) -> None:
    selector, portfolio = _installed(READY)
    cutoff = selector.cutoff or _LONGEST_OPENING
    if portfolio.configurations:
        seconds = execution.left if execution.left <= _TRUSTED_CUTOFFS * cutoff else cutoff
        follow_selector(execution, selector, portfolio, seconds)


@cache
def _installed(path: Path) -> tuple[Selector, Portfolio]:
    """Return the ready selector, and those of its algorithms that can run here."""
    selector = load_selector(path)
    every = portfolio_of(selector).configurations
    return selector, Portfolio(
        {x: every[x] for x in every if is_installed(every[x])}, selector.cores
    )


@cache
def defaults() -> Portfolio:
    """Return the installed solvers with their own settings, CP-SAT first."""
    others = [Configuration(name=name, preset=name) for name in _STAND_INS]
    installed = {each.name: each for each in others if is_installed(each)}
    return Portfolio({"cpsat": Configuration(name="cpsat", preset="cpsat"), **installed}, 1)


def is_installed(configuration: Configuration) -> bool:
    """Return whether a configuration's solver is there."""
    try:
        configuration.require(["flatzinc"])
    except (OSError, ImportError):
        return False
    return True
