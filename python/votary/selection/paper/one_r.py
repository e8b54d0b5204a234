"""Holte's 1R: the one attribute whose intervals classify best."""

from __future__ import annotations

import numpy as np

from votary.selection.paper.examples import Examples, Floats, Ints, midpoints
from votary.selection.paper.member import Member

_LEAST_MAJORITY = 6


class OneR(Member):
    """An interval ends once its commonest class weighs six mean examples and another takes over."""

    def _learn(self, examples: Examples) -> None:
        rules = [_intervals(examples, column) for column in examples.values.T]
        self.column_ = max(range(len(rules)), key=lambda column: rules[column][0])
        _, self.thresholds_, self.labels_ = rules[self.column_]

    def _classify(self, values: Floats) -> Ints:
        return self.labels_[np.searchsorted(self.thresholds_, values[:, self.column_])]


def _intervals(examples: Examples, column: Floats) -> tuple[float, Floats, Ints]:
    """Return the weight classified rightly, the thresholds, and each interval's class."""
    levels, codes = np.unique(column, return_inverse=True)
    weights = examples.tally(codes, len(levels))
    leaders, starts = weights.argmax(axis=1).tolist(), [0]
    bucket, least = [0.0] * examples.n_classes, _LEAST_MAJORITY * examples.weights.mean()
    for level, added in enumerate(weights.tolist()):
        most = max(bucket)
        if most >= least and bucket[leaders[level]] < most:
            starts.append(level)
            bucket = added
        else:
            bucket = [held + more for held, more in zip(bucket, added, strict=True)]
    buckets, cuts = np.add.reduceat(weights, starts), np.array(starts[1:], np.intp)
    thresholds = midpoints(levels[cuts - 1], levels[cuts])
    return float(buckets.max(axis=1).sum()), thresholds, buckets.argmax(axis=1)
