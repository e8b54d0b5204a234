"""The best that the runs on one instance have found between them."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from time import monotonic

from votary.solvers.outcome import Outcome
from votary.solvers.transcript import is_within
from votary.solving.result import Assignment, Result, Run, Standing, standing

_log = logging.getLogger("votary")


class BestKnown:
    """The best solution, the best bound and any proof, with the runs and why some failed."""

    def __init__(self, started: float, gap: float | None) -> None:
        self._started, self._gap = started, gap
        self.best: Assignment | None = None
        self.failures: dict[str, str] = {}
        self.measuring, self.interrupted = 0.0, False
        self._algorithm: str | None = None
        self._proof: Standing | None = None
        self._bounds: dict[str, list[float]] = {}
        self._runs: list[Run] = []
        self._output, self._within_gap = "", False

    @property
    def solved(self) -> bool:
        """Whether there is nothing left to search for."""
        return bool(self._proof) or self._within_gap

    def add_solution(self, algorithm: str, solution: Assignment) -> bool:
        """Keep a solution if it is the best so far, and return whether it is."""
        is_better = solution.beats(self.best)
        if is_better:
            self.best, self._algorithm, self._output = solution, algorithm, ""
            # A solution that has been checked refutes any claim that there is none so good.
            self._proof = None
        return is_better

    def add_bound(self, algorithm: str, bound: float) -> None:
        """Note a bound. An algorithm's bounds only tighten, but its next run starts again."""
        known = [*self._bounds.get(algorithm, ()), bound]
        self._bounds[algorithm] = [min(known), max(known)]

    def add_run(
        self, algorithm: str, outcome: Outcome, last: Assignment | None, took: float
    ) -> None:
        """Take the record of a run, whose ``last`` solution has been added.

        Raises ValueError if its proof goes against a solution.
        """
        status, best = standing(outcome), self.best
        if best and (
            status == "unsatisfiable" or (status == "optimal" and last and best.beats(last))
        ):
            raise ValueError(f"its answer, {status}, is refuted by {self._algorithm}'s solution")
        self._runs.append(Run(algorithm, status, took))
        if outcome.bound is not None:
            self.add_bound(algorithm, outcome.bound)
        elif last:
            # Judging has withdrawn the bound, as it does one that rests on a domain we made up.
            self._bounds.pop(algorithm, None)
        if self._proof:
            return
        if status not in ("feasible", "unknown"):
            self._proof, self._algorithm, self._output = status, algorithm, outcome.output
            self.best = last or best
        elif algorithm == self._algorithm and not self._output:
            self._output = outcome.output
        reached = best and is_within(self._gap, best.objective, self._bound)
        self._within_gap |= bool(reached or (status == "feasible" and outcome.solved))

    def add_cut_short(self, algorithm: str, took: float) -> None:
        """Note a run that had no time to start, or was ended because another had the answer."""
        self._runs.append(Run(algorithm, "unknown", took))

    def add_failure(self, algorithms: Sequence[str], why: str, took: float) -> None:
        """Note a run that failed, whose algorithms are not to be tried again."""
        self._runs.append(Run(algorithms[0], "failed", took))
        self._bounds.pop(algorithms[0], None)
        self.failures.update(dict.fromkeys(algorithms, why))

    def result(self) -> Result:
        """Return the answer as it stands."""
        best, status = self.best, self._proof
        objective = best.objective if best else None
        return Result(
            status=status or ("feasible" if best else "unknown"),
            algorithm=self._algorithm,
            objective=objective,
            bound=objective if status else self._bound,
            solved=self.solved,
            interrupted=self.interrupted,
            seconds=monotonic() - self._started,
            measuring=self.measuring,
            runs=tuple(self._runs),
            output=self._output,
            assignment=best,
        )

    def report_failures(self) -> None:
        """Log each failure, or raise ValueError if nothing else happened."""
        if self._runs and not self.best and all(run.status == "failed" for run in self._runs):
            alike: dict[str, list[str]] = {}
            for name, why in self.failures.items():
                alike.setdefault(why, []).append(name)
            reasons = "; ".join(f"{', '.join(names)}: {why}" for why, names in alike.items())
            raise ValueError(f"no algorithm could run ({reasons})")
        for name, why in self.failures.items():
            _log.warning("%s failed, so others took its time: %s", name, why)

    @property
    def _bound(self) -> float | None:
        """The tightest bound that the best solution does not refute."""
        if self.best is None or self.best.objective is None:
            return None
        sign, objective = -1 if self.best.maximize else 1, self.best.objective
        bounds = (bound for known in self._bounds.values() for bound in known)
        sound = [x for x in bounds if math.isfinite(x) and sign * x <= sign * objective]
        return max(sound, key=lambda bound: sign * bound, default=None)
