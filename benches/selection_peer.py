"""ASF's selectors with their default settings, for the selection benchmarks."""

import numpy as np

PEERS = ("forest", "pairwise")


class Peer:
    """Its tables are made beforehand, so that `fit` and `select` time ASF alone."""

    def __init__(self, name, scenario, seed=0):
        import pandas as pd
        from asf.selectors import PairwiseClassifier, PerformanceModel

        np.random.seed(seed)  # noqa: NPY002 - ASF's forests draw from NumPy's global generator
        self.selector = (
            PerformanceModel(use_multi_target=True, budget=scenario.cutoff)
            if name == "forest"
            else PairwiseClassifier(budget=scenario.cutoff)
        )
        self.medians = pd.DataFrame(scenario.features, columns=scenario.feature_names).median()
        self.attributes = self.table(scenario)
        self.scores = pd.DataFrame(scenario.scores, columns=scenario.algorithms)

    def table(self, scenario):
        import pandas as pd

        table = pd.DataFrame(scenario.features, columns=scenario.feature_names)
        return table.fillna(self.medians).fillna(0.0).clip(-1e30, 1e30)

    def fit(self):
        self.selector.fit(self.attributes, self.scores)
        return self

    def select(self, table):
        return [schedule[0][0] for schedule in self.selector.predict(table).values()]
