"""A tree that can cut on a logistic regression of the attributes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from votary.selection.paper import j48
from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member
from votary.selection.paper.network import Network


class FunctionalTree(Member):
    """Fits one regression, at the root, where Gama's functional tree fits one at every node."""

    def _learn(self, examples: Examples) -> None:
        self.regression_ = Network.fit(examples, (), self.random_state)
        self.tree_ = j48.grow(replace(examples, values=self._extended(examples.values)))

    def _classify(self, values: Floats) -> Ints:
        return self.tree_.classify(self._extended(values))

    def _extended(self, values: Floats) -> Floats:
        return np.hstack([values, softmax(self.regression_.scores(values), axis=1)])
