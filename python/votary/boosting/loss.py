"""The base class of a user's loss."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from votary.boosting.line_search import best_steps

Vector = NDArray[np.float64]


class Loss(ABC):
    """A measure of error for boosting to minimise, vectorised over rows.

    Write :meth:`loss` and :meth:`gradient`; the other methods are optional. All arrays are
    one-dimensional and read-only, and Votary applies the weights to what you return. For a
    classifier, ``y`` is 0 or 1 and ``prediction`` is the log of the odds of 1.

    Examples
    --------
    >>> class PseudoHuber(Loss):
    ...     def loss(self, y, prediction):
    ...         return np.hypot(1, prediction - y)
    ...
    ...     def gradient(self, y, prediction):
    ...         return (prediction - y) / np.hypot(1, prediction - y)
    """

    @abstractmethod
    def loss(self, y: Vector, prediction: Vector) -> Vector:
        """Return each row's loss."""

    @abstractmethod
    def gradient(self, y: Vector, prediction: Vector) -> Vector:
        """Return the derivative of each row's loss by its prediction."""

    def hessian(self, y: Vector, prediction: Vector) -> Vector:
        """Return each row's second derivative, which may not be negative.

        If you write this, a leaf takes one Newton step in place of a search, which is faster.
        """
        return np.ones_like(y)

    def leaf_value(self, y: Vector, prediction: Vector, weight: Vector) -> float:
        """Return the constant to add to these rows' predictions that minimises their loss.

        Write this if you know a formula, such as the median of ``y - prediction``.
        """
        return float(best_steps(self.gradient, y, prediction, weight, np.array([len(y)]))[0])

    def baseline(self, y: Vector, weight: Vector) -> float:
        """Return the best constant prediction, from which boosting starts."""
        # Zero suits a prediction on a log scale, and the median one on the scale of y.
        starts = [np.full_like(y, start) for start in (0.0, np.median(y))]
        self.prepare(y, starts[1], weight)
        with np.errstate(all="ignore"):
            ends = [start + self.leaf_value(y, start, weight) for start in starts]
            totals = [np.sum(weight * self.loss(y, end)) for end in ends]
        best = ends[np.argsort(totals)[0]][0]
        # A search stops a hair short of a kink, where the hair would decide a gradient's sign.
        gaps = np.abs(y - best)
        return float(y[gaps.argmin()] if gaps.min() <= 1e-7 * np.median(gaps) else best)

    def prepare(self, y: Vector, prediction: Vector, weight: Vector) -> None:  # noqa: B027
        """See all rows before each tree, to set anything that depends on them."""


def overrides(loss: Loss, method: str) -> bool:
    """Tell whether the user has written one of the optional methods."""
    return getattr(type(loss), method) is not getattr(Loss, method)
