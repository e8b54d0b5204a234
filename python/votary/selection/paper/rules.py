"""Rules: conjunctions of threshold tests, alone or in a list."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member

Condition = tuple[int, float, bool]
"""An attribute, a threshold, and whether the value must be above it or else at or below it."""

Rule = list[Condition]


class RuleList(Member):
    """A member that gives the class of the first of its ``rules_`` to cover a row."""

    rules_: list[tuple[Rule, int]]

    def _classify(self, values: Floats) -> Ints:
        labels = np.zeros(len(values), np.intp)
        for rule, label in reversed(self.rules_):
            labels[covers(rule, values)] = label
        return labels


def covers(rule: Sequence[Condition], values: Floats) -> NDArray[np.bool_]:
    """Return which rows meet every condition."""
    met = np.ones(len(values), np.bool_)
    for column, threshold, above in rule:
        met &= (values[:, column] > threshold) == above
    return met


def grow_rule(examples: Examples, gain: Callable[[Floats, Floats], Floats]) -> Rule:
    """Add the condition of most ``gain`` while there is any.

    ``gain`` takes the class weights that a condition keeps and those that it drops.
    """
    rule: Rule = []
    while np.count_nonzero(totals := examples.totals) > 1:
        cuts = examples.best_cuts(lambda low, high: np.maximum(gain(low, high), gain(high, low)), 2)
        column = int(cuts.merits.argmax())
        if cuts.merits[column] <= 1e-9:
            break
        below = cuts.below[column]
        above = np.maximum(totals - below, 0.0)
        keeps_above = bool(gain(above, below) > gain(below, above))
        rule.append((column, float(cuts.thresholds[column]), keeps_above))
        examples = examples[covers(rule[-1:], examples.values)]
    return rule


def covered_weights(rule: Rule, examples: Examples) -> Floats:
    """Return the class weights under each start of the rule, from no condition to all of them."""
    met, lengths = np.ones(len(examples), np.bool_), np.zeros(len(examples), np.intp)
    for condition in rule:
        met &= covers([condition], examples.values)
        lengths += met
    return examples.tally(lengths, len(rule) + 1)[::-1].cumsum(axis=0)[::-1]
