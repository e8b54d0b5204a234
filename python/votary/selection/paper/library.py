"""The tree members that scikit-learn grows. They are kept as plain arrays, which load safely."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member
from votary.selection.paper.tree import Tree

_TREES = 10


class _SumOfTrees(Member):
    """Adds up its trees' leaves, each of which scores every class."""

    trees_: list[Tree]

    def _classify(self, values: Floats) -> Ints:
        scores = sum(tree.weights[tree.leaves(values)] for tree in self.trees_)
        return np.asarray(np.argmax(scores, axis=1))

    def _fitted(self, learner: Any, examples: Examples) -> Any:
        learner.set_params(random_state=self.random_state)
        return learner.fit(examples.values, examples.labels, examples.weights)


class RandomTree(_SumOfTrees):
    """An unpruned tree that tries a few random attributes at each node."""

    def _learn(self, examples: Examples) -> None:
        nodes = self._fitted(DecisionTreeClassifier(**_random_cuts(examples)), examples).tree_
        self.trees_ = [Tree.copy_of(nodes, nodes.value[:, 0])]


class RandomForest(_SumOfTrees):
    """Ten bagged random trees."""

    def _learn(self, examples: Examples) -> None:
        forest = self._fitted(RandomForestClassifier(_TREES, **_random_cuts(examples)), examples)
        self.trees_ = [Tree.copy_of(t.tree_, t.tree_.value[:, 0]) for t in forest.estimators_]


class LADTree(_SumOfTrees):
    """Ten rounds of boosting small trees on the log loss, in place of an alternating tree."""

    def _learn(self, examples: Examples) -> None:
        learner = GradientBoostingClassifier(
            n_estimators=_TREES, learning_rate=0.5, max_depth=2, init="zero"
        )
        rounds = self._fitted(learner, examples).estimators_
        # A round has a tree for each class, or for the second of two alone.
        classes = np.eye(examples.n_classes)[-rounds.shape[1] :]
        self.trees_ = [
            Tree.copy_of(tree.tree_, tree.tree_.value[:, 0] * scored)
            for trees in rounds
            for tree, scored in zip(trees, classes, strict=True)
        ]


def _random_cuts(examples: Examples) -> dict[str, Any]:
    return {"criterion": "entropy", "max_features": examples.values.shape[1].bit_length()}
