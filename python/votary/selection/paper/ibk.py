"""The nearest neighbour."""

from __future__ import annotations

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member


class IBk(Member):
    """Scales each attribute by its range. Examples at one point vote with their weights."""

    def _learn(self, examples: Examples) -> None:
        self.lows_, ranges = examples.values.min(axis=0), np.ptp(examples.values, axis=0)
        self.ranges_ = np.where(ranges > 1e-100, ranges, np.inf)
        points, codes = np.unique(examples.values, axis=0, return_inverse=True)
        self.points_ = (points - self.lows_) / self.ranges_
        self.labels_: Ints = examples.tally(codes.ravel(), len(points)).argmax(axis=1)

    def _classify(self, values: Floats) -> Ints:
        scaled = (values - self.lows_) / self.ranges_
        nearest: Ints = pairwise_distances_argmin(scaled, self.points_)
        return self.labels_[nearest]
