"""Solving with no selector of the user's: the ready selector opens, and CP-SAT goes on."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from time import monotonic

from votary.selection import Selector
from votary.selection.plans import Lane, Plan, Turn, in_turn
from votary.selection.storage import load_selector
from votary.solvers.configuration import Configuration
from votary.solvers.cpsat_workers import complete_searches
from votary.solving.courses import follow_selector, measure_in_time
from votary.solving.execution import Execution
from votary.solving.file_source import FileSource
from votary.solving.portfolio import Portfolio, portfolio_of

READY = Path(__file__).with_name("ready.votary")

QUICK_START = {
    "cp_model_probing_level": 0,
    "max_presolve_iterations": 1,
    "use_sat_inprocessing": False,
}
"""What all of CP-SAT's members have in common: they skip work that a short run never repays."""

# Small neighbourhoods give many quick steps, and grow by themselves where those fail.
_IMPROVER = {
    **QUICK_START,
    "lns_initial_deterministic_limit": 0.01,
    "lns_initial_difficulty": 0.2,
    "max_size_to_create_precedence_literals_in_disjunctive": 0,
    "symmetry_level": 0,
    "use_feasibility_pump": False,
    "use_rins_lns": False,
}
# From here on CP-SAT's own plan holds every search that has been measured to pay.
_MANY_CORES = 8
# Past a short limit, the work that a quick start skips may pay, so CP-SAT's default takes over.
_SHORT_LIMIT, _OPENING = 60.0, 20.0
_STAND_INS = ("gecode", "pychoco", "ace", "cadical")


def follow_ready(execution: Execution) -> None:
    """Run the ready selector's choice, and give CP-SAT the rest, or else a solver that can."""
    selector, source, cores = _selector(READY), execution.source, execution.terms.cores
    # A model in memory would lose more by being written out than another solver would gain.
    formats = (source.file.format,) if isinstance(source, FileSource) else ()
    portfolio, is_short = _usable(selector, formats), execution.left <= _SHORT_LIMIT
    seconds = execution.left if is_short else _OPENING
    if cores >= _MANY_CORES:
        _add_to_default(execution, selector, portfolio)
    elif cores == 1 and portfolio.configurations:
        follow_selector(execution, selector, portfolio, seconds)
    elif portfolio.configurations:
        team = _team(execution, selector, portfolio, max(complete_searches(cores), 2))
        # Two complete searches leave no core for the neighbourhoods, which find good solutions.
        needs_improving = cores == 2 and source.optimises()
        seconds = min(execution.left / 2, _OPENING) if needs_improving else seconds
        execution.follow(portfolio, _abreast(team, portfolio.kinds, cores), seconds)
        if needs_improving and is_short:
            _run_alone(execution, _improver())
    _run_alone(execution, defaults())


def _team(execution: Execution, selector: Selector, portfolio: Portfolio, size: int) -> list[str]:
    """Return the algorithms that have most of the instance's schedule, and then of the usual one."""
    before, usual = monotonic(), _usual_shares(selector)
    values = measure_in_time(execution, selector, execution.left)
    shares = _shares(selector, values) if values else usual
    execution.known.measuring = monotonic() - before
    return sorted(portfolio.configurations, key=lambda x: (-shares[x], -usual[x]))[:size]


def _abreast(team: list[str], joinable: Collection[str], cores: int) -> Plan:
    """Give each other solver a core, and CP-SAT's members the rest, as one search."""
    lanes = [Lane(1, (Turn((name,), 1.0),)) for name in team if name not in joinable]
    members = tuple(name for name in team if name in joinable)
    return (Lane(cores - len(lanes), (Turn(members, 1.0),)), *lanes) if members else tuple(lanes)


def _add_to_default(execution: Execution, selector: Selector, portfolio: Portfolio) -> None:
    """Run CP-SAT's default on every core, with the chosen other solver beside it."""
    if execution.terms.keeps_to_cores or len(portfolio.configurations) == len(portfolio.kinds):
        return
    others = [x for x in _team(execution, selector, portfolio, 2) if x not in portfolio.kinds][:1]
    plan = _abreast(["cpsat", *others], ["cpsat"], execution.terms.cores + len(others))
    execution.follow(defaults(), plan, execution.left, fill=False)


def _run_alone(execution: Execution, portfolio: Portfolio) -> None:
    if execution.left:
        plan = in_turn([(next(iter(portfolio.configurations)), 1.0)], execution.terms.cores)
        execution.follow(portfolio, plan, execution.left)


def _shares(selector: Selector, values: Mapping[str, float]) -> Counter[str]:
    shares: Counter[str] = Counter()
    for name, seconds in selector.schedule(values):
        shares[name] += round(1000 * seconds)
    return shares


@cache
def _usual_shares(selector: Selector) -> Counter[str]:
    return _shares(selector, dict.fromkeys(selector.feature_names, math.nan))


_selector = cache(load_selector)


@cache
def _usable(selector: Selector, formats: tuple[str | None, ...]) -> Portfolio:
    """Return CP-SAT's members and the solvers that read one of the formats, if installed."""
    every = portfolio_of(selector).configurations
    usable = {
        name: each
        for name, each in every.items()
        if (each.preset == "cpsat" or any(map(each.reads, formats))) and is_installed(each.preset)
    }
    return Portfolio(usable, selector.cores)


@cache
def _improver() -> Portfolio:
    improver = Configuration(name="cpsat-improver", preset="cpsat", parameters=_IMPROVER)
    return Portfolio({improver.name: improver}, 2)


@cache
def defaults() -> Portfolio:
    """Return the installed solvers with their own settings, CP-SAT first."""
    names = ("cpsat", *filter(is_installed, _STAND_INS))
    return Portfolio({name: Configuration(name=name, preset=name) for name in names}, 1)


def is_installed(preset: str | None) -> bool:
    """Return whether a preset's solver is there."""
    try:
        Configuration(name=str(preset), preset=preset).require(["flatzinc"])
    except (OSError, ImportError):
        return False
    return True
