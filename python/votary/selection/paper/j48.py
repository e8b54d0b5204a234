"""Quinlan's C4.5: cuts chosen by gain ratio, and pruning by a pessimistic estimate of error."""

from __future__ import annotations

import math
from statistics import NormalDist

import numpy as np

from votary.selection.paper.examples import Examples, Floats, Ints, information, purity
from votary.selection.paper.member import Member
from votary.selection.paper.tree import LEAF, Tree

PRUNING_MARGIN = 0.1
_CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - _CONFIDENCE)


class J48(Member):
    """C4.5, without subtree raising."""

    def _learn(self, examples: Examples) -> None:
        self.tree_ = grow(examples)

    def _classify(self, values: Floats) -> Ints:
        return self.tree_.classify(values)


def grow(examples: Examples, least: float = 2.0) -> Tree:
    """Return the pruned tree, with a weight of ``least`` or more in each leaf."""
    parts, tests, children, weights = [np.arange(len(examples))], [], [], []
    for rows in parts:
        here = examples[rows]
        cut = best_cut(here, least)
        weights.append(here.totals)
        tests.append(cut or (0, 0.0))
        children.append((LEAF, LEAF) if cut is None else (len(parts), len(parts) + 1))
        if cut is not None:
            above = here.values[:, cut[0]] > cut[1]
            parts += [rows[~above], rows[above]]
    columns, thresholds = zip(*tests, strict=True)
    tree = Tree(np.array(columns), np.array(thresholds), np.array(children), np.array(weights))
    return tree.pruned(np.array([pessimistic_errors(node) for node in weights]), PRUNING_MARGIN)


def best_cut(examples: Examples, least: float = 2.0) -> tuple[int, float] | None:
    """Return the cut of best gain ratio, among those of average gain or more."""
    totals = examples.totals
    whole = totals.sum()
    if np.count_nonzero(totals) < 2 or whole < 2 * least:
        return None
    cuts = examples.best_cuts(purity, max(least, min(0.1 * whole / examples.n_classes, 25.0)))
    # Choosing among many thresholds is charged for, as in C4.5 release 8.
    gains = information(totals) + cuts.merits - np.log2(np.maximum(cuts.choices, 1))
    useful = np.flatnonzero(gains > 1e-9 * whole)
    if not len(useful):
        return None
    useful = useful[gains[useful] >= gains[useful].mean() - 1e-3 * whole]
    sizes = cuts.below[useful].sum(axis=1)
    column = int(useful[(gains[useful] / information(np.stack([sizes, whole - sizes]))).argmax()])
    return column, float(cuts.thresholds[column])


def pessimistic_errors(totals: Floats) -> float:
    """Return the upper confidence limit of the weight that a leaf gets wrong."""
    whole = float(totals.sum())
    return _upper_limit(whole, whole - float(totals.max()))


def _upper_limit(whole: float, wrong: float) -> float:
    if wrong < 1:
        if_none = whole * (1 - math.pow(_CONFIDENCE, 1 / whole))
        return if_none + wrong * (_upper_limit(whole, 1.0) - if_none)
    rate = (wrong + 0.5) / whole
    if rate >= 1:
        return whole
    spread = _Z * math.sqrt(rate * (1 - rate) / whole + (_Z / (2 * whole)) ** 2)
    return whole * (rate + _Z**2 / (2 * whole) + spread) / (1 + _Z**2 / whole)
