"""Gradient-boosted trees as scikit-learn estimators."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from votary._core.boost import Trees, fit_boosting
from votary.arguments import thread_count
from votary.boosting import objectives, plan
from votary.boosting.base import LOG, ONE_VS_REST, TreeClassifier, TreeEstimator, TreeRegressor
from votary.boosting.bridge import Bridge
from votary.boosting.categories import Matrix
from votary.boosting.extremes import offsets, with_outliers_drawn_in
from votary.boosting.held_out import held_out_sets
from votary.boosting.job import FitJob, Given, HeldOut
from votary.boosting.loss import Loss
from votary.boosting.objectives import REGRESSION, Objective, unknown_loss
from votary.boosting.plan import Plan
from votary.boosting.settings import seed_of
from votary.boosting.source import Source

# A Newton step on log odds is unbounded where the model is sure and wrong.
_MOST_LOG_ODDS = 20.0

_Self = TypeVar("_Self", bound="_Boosted")


class _Boosted(TreeEstimator):
    n_estimators: int | None
    max_depth: int | Literal["auto"] | None
    max_leaf_nodes: int | None
    early_stopping: bool
    validation_fraction: float | None
    n_iter_no_change: int
    shared_trees: bool
    random_state: Any
    # A classifier inside a selector that 0.1.0 saved lacks it.
    monotonic_cst: Any = None
    _AUTOMATIC = ("max_depth",)

    def _objective(self, n_outputs: int) -> Objective | Bridge:
        """Return the loss for this many targets or classes."""
        raise NotImplementedError

    def _fit_beside(self: _Self, given: Given, validation: Given) -> _Self:
        if validation.X is not None:
            return self._fit_to(given, validation)
        if any(it is not None for it in (validation.y, validation.weights, validation.censored)):
            raise ValueError("the validation rows need X_val")
        return self._fit_to(given)

    def _grow(self, job: FitJob, classes: NDArray[Any] | None) -> Trees:
        seed = seed_of(self.random_state)
        is_tuning = self.n_estimators is None and job.n_fitted >= plan.LEAST_ROWS_TO_TUNE
        plans = self._plans(job, 0 if classes is None else len(classes), is_tuning)
        fit = partial(self._boost, job, classes, seed)
        if job.validation:
            return plan.run_trials(fit, plans, [job.validation], job.n_fitted)[1][0]
        hold_out = partial(held_out_sets, job, self.validation_fraction, classes is not None, seed)
        sets = hold_out() if is_tuning or self.early_stopping else []
        if not sets:
            return fit(replace(plans[0], n_estimators=self.n_estimators or Plan.n_estimators))[0]
        if not is_tuning:
            return fit(plans[0], sets[0])[0]
        return plan.search(job, plans, fit, sets, hold_out)

    def _plans(self, job: FitJob, n_classes: int, is_tuning: bool) -> list[Plan]:
        """Return the plans to try, in which the settings that the user gave hold."""
        offered = [plan.customary(job.n_fitted)]
        if is_tuning:
            loss, level = self._objective(n_classes), 0.5
            if isinstance(loss, Objective) and loss.name == "quantile":
                level = loss.parameter
            offered = plan.tuned(job, n_classes, min(level, 1 - level), bool(self.shared_trees))
        # No limit on the depth is a choice too, so there "auto" stands for none made.
        settings = {name: getattr(self, name, None) for name in vars(offered[0])}
        given = {n: x for n, x in settings.items() if x != ("auto" if n == "max_depth" else None)}
        return list(dict.fromkeys(it.given(given) for it in offered))

    def _boost(
        self,
        job: FitJob,
        classes: NDArray[Any] | None,
        seed: int,
        chosen: Plan,
        held_out: HeldOut | None = None,
    ) -> tuple[Trees, float | None]:
        """Return the trees of one plan, and their loss on any held-out rows."""
        loss = self._objective(job.targets.shape[1] if classes is None else len(classes))
        if classes is not None and len(classes) > 2:
            if job.trends:
                raise ValueError(f"monotonic_cst serves two classes, but y holds {len(classes)}")
            if isinstance(loss, Bridge):
                job = replace(job, targets=(job.targets == np.arange(len(classes))) * 1.0)
        if held_out and isinstance(loss, Objective) and loss.is_robust:
            job = with_outliers_drawn_in(job, held_out.rows)
        title = "Boosting" if held_out is None else "Boosting until no gain"
        with self._watched(job, title, chosen.n_estimators) as watched:
            return fit_boosting(
                watched,
                loss if isinstance(loss, Bridge) else (loss.name, loss.parameter),
                n_rounds=chosen.n_estimators,
                learning_rate=chosen.learning_rate,
                max_depth=chosen.max_depth,
                max_leaves=self.max_leaf_nodes,
                min_leaf_rows=chosen.min_samples_leaf,
                l2=chosen.l2_regularization,
                max_step=math.inf if classes is None else _MOST_LOG_ODDS,
                row_share=chosen.subsample,
                column_share=chosen.max_features,
                max_cuts=chosen.max_cuts,
                tree_column_share=chosen.tree_column_share,
                tree_bins=chosen.tree_bins,
                symmetric_share=chosen.symmetric_share,
                smoothing=chosen.smoothing,
                shared_trees=bool(self.shared_trees),
                trends=job.trends,
                keep_covers=True,
                held_out=held_out,
                patience=self.n_iter_no_change,
                seed=seed,
            )

    def _staged_scores(self, X: Any) -> Iterator[Matrix]:
        fit, threads, source = self._fit, thread_count(self.n_jobs), Source(X)
        blocks = partial(fit.columns.blocks, source, type(self).__name__)
        whole = None if source.is_sparse else blocks()
        total = np.zeros((source.shape[0], len(fit.trees.baseline)))
        for stage in range(fit.trees.n_rounds):
            trees = fit.trees.round(stage)
            added: list[Any] = [trees.predict(table, threads) for table in whole or blocks()]
            total += np.concatenate(added)
            yield fit.trees.baseline + total


class BoostedRegressor(TreeRegressor, _Boosted):
    """Gradient-boosted trees that predict one number, or several, for each row.

    With ``n_estimators=None`` the fit finds the number of rounds on held-out rows, and chooses
    the other settings that are left out to suit the table. Give ``n_estimators``, and they take
    their customary values, shown in brackets below.

    Parameters
    ----------
    loss : str or Loss
        What to minimise: "squared_error", "absolute_error", "huber", "quantile", "poisson",
        "gamma", "tweedie", "censored", or your own. See docs/losses.md.
    quantile : float, optional
        For ``"quantile"``, the quantile to predict (0.5). For ``"huber"``, the quantile of the
        absolute residuals beyond which the loss is linear (0.7).
    power : float, optional
        For ``"tweedie"``, the power of the mean that the variance grows as (1.5).
    sigma : float, optional
        For ``"censored"``, the spread of a time's log around its prediction (estimated).
    n_estimators : int, optional
        The number of rounds.
    learning_rate : float, optional
        The share of each leaf's optimum that is taken (0.1).
    max_depth : int, None or "auto"
        The most splits from the root to a leaf (6). None sets no limit.
    max_leaf_nodes : int, optional
        The most leaves in a tree. The splits that gain most then come first.
    min_samples_leaf : int, optional
        The fewest rows in a leaf (20, and fewer for a table of under 400 rows).
    l2_regularization : float, optional
        The penalty on squared leaf values, in rows of mean weight (0).
    subsample : float, optional
        The share of the rows that each round draws (1).
    max_features : float, optional
        The share of the columns that each node tries (1).
    max_cuts : int, optional
        About how many cuts a node tries in each numeric column (all).
    max_bins : int
        The most bins for a numeric column, up to 255.
    categorical_features : list, optional
        Names or places of numeric columns to treat as categorical.
    monotonic_cst : list or dict, optional
        For each column, or by name: 1 if predictions may only rise with it, -1 if they may only
        fall, and 0 if they are free.
    early_stopping : bool
        Whether a given ``n_estimators`` is only the most: keep the rounds up to the one that
        is best on held-out rows.
    validation_fraction : float, optional
        The share of the rows to hold out (a fifth, up to 20,000 rows).
    n_iter_no_change : int
        Stop after this many rounds without a gain on the held-out rows.
    shared_trees : bool
        With several outputs, grow one tree a round for all of them, not one for each.
    n_jobs : int, optional
        The number of threads; by default one per core. It never changes the result.
    random_state : int or numpy.random.RandomState, optional
        The seed. Without one, NumPy's global generator draws it, as in scikit-learn.
    verbose : bool
        Whether to draw a progress bar on a terminal.
    """

    loss: str | Loss
    quantile: float | None
    power: float | None = None
    sigma: float | None = None

    def __init__(
        self,
        loss: str | Loss = "squared_error",
        *,
        quantile: float | None = None,
        power: float | None = None,
        sigma: float | None = None,
        n_estimators: int | None = None,
        learning_rate: float | None = None,
        max_depth: int | Literal["auto"] | None = "auto",
        max_leaf_nodes: int | None = None,
        min_samples_leaf: int | None = None,
        l2_regularization: float | None = None,
        subsample: float | None = None,
        max_features: float | None = None,
        max_cuts: int | None = None,
        max_bins: int = 255,
        categorical_features: Any = None,
        monotonic_cst: Any = None,
        early_stopping: bool = False,
        validation_fraction: float | None = None,
        n_iter_no_change: int = 50,
        shared_trees: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        censored: ArrayLike | None = None,
        X_val: Any = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
        censored_val: ArrayLike | None = None,
    ) -> BoostedRegressor:
        """Fit the trees.

        Parameters
        ----------
        X : array, data frame or sparse matrix, rows x columns
            NaN is a missing value. Columns of strings or of type ``category`` are categorical.
        y : array
            One target for each row, or several.
        sample_weight : array, optional
            Only the ratios matter. A row of weight zero has no effect.
        censored : array of bool, optional
            For the censored loss: True where ``y`` is only the time at which a run was stopped.
        X_val, y_val, sample_weight_val, censored_val : optional
            Rows to stop early by, in place of held-out ones. No tree is fitted to them, and
            ``n_estimators`` is then only the most.
        """
        validation = Given(X_val, y_val, sample_weight_val, censored_val, "_val")
        return self._fit_beside(Given(X, y, sample_weight, censored), validation)

    def staged_predict(self, X: Any) -> Iterator[Matrix]:
        """Yield the predicted targets after each round."""
        return map(self._targets_of, self._staged_scores(X))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self._link(None) == LOG
        return tags

    def _grow(self, job: FitJob, classes: NDArray[Any] | None) -> Trees:
        if isinstance(self.loss, Loss) or self._link(None) or not (shift := offsets(job)).any():
            return super()._grow(job, None)
        centred = replace(job, targets=job.targets - shift)
        return super()._grow(centred, None).shifted(shift.tolist())

    def _as_targets(self, y: Matrix, given: Given, counts: NDArray[np.bool_]) -> Matrix:
        return objectives.targets_for(self.loss, y, given, counts)

    def _link(self, classes: NDArray[Any] | None) -> str | None:
        objective = REGRESSION.get(self.loss) if isinstance(self.loss, str) else None
        return LOG if objective and objective.is_logarithmic else None

    def _objective(self, n_outputs: int) -> Objective | Bridge:
        if isinstance(self.loss, Loss):
            return Bridge(self.loss, n_outputs)
        if not isinstance(self.loss, str) or self.loss not in REGRESSION:
            raise unknown_loss(self.loss, list(REGRESSION))
        objective = REGRESSION[self.loss]
        given = objective.setting and getattr(self, objective.setting)
        return replace(objective, parameter=given) if given else objective


class BoostedClassifier(TreeClassifier, _Boosted):
    """Gradient-boosted trees that predict a class, and the probability of each class.

    Parameters
    ----------
    loss : "log_loss" or Loss
        What to minimise. A :class:`Loss` sets each of several classes against the rest.

    The other parameters are those of :class:`BoostedRegressor`.
    """

    loss: str | Loss

    def __init__(
        self,
        loss: str | Loss = "log_loss",
        *,
        n_estimators: int | None = None,
        learning_rate: float | None = None,
        max_depth: int | Literal["auto"] | None = "auto",
        max_leaf_nodes: int | None = None,
        min_samples_leaf: int | None = None,
        l2_regularization: float | None = None,
        subsample: float | None = None,
        max_features: float | None = None,
        max_cuts: int | None = None,
        max_bins: int = 255,
        categorical_features: Any = None,
        monotonic_cst: Any = None,
        early_stopping: bool = False,
        validation_fraction: float | None = None,
        n_iter_no_change: int = 50,
        shared_trees: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        X_val: Any = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
    ) -> BoostedClassifier:
        """Fit the trees to the classes ``y``. See :meth:`BoostedRegressor.fit`."""
        validation = Given(X_val, y_val, sample_weight_val, suffix="_val")
        return self._fit_beside(Given(X, y, sample_weight), validation)

    def decision_function(self, X: Any) -> Matrix:
        """Return the log odds of the second of two classes, or a score for each of more."""
        return _flat_if_single(self._scores(X))

    def predict_proba(self, X: Any) -> Matrix:
        """Return the probability of each class, rows x classes."""
        return self._probabilities_of(self._scores(X))

    def staged_decision_function(self, X: Any) -> Iterator[Matrix]:
        """Yield :meth:`decision_function` after each round."""
        return map(_flat_if_single, self._staged_scores(X))

    def staged_predict(self, X: Any) -> Iterator[NDArray[Any]]:
        """Yield the likeliest classes after each round."""
        return map(self._classes_of, self._staged_scores(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Matrix]:
        """Yield the probabilities after each round."""
        return map(self._probabilities_of, self._staged_scores(X))

    def _probabilities_of(self, scores: Matrix) -> Matrix:
        if self._fitted.link == ONE_VS_REST:
            # The log of each class's own probability; those are then scaled to a sum of one.
            scores = -np.logaddexp(0, -scores)
        return Trees.probabilities(scores, thread_count(self.n_jobs))

    def _link(self, classes: NDArray[Any] | None) -> str | None:
        has_several = classes is not None and len(classes) > 2
        return ONE_VS_REST if has_several and isinstance(self.loss, Loss) else None

    def _objective(self, n_outputs: int) -> Objective | Bridge:
        if isinstance(self.loss, Loss):
            return Bridge(self.loss, n_outputs if n_outputs > 2 else 1, on_log_odds=True)
        if self.loss != "log_loss":
            raise unknown_loss(self.loss, ["log_loss"])
        return Objective("log_loss" if n_outputs == 2 else "softmax", n_outputs)


def _flat_if_single(scores: Matrix) -> Matrix:
    return scores.ravel() if scores.shape[1] == 1 else scores
