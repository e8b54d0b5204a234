"""The paper's cross-validation inside each training part, beside the result on the test part."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from votary.evaluation.splits import Partition, Rows, stratified_folds
from votary.evaluation.trials import Fit, Trial, run_trial
from votary.scenario import Scenario
from votary.selection.costs import labels


@dataclass(frozen=True)
class Penalties:
    """Mean misclassification penalties: the median of the inner folds', and the test part's."""

    validation: float
    test: float


@dataclass(frozen=True)
class PartitionResult:
    """How the ensemble and each member did on one of the paper's partitions."""

    ensemble: Penalties
    members: dict[str, Penalties]

    @property
    def favourite(self) -> str:
        """The member that did best in cross-validation; the first by name in a tie."""
        return min(sorted(self.members), key=lambda name: self.members[name].validation)

    @property
    def winner(self) -> str:
        """The member that did best on the test part; the favourite if it is among them."""
        return min([self.favourite, *sorted(self.members)], key=lambda n: self.members[n].test)


def inner_folds(scenario: Scenario, train: Rows, rng: np.random.Generator) -> list[Partition]:
    """Divide the training rows into ten folds, stratified by their best algorithm."""
    if len(train) < 2:
        raise ValueError(f"{scenario.name} has too few instances for the paper's split")
    folds = stratified_folds(labels(scenario.take(train)), rng)
    return [Partition(train[fold.train], train[fold.test]) for fold in folds]


def validate(scenario: Scenario, folds: list[Partition], fit: Fit, outer: Trial) -> PartitionResult:
    """Cross-validate on ``folds``, and set the result beside the ``outer`` trial's."""
    inner = [run_trial(scenario, fold, fit, schedules=False) for fold in folds]

    def penalties(member: str | None) -> Penalties:
        test, *validation = (
            float((t.pick if member is None else t.members.get(member, t.pick)).penalty.mean())
            for t in (outer, *inner)
        )
        return Penalties(float(np.median(validation)), test)

    return PartitionResult(penalties(None), {name: penalties(name) for name in outer.members})
