"""From a selector to the plans of one execution: the presolver, measuring, and the schedule."""

from __future__ import annotations

import math
from functools import lru_cache
from time import monotonic

from votary.selection.plans import Plan, Shares, in_turn, side_by_side
from votary.selection.selector import Selector, try_measuring
from votary.solvers.cpsat_workers import complete_searches
from votary.solving.execution import Execution
from votary.solving.portfolio import Portfolio


def follow_selector(
    execution: Execution,
    selector: Selector,
    portfolio: Portfolio,
    seconds: float,
    scheduled: bool = True,
) -> None:
    """Run for ``seconds`` what a selector chooses.

    If that is for ever, its plan has one cutoff, and then its pick goes on alone.
    """
    cores, cutoff = execution.terms.cores, selector.cutoff
    span = (cutoff or seconds) if seconds == math.inf else seconds
    end, scheduled = monotonic() + span, scheduled and cutoff is not None
    presolve = selector.presolve if scheduled else []
    if presolve and cutoff:
        # Under a tighter limit than it was trained for, the presolver keeps to its share.
        time = sum(time for _, time in presolve) * min(1.0, span / cutoff)
        execution.follow(portfolio, in_turn(presolve, cores), time, fill=False)
    if not execution.left:
        return
    before = monotonic()
    values = try_measuring(
        selector, execution.source.load, time_limit=(end - before) / 2, n_jobs=cores
    )
    schedule: Shares = []
    if values is not None and scheduled:
        # A schedule for all instances alike is the slowest to work out, so it is kept.
        left = max(end - monotonic(), 0.0)
        schedule = selector.schedule(values, left) if values else _fixed(selector, portfolio, span)
    pick = selector.single_best if values is None else selector.select(values)
    alone = [(pick, 1.0)]
    plan = _spread(execution, portfolio, schedule or alone) if scheduled else in_turn(alone, cores)
    execution.known.measuring = monotonic() - before
    is_endless = seconds == math.inf
    execution.follow(
        portfolio,
        plan,
        seconds if plan == in_turn(alone, cores) and is_endless else end - monotonic(),
    )
    if is_endless:
        execution.follow(portfolio, in_turn(alone, cores), seconds)


def _spread(execution: Execution, portfolio: Portfolio, schedule: Shares) -> Plan:
    def abreast(cores: int) -> int:
        # An objective needs the workers that CP-SAT keeps for neighbourhood search.
        return (
            complete_searches(cores)
            if len(schedule) > 1 and execution.source.optimises()
            else cores
        )

    return side_by_side(schedule, execution.terms.cores, portfolio.cores, portfolio.kinds, abreast)


@lru_cache(maxsize=32)
def _fixed(selector: Selector, portfolio: Portfolio, seconds: float) -> Shares:
    """Return the schedule of a selector that measures nothing. A new fit has a new portfolio."""
    return selector.schedule({}, seconds)
