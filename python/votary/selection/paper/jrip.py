"""Cohen's RIPPER: rules for each class in turn, from the rarest up."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from votary.selection.paper.examples import Examples, Floats
from votary.selection.paper.rules import Rule, RuleList, covered_weights, covers, grow_rule


class JRip(RuleList):
    """RIPPER's first stage: it stops at a rule that is wrong half the time, and revises none."""

    def _learn(self, examples: Examples) -> None:
        rng, self.rules_ = self._rng(), []
        *rarer, commonest = np.argsort(examples.totals, kind="stable").tolist()
        for label in rarer:
            while examples.totals[label] > 0:
                binary = replace(examples, labels=(examples.labels == label) * 1, n_classes=2)
                if not (rule := _pruned_rule(*binary.grow_and_prune(rng))):
                    break
                self.rules_.append((rule, label))
                examples = examples[~covers(rule, examples.values)]
        self.rules_.append(([], int(examples.totals.argmax()) if len(examples) else commonest))


def _pruned_rule(growing: Examples, pruning: Examples) -> Rule:
    """Return a rule for class 1, or an empty one if there is none worth having."""
    rule = grow_rule(growing, _foil_gain)
    if not rule:
        return []
    wrong, right = covered_weights(rule, pruning)[1:].T
    last = int(((right + 1) / (right + wrong + 2)).argmax())
    return rule[: last + 1] if right[last] > wrong[last] else []


def _foil_gain(kept: Floats, dropped: Floats) -> Floats:
    def log_precision(weights: Floats) -> Floats:
        logs: Floats = np.log2((weights[1] + 1) / (weights[0] + weights[1] + 1))
        return logs

    gain: Floats = kept[1] * (log_precision(kept) - log_precision(kept + dropped))
    return gain
