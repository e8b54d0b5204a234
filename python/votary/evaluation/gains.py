"""How much better one way of solving is than another, in the user's own units."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from votary.evaluation.intervals import Bootstrap, Interval
from votary.scenario import Scenario
from votary.scenario.score import SIGNS, Floats
from votary.selection.outcomes import Replay, of_algorithm

# Shorter times are taken as this many seconds, so that a ratio of times is always defined.
INSTANT = 1e-3

# Two instances can give an interval too wide to print.
_WIDEST = math.log(1e6)


@dataclass(frozen=True)
class Mean:
    """A mean over ``count`` instances, with its 95% interval if there is one."""

    value: float
    interval: Interval | None
    count: int

    def is_above(self, level: float) -> bool:
        """Tell whether the whole interval is."""
        return self.interval is not None and self.interval[0] > level


@dataclass(frozen=True, kw_only=True)
class Gain:
    """One way of solving against a rival, on the same instances.

    Attributes
    ----------
    objective : Mean or None
        By what share of the rival's objective this one's is better, where both have a solution and
        one or both have no proof. An instance counts for at most 100% either way.
    speed : Mean or None
        The geometric mean of the rival's time over this one's, where either solves the instance.
        The other then counts at the cutoff, which understates a difference.
    extra_solved, extra_answered : int
        How many more instances it solves, and on how many more it solves or finds a solution.
    wins, losses, count : int
        The instances on which its score is better, those on which it is worse, and all.
    """

    objective: Mean | None
    speed: Mean | None
    extra_solved: int
    extra_answered: int
    wins: int
    losses: int
    count: int

    @property
    def is_sure(self) -> bool:
        """Whether an interval rules out that there is no gain, or several solutions are gained."""
        means = (self.objective, 0), (self.speed, 1)
        return self.extra_answered > 1 or any(x and x.is_above(level) for x, level in means)

    @classmethod
    def of(cls, ours: Replay, rival: Replay, bootstrap: Bootstrap | None = None) -> Gain:
        """Compare two outcomes. With no ``bootstrap`` there are no intervals."""
        shares = objective_shares(ours, rival)
        logs = np.log(np.maximum(rival.seconds, INSTANT) / np.maximum(ours.seconds, INSTANT))
        return cls(
            objective=_mean(shares, ~np.isnan(shares), bootstrap),
            speed=_exponential(_mean(logs, ours.solved | rival.solved, bootstrap)),
            extra_solved=int(ours.solved.sum()) - int(rival.solved.sum()),
            extra_answered=int(ours.answered.sum()) - int(rival.answered.sum()),
            wins=int((ours.score < rival.score).sum()),
            losses=int((ours.score > rival.score).sum()),
            count=len(logs),
        )

    @classmethod
    def between(cls, scenario: Scenario, algorithm: str, rival: str) -> Gain:
        """Compare two algorithms of a scenario, with intervals from resampling its instances."""
        units = np.arange(len(scenario.instances))
        bootstrap = Bootstrap(units, np.random.default_rng(0)) if len(units) > 1 else None
        return cls.of(of_algorithm(scenario, algorithm), of_algorithm(scenario, rival), bootstrap)


def objective_shares(ours: Replay, rival: Replay) -> Floats:
    """Return each instance's part in `Gain.objective`, or NaN if it has none."""
    better = rival.objective - ours.objective
    shares = better / np.where(better == 0, 1.0, np.maximum(abs(rival.objective), abs(better)))
    return np.where(ours.solved & rival.solved, np.nan, shares)


def common_sign(senses: Iterable[str | None]) -> int:
    """Return 1 if every objective is minimised, -1 if every one is maximised, and otherwise 0."""
    signs = {int(SIGNS[sense]) for sense in senses if sense}
    return signs.pop() if len(signs) == 1 else 0


def _mean(values: Floats, counted: NDArray[np.bool_], bootstrap: Bootstrap | None) -> Mean | None:
    if not counted.any():
        return None
    among = None if bootstrap is None else bootstrap.among(counted)
    interval = None if among is None else among.mean(values[counted])[1]
    return Mean(float(values[counted].mean()), interval, int(counted.sum()))


def _exponential(mean: Mean | None) -> Mean | None:
    if mean is None:
        return None
    low, high = np.exp(np.clip(mean.interval or (0, 0), -_WIDEST, _WIDEST)).tolist()
    return Mean(math.exp(mean.value), mean.interval and (low, high), mean.count)
