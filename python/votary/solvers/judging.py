"""From how a solver ended and what it said, to the record of its run."""

from __future__ import annotations

import math
import re
import signal
from collections.abc import Iterable
from dataclasses import replace

from votary.runner.limits import Limits
from votary.runner.protocol import Ending
from votary.solvers.configuration import Configuration
from votary.solvers.instance_file import InstanceFile, Review
from votary.solvers.outcome import STOPPED, Outcome, Status, Trajectory
from votary.solvers.transcript import EXIT_ANSWERS, Statement, is_within
from votary.solvers.translation import Translation

UNSUPPORTED = "unsupported instance"

_OUT_OF_MEMORY = re.compile(r"MemoryError|bad_alloc|[Oo]ut of memory|[Hh]eap memory exhausted")
# A solver that keeps the time itself stops a little before we would.
_OWN_LIMIT = 0.9
# Each solution that came without its objective takes a pass over the instance.
_MOST_VALUED = 32


def judge(
    configuration: Configuration,
    instance: InstanceFile | Translation,
    limits: Limits,
    seed: int,
    gap: float | None,
    ending: Ending,
) -> Outcome:
    """Check the solution, and decide what the run counts as."""
    said: Statement = ending.summary
    printed = said.objectives[-1][1] if said.objectives else None
    review = Review()
    if said.answer not in ("unsatisfiable", "unbounded") and (said.answer or printed is not None):
        review = instance.review(said.solution, printed, limits)
    seconds = limits.seconds(ending.cpu, ending.asleep, ending.wall)
    trajectory, bound = _progress(said, instance, review, min(seconds, limits.cutoff))
    answer = None if review.fault else said.answer
    if review.is_capped:
        answer, bound = "satisfiable", None
    optimising = bool(review.sense) or review.objective is not None
    is_settled = bool(answer) and not (answer == "satisfiable" and optimising)
    # A solver that stops at the gap by itself calls that optimal.
    if answer == "optimal" and gap and configuration.is_told("gap"):
        answer = "satisfiable"
    elif answer == "optimal":
        bound = review.objective
    elif is_within(gap, review.objective, bound):
        answer, is_settled = answer or "satisfiable", True
    is_late = max(ending.cpu, ending.wall) >= _OWN_LIMIT * limits.cutoff
    if is_late and configuration.is_told("cutoff"):
        said = replace(said, gave_up=True)
    status, cause = _status(ending, said, limits, is_settled, review.fault)
    return Outcome(
        limits=limits,
        seed=seed,
        gap=gap,
        status=status,
        cause=cause,
        answer=answer,
        checked=review.checked,
        objective=review.objective,
        bound=bound,
        trajectory=trajectory,
        sense=review.sense,
        nodes=said.nodes,
        seconds=seconds,
        cpu=ending.cpu,
        asleep=ending.asleep,
        wall=ending.wall,
        memory=ending.memory,
        log=f"{said.log}\nThe solution is wrong: {review.fault}" if review.fault else said.log,
        solution=said.solution,
        output=said.output,
    )


def _status(
    ending: Ending, said: Statement, limits: Limits, is_settled: bool, fault: str
) -> tuple[Status, str]:
    exit_status = ending.exit_status
    seconds = limits.seconds(ending.cpu, ending.asleep, ending.wall)
    if ending.stopped_for == "memory" or ending.memory > (limits.memory or math.inf):
        return "memout", ""
    if ending.stopped_for == "wall":
        return "timeout", "starved of CPU time"
    if ending.stopped_for == "time" or seconds > limits.cutoff:
        return "timeout", ""
    if fault:
        return "wrong", "wrong solution"
    if is_settled:
        return "solved", ""
    if ending.stopped_for:
        return "timeout", STOPPED
    if _OUT_OF_MEMORY.search(said.log):
        return "memout", ""
    if said.unsupported:
        return "crash", UNSUPPORTED
    if (exit_status == 0 or exit_status in EXIT_ANSWERS) and (said.answer or said.gave_up):
        is_early = seconds < _OWN_LIMIT * limits.cutoff
        return "timeout", "gave up before the cutoff" if is_early else ""
    if exit_status < 0:
        return "crash", f"signal {-exit_status} ({signal.strsignal(-exit_status)})"
    return "crash", f"exit status {exit_status}" if exit_status else "no answer"


def _progress(
    said: Statement, instance: InstanceFile | Translation, review: Review, end: float
) -> tuple[Trajectory, float | None]:
    """Return the trajectory and the bound, in the instance's own terms."""
    if (best := review.objective) is None:
        has_none = review.fault or said.answer in ("unsatisfiable", "unbounded")
        return (), None if has_none else said.bound
    points = said.objectives
    if review.sense and len(said.unvalued) > len(points):
        points = tuple(_valued(said.unvalued, instance))
    # Some solvers print a maximised objective with the other sign.
    turned = tuple((seconds, -value) for seconds, value in points)
    straight, turned = (_leading_to(best, each, review.sense) for each in (points, turned))
    if len(turned) > len(straight):
        found, bound = turned, said.bound and -said.bound
    elif straight or not points:
        found, bound = straight or ((end, best),), said.bound
    else:
        found, bound = ((points[-1][0], best),), None
    return tuple((min(seconds, end), value) for seconds, value in found), bound


def _valued(
    solutions: tuple[tuple[float, str], ...], instance: InstanceFile | Translation
) -> Iterable[tuple[float, float]]:
    step = math.ceil(len(solutions) / _MOST_VALUED)
    for seconds, text in (*solutions[:-1:step], solutions[-1]):
        if (objective := instance.review(text, None).objective) is not None:
            yield seconds, objective


def _leading_to(best: float, points: Trajectory, sense: str | None) -> Trajectory:
    """Return the improving points up to ``best``, or none if they never come to it."""
    if not points:
        return ()
    sign = -1 if sense == "maximize" or (sense is None and points[0][1] < best) else 1
    found: list[tuple[float, float]] = []
    for seconds, value in points:
        if math.isclose(value, best, rel_tol=1e-14):
            return (*found, (seconds, best))
        if sign * best < sign * value < (sign * found[-1][1] if found else math.inf):
            found.append((seconds, value))
    return ()
