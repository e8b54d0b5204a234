"""Each class as the box that holds its examples."""

from __future__ import annotations

import numpy as np

from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member


class HyperPipes(Member):
    """Picks the class whose ranges hold most of a row's values; the heaviest class in a tie."""

    def _learn(self, examples: Examples) -> None:
        self.order_ = np.argsort(-examples.totals, kind="stable")
        classes = [examples.values[examples.labels == label] for label in self.order_]
        self.boxes_ = np.array([(rows.min(axis=0), rows.max(axis=0)) for rows in classes])

    def _classify(self, values: Floats) -> Ints:
        inside = [((low <= values) & (values <= high)).sum(axis=1) for low, high in self.boxes_]
        best: Ints = np.argmax(inside, axis=0)
        return self.order_[best]
