"""One rule, and one class for all that it does not cover."""

from __future__ import annotations

import numpy as np

from votary.selection.paper.examples import Examples, Floats, information
from votary.selection.paper.rules import RuleList, covered_weights, grow_rule


class ConjunctiveRule(RuleList):
    """Grows by information gain over all the examples, and is cut back on a held-out third."""

    def _learn(self, examples: Examples) -> None:
        growing, pruning = examples.grow_and_prune(self._rng())
        totals = growing.totals

        def gain(kept: Floats, dropped: Floats) -> Floats:
            whole = totals.reshape(-1, *[1] * (kept.ndim - 1))
            before, after = (
                information(covered) + information(np.maximum(whole - covered, 0.0))
                for covered in (kept + dropped, kept)
            )
            return before - after

        rule = grow_rule(growing, gain)
        learned, held = covered_weights(rule, growing), covered_weights(rule, pruning)
        inside, outside = learned.argmax(axis=1), (learned[0] - learned).argmax(axis=1)
        lengths = np.arange(len(rule) + 1)
        length = int((held[lengths, inside] + (held[0] - held)[lengths, outside]).argmax())
        self.rules_ = [(rule[:length], int(inside[length])), ([], int(outside[length]))]
