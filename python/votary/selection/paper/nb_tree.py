"""A small tree with naive Bayes in its leaves."""

from __future__ import annotations

import numpy as np

from votary.selection.paper import j48
from votary.selection.paper.bayes_net import BayesNet
from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member

_LEAST_WEIGHT = 30.0
_LEAST_SHARE = 0.05


class NBTree(Member):
    """Cuts as C4.5 does, where Kohavi's NBTree cross-validates naive Bayes at every cut."""

    def _learn(self, examples: Examples) -> None:
        least = max(_LEAST_WEIGHT, _LEAST_SHARE * examples.weights.sum())
        self.tree_ = j48.grow(examples, least)
        leaves = self.tree_.leaves(examples.values)
        parts = {leaf: examples[leaves == leaf] for leaf in np.unique(leaves).tolist()}
        self.models_ = [
            (leaf, BayesNet().fit(part.values, part.labels, part.weights))
            for leaf, part in parts.items()
        ]

    def _classify(self, values: Floats) -> Ints:
        leaves, labels = self.tree_.leaves(values), np.zeros(len(values), np.intp)
        for leaf, model in self.models_:
            if (here := leaves == leaf).any():
                labels[here] = model.predict(values[here])
        return labels
