"""Today's way of solving beside another, in seconds, objectives and instances."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from votary.evaluation import phrases
from votary.evaluation.gains import INSTANT, Gain, objective_shares
from votary.evaluation.phrases import number
from votary.scenario.score import Floats
from votary.selection.outcomes import Replay

# With fewer proofs than this share, the mean time says little more than the cutoff does.
FEW_PROOFS = 0.2


class Row(NamedTuple):
    """One measure of both ways, and the change from the first to the second."""

    measure: str
    before: str
    after: str
    change: str


class SideBySide(NamedTuple):
    """A table whose two columns of figures are headed ``before`` and ``after``."""

    before: str
    after: str
    rows: tuple[Row, ...]

    def as_text(self) -> str:
        """Return the table for the terminal."""
        return phrases.aligned([("", self.before, self.after, ""), *self.rows])


def of_runs(rival: Replay, ours: Replay, sign: float, *, proofs: bool) -> Iterator[Row]:
    """Yield the rows for runs with a cutoff.

    ``sign`` turns the objectives back into the user's; it is 0 if they differ in direction. With
    ``proofs``, solving is called proving.
    """
    gain, pair = Gain.of(ours, rival), (rival, ours)
    if gain.objective and sign:
        counted = ~np.isnan(objective_shares(ours, rival))
        before, after = _apart(*(sign * each.objective[counted].mean() for each in pair))
        yield Row("mean objective", before, after, phrases.objective_change(gain.objective)[0])
    elif gain.objective:
        yield Row("objectives", "", "", phrases.objective_change(gain.objective)[0])
    either = rival.solved | ours.solved
    if gain.speed:
        before, after = (_typical(each.seconds[either]) for each in pair)
        yield Row("typical time", before, after, phrases.speed_change(gain.speed)[0])
    if either.mean() >= FEW_PROOFS:
        slow, fast = (float(each.seconds.mean()) for each in pair)
        change = phrases.time_change(1 - fast / slow if slow else 0)
        yield Row("mean time", f"{number(slow)} s", f"{number(fast)} s", change)
    counts = {"proved" if proofs else "solved": [int(each.solved.sum()) for each in pair]}
    answered = [int(each.answered.sum()) for each in pair]
    if min(answered) < gain.count and answered not in counts.values():
        counts["with a solution"] = answered
    for measure, (old, new) in counts.items():
        change = f"{abs(new - old):,} {'more' if new > old else 'fewer'}" if new != old else ""
        yield Row(f"{measure}, of {gain.count:,}", f"{old:,}", f"{new:,}", change)


def of_quality(rival: Replay, ours: Replay, *, maximize: bool) -> Iterator[Row]:
    """Yield the row for a quality measure."""
    old, new = (float(each.score.mean()) for each in (rival, ours))
    before, after = _apart(*((-old, -new) if maximize else (old, new)))
    change = f"{number(abs(new - old), 2)} {'better' if new < old else 'worse'}"
    yield Row("mean quality", before, after, change if new != old else "the same")


def _typical(seconds: Floats) -> str:
    return f"{number(float(np.exp(np.log(np.maximum(seconds, INSTANT)).mean())))} s"


def _apart(first: float, second: float) -> tuple[str, str]:
    """Write two numbers with enough digits to show how they differ."""
    digits = next((n for n in range(4, 12) if number(first, n - 1) != number(second, n - 1)), 4)
    return number(first + 0.0, digits), number(second + 0.0, digits)
