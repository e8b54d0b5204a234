"""A tree with reduced-error pruning."""

from __future__ import annotations

from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member
from votary.selection.paper.tree import Tree


class REPTree(Member):
    """Grows by information gain, and keeps the subtrees that help on a held-out third."""

    def _learn(self, examples: Examples) -> None:
        growing, pruning = examples.grow_and_prune(self._rng())
        tree = Tree.from_library(growing, criterion="entropy", random_state=self.random_state)
        self.tree_ = tree.pruned(tree.errors(pruning), margin=1e-9)

    def _classify(self, values: Floats) -> Ints:
        return self.tree_.classify(values)
