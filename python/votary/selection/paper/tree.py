"""A binary decision tree in flat arrays, for the members that prune or extend one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from votary.selection.paper.examples import Examples, Floats, Ints

LEAF = -1


@dataclass(frozen=True)
class Tree:
    """Nodes, each after its parent. A row above the threshold takes the second child."""

    columns: Ints
    thresholds: Floats
    children: Ints
    weights: Floats

    @classmethod
    def from_library(cls, examples: Examples, **settings: Any) -> Tree:
        """Grow a tree with scikit-learn, with a weight of two or more in each leaf."""
        least = min(0.5, 2 / examples.weights.sum())
        learner = DecisionTreeClassifier(min_weight_fraction_leaf=least, **settings)
        nodes = learner.fit(examples.values, examples.labels, examples.weights).tree_
        weights = np.zeros((nodes.node_count, examples.n_classes))
        weights[:, learner.classes_] = nodes.value[:, 0] * nodes.weighted_n_node_samples[:, None]
        return cls.copy_of(nodes, weights)

    @classmethod
    def copy_of(cls, nodes: Any, weights: Floats) -> Tree:
        """Copy one of scikit-learn's trees, with these class ``weights`` in its nodes."""
        children = np.column_stack([nodes.children_left, nodes.children_right])
        return cls(np.maximum(nodes.feature, 0), nodes.threshold.copy(), children, weights.copy())

    @property
    def labels(self) -> Ints:
        """The heaviest class of each node."""
        heaviest: Ints = self.weights.argmax(axis=1)
        return heaviest

    def leaves(self, values: Floats) -> Ints:
        """Return the leaf that each row reaches."""
        nodes, moving = np.zeros(len(values), np.intp), np.arange(len(values))
        # Counted, so that a damaged tree cannot loop for ever.
        for _ in range(len(self.columns)):
            moving = moving[self.children[nodes[moving], 0] != LEAF]
            if not len(moving):
                break
            at = nodes[moving]
            above = values[moving, self.columns[at]] > self.thresholds[at]
            nodes[moving] = self.children[at, above.astype(np.intp)]
        return nodes

    def classify(self, values: Floats) -> Ints:
        """Return the class of each row."""
        return self.labels[self.leaves(values)]

    def forks(self) -> Iterator[tuple[int, int, int]]:
        """Yield each inner node with its two children, from the bottom up."""
        for node in np.flatnonzero(self.children[:, 0] != LEAF)[::-1].tolist():
            yield node, int(self.children[node, 0]), int(self.children[node, 1])

    def errors(self, examples: Examples) -> Floats:
        """Return the weight of the ``examples`` that each node would get wrong as a leaf."""
        reached = examples.tally(self.leaves(examples.values), len(self.columns))
        for node, low, high in self.forks():
            reached[node] = reached[low] + reached[high]
        wrong: Floats = reached.sum(axis=1) - reached[np.arange(len(reached)), self.labels]
        return wrong

    def pruned(self, errors: Floats, margin: float) -> Tree:
        """Make a leaf of each node whose ``errors`` are within ``margin`` of those below it."""
        errors, children = errors.copy(), self.children.copy()
        for node, low, high in self.forks():
            if errors[node] <= errors[low] + errors[high] + margin:
                children[node] = LEAF
            else:
                errors[node] = errors[low] + errors[high]
        return replace(self, children=children)
