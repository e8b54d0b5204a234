"""The Bayesian network in which the class is every attribute's one parent."""

from __future__ import annotations

import numpy as np

from votary.selection.paper.discretising import find_edges, to_bins
from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member

_PRIOR_COUNT = 0.5


class BayesNet(Member):
    """Naive Bayes on discretised attributes, which is what WEKA's default search builds."""

    def _learn(self, examples: Examples) -> None:
        self.edges_ = find_edges(examples)
        totals, most_bins = examples.totals, self.edges_.shape[1] + 1
        counts = [
            examples.tally(bins, most_bins) for bins in to_bins(examples.values, self.edges_).T
        ]
        n_bins = np.isfinite(self.edges_).sum(axis=1)[:, None, None] + 1
        self.log_priors_ = np.log(totals + _PRIOR_COUNT)
        self.log_chances_ = np.log(
            (np.array(counts) + _PRIOR_COUNT) / (totals + _PRIOR_COUNT * n_bins)
        )

    def _classify(self, values: Floats) -> Ints:
        columns = zip(self.log_chances_, to_bins(values, self.edges_).T, strict=True)
        labels: Ints = sum((table[bins] for table, bins in columns), self.log_priors_).argmax(
            axis=1
        )
        return labels
