"""The settings that boosting chooses for itself, and its search for the number of rounds."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from votary._core.boost import Trees
from votary.boosting.extremes import has_wild_targets
from votary.boosting.job import FitJob, HeldOut
from votary.boosting.weights import typical

# Fewer rows cannot spare any to judge the number of rounds by.
LEAST_ROWS_TO_TUNE = 40
_FEW_ROWS, _MANY_ROWS = 200, 50_000
_FEW_COLUMNS = 6
# Below this share of the mean weight for a typical row, a few rows dominate.
_LEAST_USUAL_WEIGHT = 0.8

# A trial that still gains after this many rounds is slow to learn, or is learning by heart.
_LONG = 800
# If early stopping held out a greater share of the rows, a last fit takes them back in.
_SPARE_SHARE = 0.05


@dataclass(frozen=True)
class Plan:
    """The values of those settings of an estimator that may be left open, and of some it hides."""

    n_estimators: int = 100
    learning_rate: float = 0.1
    max_depth: int | None = 6
    min_samples_leaf: int = 20
    l2_regularization: float = 0.0
    subsample: float = 1.0
    max_features: float = 1.0
    max_cuts: int = 255
    # These are the fields of the same names in Rust's `Boosting`.
    tree_column_share: float = 1.0
    tree_bins: int = 255
    symmetric_share: float = 0.0
    smoothing: tuple[float, float] = (0.0, 0.0)

    def given(self, settings: dict[str, Any]) -> Plan:
        """Return the plan with the user's settings, and without what would undo them."""
        plan = self
        if "max_features" in settings:
            plan = replace(plan, tree_column_share=1.0, symmetric_share=0.0)
        if "max_cuts" in settings:
            plan = replace(plan, tree_bins=255, symmetric_share=0.0)
        return replace(plan, **settings)


Fit = Callable[[Plan, HeldOut | None], tuple[Trees, float | None]]


def customary(n_rows: int) -> Plan:
    """Return the settings of plain boosting, with leaves that a small table can fill."""
    return Plan(min_samples_leaf=1 if n_rows < LEAST_ROWS_TO_TUNE else min(20, n_rows // 20))


def tuned(job: FitJob, n_classes: int, tail: float, is_shared: bool) -> list[Plan]:
    """Return the usual plan of a fit that finds its number of rounds, and a sharper rival.

    ``tail`` is the share of the targets on the rarer side of the prediction; a leaf needs a few.
    """
    n_rows, is_small = job.n_fitted, job.n_fitted < _MANY_ROWS
    weights = np.ones(1) if job.weights is None else np.abs(job.weights[:n_rows])
    usual_weight = typical(weights) / weights.mean()
    sharp = Plan(
        n_estimators=2000,
        min_samples_leaf=min(round(2.5 / tail), n_rows // 20),
        # A row's hessian is shared among the classes.
        l2_regularization=usual_weight * 6 / max(2, n_classes),
        subsample=0.7 if is_small else 1.0,
    )
    # Smoothing would spread one wild or heavy row's leaf over its whole tree.
    if is_shared or usual_weight < _LEAST_USUAL_WEIGHT or has_wild_targets(job):
        rate, cuts = 0.05 if is_small else 0.1, max(4, n_rows // 2000)
        return [replace(sharp, learning_rate=rate, max_features=0.5, max_cuts=cuts), sharp]
    # Among few columns, a path cuts the same ones again and again to trace a boundary. That takes
    # more levels, and each tree's cuts must stray further for the sum to be smooth.
    is_narrow = job.table.shape[1] <= _FEW_COLUMNS
    smooth = replace(
        sharp,
        max_depth=8 if is_narrow else 6,
        learning_rate=0.1 if is_small else 0.15,
        min_samples_leaf=min(round(2 / tail), n_rows // 20),
        l2_regularization=sharp.l2_regularization / 6,
        subsample=0.85 if is_small else 1.0,
        tree_column_share=min(1, max(0.5, 16 / job.table.shape[1])),
        tree_bins=(12 if is_narrow else 20) if is_small else 64,
        symmetric_share=0.9,
        smoothing=(40, 6),
    )
    return [smooth, sharp]


def run_trials(
    fit: Fit, plans: list[Plan], sets: list[HeldOut], n_rows: int
) -> tuple[Plan, list[Trees]]:
    """Return the plan that suits the held-out sets, and its trees for each set.

    A rival is tried where that is cheap or the first plan is slow to learn. It must do better on
    every set, since few rows would often favour it by chance.
    """
    best, trials = plans[0], [fit(plans[0], rows) for rows in sets]
    if len(plans) > 1 and (n_rows < _FEW_ROWS or _are_long([trees for trees, _ in trials])):
        wins = []
        for rows, (_, to_beat) in zip(sets, trials, strict=True):
            trees, loss = fit(plans[1], rows)
            if loss is None or to_beat is None or loss >= to_beat:
                break
            wins.append(trees)
        else:
            return plans[1], wins
    return best, [trees for trees, _ in trials]


def search(
    job: FitJob,
    plans: list[Plan],
    fit: Fit,
    sets: list[HeldOut],
    hold_out: Callable[[NDArray[np.intp]], list[HeldOut]],
) -> Trees:
    """Return the trees of the best plan and number of rounds. ``hold_out`` makes sets of groups."""
    (best, trials), least_rounds = run_trials(fit, plans, sets, job.n_fitted), 0
    # A rival that has won may have done so by learning copies faster.
    if (best is not plans[0] or _are_long(trials)) and isinstance(job.table, np.ndarray):
        from votary.boosting.copies import groups_of_copies

        if (groups := groups_of_copies(job.table)) is not None and (apart := hold_out(groups)):
            sets, (best, trials) = apart, run_trials(fit, plans, apart, job.n_fitted)
            # New rows may be copies too, so go at least as far as plain boosting does.
            least_rounds = Plan.n_estimators
    held_share = len(sets[0].rows) / job.n_fitted
    if held_share <= _SPARE_SHARE and len(sets) == 1 and trials[0].n_rounds >= least_rounds:
        return trials[0]
    # More rows support somewhat more rounds.
    wanted = math.ceil(np.mean([trees.n_rounds for trees in trials]) * (1 + held_share / 2))
    n_rounds = min(max(wanted, least_rounds), best.n_estimators)
    return fit(replace(best, n_estimators=n_rounds), None)[0]


def _are_long(trials: list[Trees]) -> bool:
    return max(trees.n_rounds for trees in trials) >= _LONG
