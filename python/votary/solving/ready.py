"""Solving with no selector of the user's.

One of CP-SAT's complete searches, the *anchor*, always runs, and the ready selector picks its
*partner*. If they prove nothing, the *improver* searches around the best solution.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from pathlib import Path
from time import monotonic

from votary.runner.capacity import usable_cores
from votary.selection.plans import Lane, Plan, Turn, in_turn
from votary.selection.storage import load_selector
from votary.solvers.configuration import Configuration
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

# Small neighbourhoods give many quick steps.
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
# By whether there is an objective, the part of a short limit that comes before the improver.
_PAIRS_SHARE = {True: 0.4, False: 0.75}
# Small steps soon give what they can, and then stall where the objective has plateaus.
_IMPROVING = 3.0
_STAND_INS = ("gecode", "pychoco", "ace", "cadical")


def follow_ready(execution: Execution) -> None:
    """Run the anchor and its partner, then the improver, and give the default what is left."""
    cores, is_short = execution.terms.cores, execution.left <= _SHORT_LIMIT
    portfolio = _usable(READY, _formats(execution))
    if cores >= _MANY_CORES:
        _add_to_default(execution, portfolio)
    # Two workers keep to one core only where they can be pinned to it.
    elif portfolio.kinds and (cores > 1 or usable_cores()):
        pair = _pair(execution, portfolio)
        # Two complete searches leave no worker for local search, so that needs a turn of its own.
        share = _PAIRS_SHARE[execution.source.optimises()] if cores <= 2 else 1.0
        seconds = share * execution.left if is_short else _OPENING
        execution.follow(portfolio, _abreast(pair, portfolio, cores), seconds, fill=False)
        if execution.left and cores <= 2 and pair[0] not in execution.known.failures:
            is_worth_a_restart = execution.left > 2 * _IMPROVING
            _run_first(execution, _improver(), _IMPROVING if is_worth_a_restart else execution.left)
    if execution.left:
        _run_first(execution, defaults(), execution.left)


def anchor_of(optimises: bool) -> str:
    """Return the search that always runs. The selector was trained on what the others add to it."""
    return "cpsat-max_lp" if optimises else "cpsat-no_lp"


def _pair(execution: Execution, portfolio: Portfolio) -> tuple[str, str]:
    optimises, selector, before = execution.source.optimises(), _selector(READY), monotonic()
    anchor, partner = anchor_of(optimises), anchor_of(not optimises)
    # If the fault is the instance's, the solvers will report it.
    with suppress(ValueError, OSError, MemoryError):
        model, cores = execution.source.load(), execution.terms.cores
        pick = selector.select(selector.measure(model, execution.left / 2, n_jobs=cores))
        partner = pick if pick != anchor and pick in portfolio.configurations else partner
    execution.known.measuring = monotonic() - before
    return anchor, partner


def _abreast(pair: tuple[str, str], portfolio: Portfolio, cores: int) -> Plan:
    """Make one search of two of CP-SAT's, or give another solver a core of its own."""
    if pair[1] in portfolio.kinds:
        return (Lane(cores, (Turn(pair, 1.0),)),)
    return in_turn([(pair[0], 1.0)], cores - 1) + in_turn([(pair[1], 1.0)], 1)


def _add_to_default(execution: Execution, portfolio: Portfolio) -> None:
    """Run CP-SAT's default on every core, and beside it a partner that is another solver."""
    if execution.terms.keeps_to_cores or portfolio.configurations.keys() == portfolio.kinds.keys():
        return
    if (partner := _pair(execution, portfolio)[1]) in defaults().configurations:
        plan = _abreast(("cpsat", partner), defaults(), execution.terms.cores + 1)
        execution.follow(defaults(), plan, execution.left, fill=False)


def _run_first(execution: Execution, portfolio: Portfolio, seconds: float) -> None:
    plan = in_turn([(next(iter(portfolio.configurations)), 1.0)], execution.terms.cores)
    execution.follow(portfolio, plan, seconds)


def _formats(execution: Execution) -> tuple[str | None, ...]:
    """Return the instance's format, unless only CP-SAT should have it."""
    # Another solver needs a core of its own, and would have to wait for a model to be written out.
    source, has_room = execution.source, execution.terms.cores > 1
    return (source.file.format,) if has_room and isinstance(source, FileSource) else ()


_selector = cache(load_selector)


@cache
def _usable(path: Path, formats: tuple[str | None, ...]) -> Portfolio:
    """Return CP-SAT's members and the solvers that read one of the formats, if installed."""
    every = portfolio_of(_selector(path)).configurations
    wanted = {x.preset for x in every.values() if x.preset == "cpsat" or any(map(x.reads, formats))}
    installed = set(filter(is_installed, wanted))
    return Portfolio({name: x for name, x in every.items() if x.preset in installed}, 1)


@cache
def _improver() -> Portfolio:
    improver = Configuration(name="cpsat-improver", preset="cpsat", parameters=_IMPROVER)
    return Portfolio({improver.name: improver}, 2, fewest_workers=2)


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
