"""Webb's grafting: let nearby examples relabel a part of a leaf that holds none of its class."""

from __future__ import annotations

import numpy as np
from scipy.special import betainc

from votary.selection.paper import j48
from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member
from votary.selection.paper.rules import Condition, covers
from votary.selection.paper.tree import LEAF

_SIGNIFICANCE = 0.05


class J48Graft(Member):
    """C4.5 with at most one graft on each leaf."""

    def _learn(self, examples: Examples) -> None:
        self.tree_ = tree = j48.grow(examples)
        self.grafts_: list[tuple[int, Condition, int]] = []
        pending: list[tuple[int, list[Condition]]] = [(0, [])]
        while pending:
            node, path = pending.pop()
            if tree.children[node, 0] != LEAF:
                test = int(tree.columns[node]), float(tree.thresholds[node])
                for above, child in enumerate(tree.children[node].tolist()):
                    pending.append((child, [*path, (*test, bool(above))]))
            elif graft := _best_graft(examples, path, tree.weights[node]):
                self.grafts_.append((node, *graft))

    def _classify(self, values: Floats) -> Ints:
        leaves = self.tree_.leaves(values)
        labels = self.tree_.labels[leaves]
        for leaf, condition, label in self.grafts_:
            labels[(leaves == leaf) & covers([condition], values)] = label
        return labels


def _best_graft(
    examples: Examples, path: list[Condition], leaf: Floats
) -> tuple[Condition, int] | None:
    """Judge by the examples that fail at most one test on the way to the leaf."""
    failed = sum((~covers([test], examples.values) for test in path), np.zeros(len(examples)))
    near, own = examples[failed <= 1], examples[(failed == 0) & (examples.labels == leaf.argmax())]
    accuracy = (leaf.max() + 1) / (leaf.sum() + 2)
    by_class = np.eye(examples.n_classes)[near.labels] * near.weights[:, None]
    best, graft = accuracy, None
    for above, edges in ((False, own.values.min(axis=0)), (True, own.values.max(axis=0))):
        outside = near.values > edges if above else near.values < edges
        weights = outside.T @ by_class
        # Beyond a test on the path lies another leaf.
        weights[[column for column, _, side in path if side != above]] = 0
        right, whole = weights.max(axis=1), weights.sum(axis=1)
        by_chance = betainc(np.maximum(right, 1e-9), whole - right + 1, accuracy)
        wanted = (by_chance < _SIGNIFICANCE) & (weights.argmax(axis=1) != leaf.argmax())
        support = np.where(wanted, (right + 1) / (whole + 2), 0.0)
        if support[column := int(support.argmax())] > best:
            beyond = near.values[outside[:, column], column]
            edge = np.nextafter(beyond.min(), -np.inf) if above else beyond.max()
            best = support[column]
            graft = (column, float(edge), above), int(weights[column].argmax())
    return graft
