"""Between the Rust booster and a user's loss: flat arrays in, checked arrays out."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from votary.boosting.line_search import best_steps
from votary.boosting.loss import Loss, Vector, overrides


def checked(loss: Loss, method: str, y: Vector, prediction: Vector) -> Vector:
    """Call a method that gives a number per row, and refuse anything else."""
    name = f"{type(loss).__name__}.{method}"
    values = np.asarray(getattr(loss, method)(y, prediction), dtype=np.float64)
    if values.shape != y.shape:
        raise ValueError(f"{name} returned shape {values.shape} for {len(y)} rows")
    is_valid = np.isfinite(values)
    if method == "hessian":
        is_valid &= values >= 0
    if not is_valid.all():
        row = int(np.argmin(is_valid))
        raise ValueError(
            f"{name} returned {values[row]} for row {row}, "
            f"where y is {y[row]} and the prediction {prediction[row]}"
        )
    return values


def _number(loss: Loss, method: str, *arrays: Vector) -> float:
    value: Any = getattr(loss, method)(*arrays)
    if value is None or np.ndim(value) != 0 or not np.isfinite(value):
        raise ValueError(f"{type(loss).__name__}.{method} returned {value!r}, not a finite number")
    return float(value)


def _by_output(flat: Vector, n_outputs: int) -> Vector:
    flat.flags.writeable = False
    return flat.reshape(n_outputs, -1)


class Bridge:
    """Runs a copy of the loss for each output. Flat arrays hold one output after another."""

    def __init__(self, loss: Loss, n_outputs: int) -> None:
        self.has_curvature = overrides(loss, "hessian")
        self.fits_leaves = overrides(loss, "leaf_value") or not self.has_curvature
        self._losses = [copy.deepcopy(loss) for _ in range(n_outputs)]

    def baseline(self, targets: Vector, weights: Vector | None) -> Vector:
        """Keep the rows for the other calls, and return each output's baseline."""
        self._targets = _by_output(targets, len(self._losses))
        self._weights = np.ones(self._targets.shape[1]) if weights is None else weights
        self._weights.flags.writeable = False
        counts = self._weights != 0
        values = []
        for loss, y in zip(self._losses, self._targets, strict=True):
            # A faulty gradient is better named here than met in the middle of a search.
            start = _by_output(np.zeros_like(y), 1)[0]
            loss.prepare(y, start, self._weights)
            if np.shape(loss.gradient(y, start)) != y.shape:
                checked(loss, "gradient", y, start)
            values.append(_number(loss, "baseline", y[counts], self._weights[counts]))
        return np.array(values)

    def gradients(self, scores: Vector) -> Vector:
        """Begin a round at these scores, and return the gradients."""
        self._scores = _by_output(scores, len(self._losses))
        for loss, y, prediction in zip(self._losses, self._targets, self._scores, strict=True):
            loss.prepare(y, prediction, self._weights)
        return np.concatenate(self._each("gradient", self._targets, self._scores))

    def hessians(self) -> Vector:
        """Return this round's second derivatives."""
        hessians = self._each("hessian", self._targets, self._scores)
        if not all(map(np.any, hessians)):
            name = type(self._losses[0]).__name__
            raise ValueError(f"{name}.hessian is zero for every row; leave the method out")
        return np.concatenate(hessians)

    def means(self, targets: Vector, scores: Vector, weights: Vector) -> Vector:
        """Return each output's mean loss on the held-out rows."""
        n_outputs = len(self._losses)
        losses = self._each("loss", _by_output(targets, n_outputs), _by_output(scores, n_outputs))
        return np.array([np.average(values, weights=weights) for values in losses])

    def leaf_values(self, output: int, leaves: list[NDArray[np.uintp]]) -> Vector:
        """Return the optimum of each leaf, given its rows."""
        loss = self._losses[output]
        arrays = (self._targets[output], self._scores[output], self._weights)
        if len(leaves[0]) == 0:
            return np.zeros(1)
        if overrides(loss, "leaf_value"):
            per_leaf = ([array[rows] for array in arrays] for rows in leaves)
            return np.array([_number(loss, "leaf_value", *leaf) for leaf in per_leaf])
        order, sizes = np.concatenate(leaves), np.array([len(rows) for rows in leaves])
        y, prediction, weight = (array[order] for array in arrays)
        return best_steps(loss.gradient, y, prediction, weight, sizes)

    def _each(self, method: str, targets: Vector, scores: Vector) -> list[Vector]:
        outputs = zip(self._losses, targets, scores, strict=True)
        return [checked(loss, method, y, prediction) for loss, y, prediction in outputs]
