"""Weighted training examples, and the ways to cut them on one attribute."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

_CELLS_AT_ONCE = 1 << 18


class Cuts(NamedTuple):
    """Each attribute's best cut: its merit, its threshold, and the class weights at or below it.

    ``merits`` is minus infinity for an attribute that cannot be cut, and ``choices`` counts the
    cuts that were allowed.
    """

    merits: Floats
    thresholds: Floats
    below: Floats
    choices: Ints


@dataclass(frozen=True)
class Examples:
    """Rows of finite ``values``, each with a class from 0 up and a positive weight."""

    values: Floats
    labels: Ints
    weights: Floats
    n_classes: int

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: NDArray[Any]) -> Examples:
        return Examples(self.values[rows], self.labels[rows], self.weights[rows], self.n_classes)

    @property
    def totals(self) -> Floats:
        """The weight of each class."""
        return self.tally(np.zeros(len(self), np.intp), 1)[0]  # type: ignore[no-any-return]

    def tally(self, cells: Ints, n_cells: int) -> Floats:
        """Return the weight of each class in each cell, as cells x classes."""
        flat = cells * self.n_classes + self.labels
        sums = np.bincount(flat, self.weights, n_cells * self.n_classes)
        return np.asarray(sums, np.float64).reshape(n_cells, self.n_classes)

    def deal(self, n_parts: int, rng: np.random.Generator) -> Ints:
        """Return a random part for each row, with every class spread evenly."""
        parts = np.empty(len(self), np.intp)
        parts[np.lexsort((rng.random(len(self)), self.labels))] = np.arange(len(self)) % n_parts
        return parts

    def grow_and_prune(self, rng: np.random.Generator) -> tuple[Examples, Examples]:
        """Return two thirds to grow a model on, and one third to prune it on."""
        pruning = self.deal(3, rng) == 2
        return self[~pruning], self[pruning]

    def best_cuts(self, merit: Callable[[Floats, Floats], Floats], least: float) -> Cuts:
        """Find the cut of most ``merit`` in each attribute that leaves ``least`` on both sides.

        ``merit`` takes the class weights below and above the cuts, with the classes first.
        """
        count, width = self.values.shape
        by_class = (self.labels == np.arange(self.n_classes)[:, None]) * self.weights
        step, found = max(1, _CELLS_AT_ONCE // (count * self.n_classes)), []
        for start in range(0, width, step):
            columns = np.ascontiguousarray(self.values[:, start : start + step].T)
            order, each = columns.argsort(axis=1), np.arange(len(columns))
            ordered = columns[each[:, None], order]
            below = by_class.take(order, axis=1).cumsum(axis=2)
            sizes = below.sum(axis=0)
            allowed = (sizes >= least) & (sizes[:, -1:] - sizes >= least)
            allowed[:, :-1] &= ordered[:, :-1] < ordered[:, 1:]
            allowed[:, -1] = False
            lower = below.reshape(self.n_classes, -1).compress(allowed.ravel(), axis=1)
            merits = np.full(allowed.shape, -np.inf)
            merits[allowed] = merit(lower, np.maximum(below[:, :1, -1] - lower, 0.0))
            best = merits.argmax(axis=1)
            thresholds = midpoints(ordered[each, best], ordered[each, (best + 1) % count])
            found.append((merits[each, best], thresholds, below[:, each, best].T, allowed.sum(1)))
        return Cuts(*map(np.concatenate, zip(*found, strict=True)))


def midpoints(low: Floats, high: Floats) -> Floats:
    """Return thresholds that ``low`` is at or below and ``high`` above."""
    middle = (low + high) / 2
    return np.where(middle < high, middle, low)


def information(weights: Floats) -> Floats:
    """Return the entropy in bits times the total weight, of class ``weights`` on the first axis."""
    bits: Floats = _x_log_x(weights.sum(axis=0)) - _x_log_x(weights).sum(axis=0)
    return bits


def purity(below: Floats, above: Floats) -> Floats:
    """Return the merit of cuts by information gain, less a constant."""
    return -information(below) - information(above)


def _x_log_x(x: Floats) -> Floats:
    return x * np.log2(np.maximum(x, 1e-300))
