"""Frank and Witten's PART: each rule is the largest leaf of a partly grown C4.5 tree."""

from __future__ import annotations

from typing import NamedTuple

from votary.selection.paper.examples import Examples, Floats, information
from votary.selection.paper.j48 import PRUNING_MARGIN, best_cut, pessimistic_errors
from votary.selection.paper.rules import Rule, RuleList, covers

_DEEPEST = 100


class _Leaf(NamedTuple):
    rule: Rule
    totals: Floats


class Part(RuleList):
    """A decision list, learned by covering."""

    def _learn(self, examples: Examples) -> None:
        self.rules_ = []
        while len(examples):
            leaf = max(_explore(examples, []), key=lambda leaf: leaf.totals.sum())
            self.rules_.append((leaf.rule, int(leaf.totals.argmax())))
            examples = examples[~covers(leaf.rule, examples.values)]


def _explore(examples: Examples, path: Rule) -> list[_Leaf]:
    """Return the leaves found, purer side first, stopping at a subtree that survives pruning."""
    as_leaf = _Leaf(path, examples.totals)
    cut = best_cut(examples) if len(path) < _DEEPEST else None
    if cut is None:
        return [as_leaf]
    sides = [(examples[covers([(*cut, up)], examples.values)], up) for up in (False, True)]
    sides.sort(key=lambda side: float(information(side[0].totals)) / side[0].weights.sum())
    leaves = []
    for side, above in sides:
        found = _explore(side, [*path, (*cut, above)])
        leaves += found
        if len(found) > 1:
            return leaves
    split_errors = sum(pessimistic_errors(leaf.totals) for leaf in leaves)
    keeps_split = split_errors + PRUNING_MARGIN < pessimistic_errors(as_leaf.totals)
    return leaves if keeps_split else [as_leaf]
