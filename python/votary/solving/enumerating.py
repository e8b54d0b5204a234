"""Listing the solutions of a satisfaction problem, as ``minizinc -a`` asks."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from time import monotonic

from votary.runner.limits import Limits
from votary.solvers.configuration import Configuration
from votary.solvers.events import Solution
from votary.solving.execution import LONGEST_RUN, Terms
from votary.solving.file_source import FileSource
from votary.solving.ready import is_installed
from votary.solving.result import Result, standing
from votary.solving.solvable import RunOrder

# A study times first solutions, so a selector has nothing to say about listing them all.
_ENUMERATORS = ("cpsat", "gecode")


def enumerate_solutions(
    source: FileSource, terms: Terms, show: Callable[[Result], object], most: int | None
) -> Result:
    """Show each distinct solution, or the first ``most``. The result is solved if that was all."""
    result, seen, reasons = Result(status="unknown"), set[str](), []
    solvers = (Configuration(name=x, preset=x) for x in _ENUMERATORS if is_installed(x))
    with suppress(KeyboardInterrupt):
        for solver in solvers:
            limits = Limits(LONGEST_RUN, None, "wall", pinned=False)
            order = RunOrder(solver, limits, terms.seed, live=True, every=True)
            try:
                search = source.start(order._replace(limits=order.until(terms.deadline)))
            except ValueError as error:
                reasons.append(f"{solver.name}: {error}")
                continue
            with closing(search):
                while not search.done:
                    for event in search.poll():
                        if isinstance(event, Solution) and event.text not in seen:
                            seen.add(event.text)
                            found = source.assignment(event.text, None, True)
                            result = Result(
                                status="satisfiable", algorithm=solver.name, assignment=found
                            )
                            show(result)
                            if len(seen) == most or monotonic() > terms.deadline:
                                return _timed(result, terms)
                outcome = search.outcome()
            if standing(outcome) != "failed":
                result = result or Result(status=standing(outcome), algorithm=solver.name)
                return _timed(replace(result, solved=outcome.answer == "optimal"), terms)
            reasons.append(f"{solver.name}: {outcome.cause}: {outcome.complaint}")
        raise ValueError("; ".join(reasons) or "listing solutions needs CP-SAT or Gecode installed")
    return _timed(result, terms)


def _timed(result: Result, terms: Terms) -> Result:
    return replace(result, seconds=monotonic() - terms.started)
