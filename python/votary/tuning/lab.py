"""Making runs against a deadline, and keeping them in the study's log."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from votary.runner.cluster import slots_of
from votary.runner.dispatch import Dispatcher
from votary.runner.hosts import Host
from votary.runner.limits import Limits
from votary.scenario.score import SIGNS
from votary.solvers.attempt import attempt
from votary.solvers.configuration import Configuration
from votary.solvers.instance_file import InstanceFile
from votary.solvers.outcome import Outcome
from votary.study.collect import Workers
from votary.study.grid import until
from votary.study.log import Log, LoggedRun
from votary.tuning.costs import Observation
from votary.tuning.faults import has_failed

FIRST_SEARCH_SEED = 1000
"""The search has the seeds from here up, so that it has never seen those that test its result."""

_SHORTEST_CAP = 0.02
# Writing each short run to disk at once would take a good part of the budget.
_SECONDS_BETWEEN_WRITES = 1.0
# A run ends itself at the deadline. One that has not reported this much later is cut off from us.
_SECONDS_TO_REPORT = 2.0


class Order(NamedTuple):
    """A run to make."""

    instance: str
    configuration: Configuration
    cap: float
    seed: int


class Lab:
    """The workers, with every run that bears on this tuning, old ones included.

    ``slots`` says how many runs fit at a time, for each number of cores that a run may have.
    """

    def __init__(self, log: Log, workers: Workers, earlier: Iterable[LoggedRun]) -> None:
        self.log, self.limits, self._workers = log, workers.limits, workers
        self.slots = dict(workers.slots or {self.limits.cores: self._remote_slots()})
        self._sense: str | None = None
        self.runs: dict[str, list[LoggedRun]] = defaultdict(list)
        self.count = 0
        self.after_run: Callable[[], None] = lambda: None
        self._next_seed = FIRST_SEARCH_SEED
        self._full: dict[tuple[str, str], dict[int, Outcome]] = defaultdict(dict)
        for run in earlier:
            if run.outcome.gap == log.settings.gap and run.outcome.limits.cores in self.slots:
                self._remember(run)

    def new_seed(self) -> int:
        """Return a seed for the search that no run has had."""
        self._next_seed += 1
        return self._next_seed

    def full_run(self, instance: str, configuration: Configuration, seed: int) -> Outcome | None:
        """Return the run that had the user's own cores and cutoff, if it has been made."""
        return self._full[instance, configuration.definition].get(seed)

    def full_runs(
        self, instances: Iterable[str], configuration: Configuration
    ) -> list[tuple[str, int, Outcome]]:
        """Return all such runs on some instances, each with its instance and seed, seed by seed."""
        key = configuration.definition
        runs = [(name, *each) for name in instances for each in self._full[name, key].items()]
        return sorted(runs, key=lambda run: run[1])

    def dispatcher(self, cores: int, deadline: float = math.inf) -> Dispatcher:
        """Return one that keeps every slot for tasks of this many cores busy."""
        executor = self._workers.dispatcher.executor
        if self._workers.slots:
            return Dispatcher(executor, self.slots[cores])
        self.slots[cores] = self._remote_slots()
        return Dispatcher(executor, self.slots[cores], deadline + _SECONDS_TO_REPORT)

    def complete(self, cells: Iterable[tuple[str, Configuration, int]], deadline: float) -> None:
        """Make those of these full runs that are missing, while there is time."""
        missing = (cell for cell in cells if self.full_run(*cell) is None)
        orders = (Order(name, each, self.limits.cutoff, seed) for name, each, seed in missing)
        self.make(orders, self.limits.cores, deadline)

    def make(
        self,
        orders: Iterable[Order],
        cores: int,
        deadline: float,
        tell: Callable[[LoggedRun], None] = lambda run: None,
    ) -> None:
        """Take an order whenever a slot is free. No run outlasts the deadline."""
        unwritten: list[LoggedRun] = []
        written_at = time.monotonic()

        def tasks() -> Iterator[tuple[Order, Callable[[Callable[[], bool]], Outcome | None]]]:
            waiting = iter(orders)
            while deadline - time.monotonic() > _SHORTEST_CAP and (order := next(waiting, None)):
                left = deadline - time.monotonic()
                cap = whole_if_told(order.configuration, min(order.cap, left), cutoff)
                limits = self._limits(cores, min(max(cap, _SHORTEST_CAP), cutoff))
                file = self.log.files[order.instance]
                yield order, partial(_attempt, order, file, limits, self.log.settings.gap, left)

        def keep(results: Sequence[tuple[Order, Outcome | None, Host]]) -> None:
            nonlocal written_at
            for order, outcome, host in results:
                if outcome is not None:
                    unwritten.append(LoggedRun(order.instance, order.configuration, outcome, host))
                    tell(self._remember(unwritten[-1]))
            if time.monotonic() - written_at > _SECONDS_BETWEEN_WRITES:
                self.log.append(unwritten)
                unwritten.clear()
                written_at = time.monotonic()
            self.after_run()

        cutoff = self.limits.cutoff
        try:
            self.dispatcher(cores, deadline).complete(tasks(), keep)
        finally:
            self.log.append(unwritten)

    def _remote_slots(self) -> int:
        return self._workers.jobs or slots_of(self._workers.dispatcher.executor)

    def _limits(self, cores: int, cap: float) -> Limits:
        if cores == self.limits.cores:
            return replace(self.limits, cutoff=cap)
        memory = self.limits.memory and max(self.limits.memory // self.limits.cores, 32 << 20)
        return Limits(cap, memory, "cpu", cores)

    def _remember(self, run: LoggedRun) -> LoggedRun:
        outcome, limits = self._with_sense(run.outcome), self.limits
        run = run._replace(outcome=outcome)
        self.runs[run.instance].append(run)
        self.count += 1
        self._next_seed = max(self._next_seed, outcome.seed)
        is_cut = outcome.status == "timeout" and outcome.limits.cutoff < limits.cutoff
        is_alike = (outcome.limits.cores, outcome.limits.clock) == (limits.cores, limits.clock)
        if outcome.seed < FIRST_SEARCH_SEED and is_alike and not is_cut:
            self._full[run.instance, run.configuration.definition][outcome.seed] = _as_of(
                outcome, limits.cutoff
            )
        return run

    def _with_sense(self, outcome: Outcome) -> Outcome:
        """Take the direction from the way that objectives move, where no file has told it."""
        if outcome.sense or not outcome.trajectory:
            return outcome
        first, last = outcome.trajectory[0][1], outcome.trajectory[-1][1]
        if first != last:
            self._sense = "minimize" if last < first else "maximize"
        return replace(outcome, sense=self._sense)


def whole_if_told(configuration: Configuration, cap: float, cutoff: float) -> float:
    """Round a cap up for a command that is told it, and so far has had whole seconds only."""
    return math.ceil(cap) if configuration.is_told("cutoff") and cutoff % 1 == 0 else cap


def _as_of(outcome: Outcome, cutoff: float) -> Outcome:
    """Return what a run from a command with a higher cutoff had reached by this one."""
    if outcome.limits.cutoff <= cutoff or outcome.seconds <= cutoff or has_failed(outcome):
        return outcome
    found = until(outcome.trajectory, cutoff)
    objective = found[-1][1] if found else None
    return replace(
        outcome,
        status="timeout",
        seconds=cutoff,
        wall=cutoff,
        trajectory=found,
        objective=objective,
    )


def observed(instance: str, outcome: Outcome, longest: float) -> Observation:
    """Return a run as it stood after ``longest`` seconds. A failure has found nothing by then."""
    if has_failed(outcome):
        return Observation(instance, longest, False, longest, ())
    sign = SIGNS[outcome.sense]
    found = [(at, sign * value) for at, value in until(outcome.trajectory, longest) if sign]
    proved = outcome.solved and outcome.seconds <= longest
    cap = min(outcome.limits.cutoff, longest)
    return Observation(instance, cap, proved, outcome.seconds if proved else cap, found)


def _attempt(
    order: Order,
    file: InstanceFile,
    limits: Limits,
    gap: float | None,
    left: float,
    abandoned: Callable[[], bool],
) -> Outcome | None:
    """Make a run, or give it up if a busy machine has stretched it past the time that is left."""
    end = time.monotonic() + left + 0.1

    def is_unwanted() -> bool:
        return abandoned() or time.monotonic() > end

    try:
        return attempt(order.configuration, file, limits, order.seed, is_unwanted, gap=gap)
    except CancelledError:
        return None
