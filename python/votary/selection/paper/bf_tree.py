"""Shi's best-first tree."""

from __future__ import annotations

import numpy as np

from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member
from votary.selection.paper.tree import Tree

_FOLDS = 5


class BFTree(Member):
    """Makes the cuts of most Gini gain first, and as many as cross-validation finds best."""

    def _learn(self, examples: Examples) -> None:
        folds, changes = examples.deal(_FOLDS, self._rng()), np.zeros(len(examples) + 1)
        for fold in np.unique(folds):
            tree = self._grow(examples[folds != fold], len(examples))
            errors = tree.errors(examples[folds == fold])
            for node, low, high in tree.forks():
                # Nodes are numbered as they are made, two for each cut.
                changes[high // 2] += errors[low] + errors[high] - errors[node]
        self.tree_ = self._grow(examples, max(1, int(changes.cumsum().argmin())))

    def _classify(self, values: Floats) -> Ints:
        return self.tree_.classify(values)

    def _grow(self, examples: Examples, cuts: int) -> Tree:
        return Tree.from_library(examples, max_leaf_nodes=cuts + 1, random_state=self.random_state)
