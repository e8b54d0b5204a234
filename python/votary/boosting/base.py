"""What the boosted estimators and the forests share: inputs, prediction and saving."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from votary.arguments import thread_count
from votary.boosting.categories import Matrix, Outcomes
from votary.boosting.cells import Floats, as_label, distinct
from votary.boosting.columns import Columns
from votary.boosting.job import FitJob, Given, HeldOut, checked_weights, finite
from votary.boosting.settings import check_settings, trends_of
from votary.boosting.source import Source
from votary.boosting.sparse import SparseColumns
from votary.extras import needs_extra

with needs_extra("sklearn", "A tree estimator"):
    from scipy import sparse
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.exceptions import NotFittedError
    from sklearn.utils import column_or_1d
    from sklearn.utils.multiclass import check_classification_targets

if TYPE_CHECKING:
    from votary._core.boost import Trees

_Self = TypeVar("_Self", bound="TreeEstimator")

# The sum of the trees is the log of the prediction; or each class's log odds against the rest.
LOG, ONE_VS_REST = "log", "one_vs_rest"

_PIECE_ROWS = 2**16


@dataclass(frozen=True)
class Fitted:
    """All that a fit leaves, set in one step so that a failed fit changes nothing."""

    trees: Trees
    columns: Columns
    classes: NDArray[Any] | None
    is_flat: bool
    link: str | None = None
    """LOG or ONE_VS_REST, unless the sums of the trees are read in the usual way."""


class TreeEstimator(BaseEstimator):  # type: ignore[misc]
    """A sum of trees over a table."""

    categorical_features: Any
    max_bins: int
    n_jobs: int | None
    verbose: bool
    _fitted: Fitted
    _AUTOMATIC: tuple[str, ...] = ()

    def fit(self: _Self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> _Self:
        """Fit the trees.

        Parameters
        ----------
        X : array, data frame or sparse matrix, rows x columns
            NaN is a missing value. Columns of strings or of type ``category`` are categorical.
        y : array
            The targets or classes.
        sample_weight : array, optional
            Only the ratios matter. A row of weight zero has no effect.
        """
        return self._fit_to(Given(X, y, sample_weight))

    def contributions(self, X: Any) -> Matrix:
        """Return how much each column moves each row's prediction: its exact Shapley value.

        The result has a column for each of the fit's, and a last one for the mean over the
        training rows. A row adds up to the sum of the trees: the prediction, its log under a
        logarithmic loss, or a boosted classifier's ``decision_function``. With several outputs
        or scores, the shape is rows x outputs x (columns + 1).
        """
        fit, threads = self._fit, thread_count(self.n_jobs)
        players, shape = fit.columns.origins(), (len(fit.trees.baseline), fit.columns.count + 1)
        # Ctrl-C is heard between pieces.
        pieces = [
            fit.trees.contributions(np.ascontiguousarray(piece), players, threads)
            for table in self._encoded(X)
            for piece in np.array_split(table, -(-len(table) // _PIECE_ROWS))
        ]
        shares = (pieces[0] if len(pieces) == 1 else np.concatenate(pieces)).reshape(-1, *shape)
        return shares[:, 0] if fit.is_flat and shape[0] == 1 else shares

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to a file that :func:`votary.load` reads without running code."""
        from votary.boosting.storage import save

        save(self, path)

    @property
    def n_features_in_(self) -> int:
        """The number of columns in the fit."""
        return self._fit.columns.count

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the columns in the fit, if they were all strings."""
        names = self._fit.columns.names
        if names is None or not all(isinstance(name, str) for name in names):
            raise AttributeError("the columns of the fit had no names")
        return np.array(names, dtype=object)

    @property
    def feature_importances_(self) -> Matrix:
        """Each column's share of the gain of all splits."""
        shares = np.bincount(self._fit.columns.origins(), self._fit.trees.importances)
        return shares.astype(np.float64)

    @property
    def n_estimators_(self) -> int:
        """The number of boosting rounds kept, or of a forest's trees."""
        return self._fit.trees.n_rounds

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    @property
    def _fit(self) -> Fitted:
        try:
            return self._fitted
        except AttributeError:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet") from None

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Store the arguments of ``__init__`` unchanged, as scikit-learn requires."""
        for name, value in arguments.items():
            if name != "self":
                setattr(self, name, value)

    def _fit_to(self: _Self, given: Given, validation: Given | None = None) -> _Self:
        check_settings(vars(self), self._AUTOMATIC)
        source, targets, weights, is_flat = self._read(given)
        classes, targets = self._numbered(targets, None)
        outcomes = Outcomes(targets, 0 if classes is None else len(classes), weights)
        trends = trends_of(getattr(self, "monotonic_cst", None), source)
        columns, table = Columns.learn(source, self.categorical_features, outcomes, trends)
        held_out = None
        if validation is not None:
            source, later, counts, _ = self._read(validation)
            later = self._numbered(later, classes)[1]
            if later.shape[1] != targets.shape[1]:
                raise ValueError("y_val must have as many columns as y")
            rows = np.arange(len(targets), len(targets) + len(later), dtype=np.uintp)
            held_out = HeldOut(
                rows, np.ones(len(rows)) if counts is None else counts / counts.max()
            )
            weights = np.r_[np.ones(len(targets)) if weights is None else weights, 0.0 * rows]
            targets = np.vstack([targets, later])
            table = _stacked(table, columns.blocks(source, type(self).__name__))
        job = FitJob(
            SparseColumns.of(table) if sparse.issparse(table) else table,
            columns.unordered(),
            self.max_bins,
            targets,
            weights,
            thread_count(self.n_jobs),
            [trends.get(place, 0) for place in columns.origins()] if trends else [],
            held_out,
        )
        trees = self._grow(job, classes)
        self._fitted = Fitted(trees, columns, classes, is_flat, self._link(classes))
        return self

    def _read(self, given: Given) -> tuple[Source, NDArray[Any], Matrix | None, bool]:
        """Return the rows that have a weight, their targets and weights, and whether y is flat."""
        if given.y is None:
            name = f"y{given.suffix}"
            raise ValueError(f"fit requires {name} to be passed, but the target {name} is None")
        source, y = Source(given.X), self._checked_y(given.y)
        if len(y) != source.shape[0]:
            end = given.suffix
            raise ValueError(f"X{end} has {source.shape[0]} rows, but y{end} has {len(y)}")
        weights = checked_weights(given, len(y))
        counts = np.ones(len(y), bool) if weights is None else weights != 0
        targets = self._as_targets(y, given, counts)
        if weights is not None and not counts.all():
            source.keep_rows(counts)
            targets, weights = targets[counts], weights[counts]
        return source, targets, weights, y.ndim == 1

    def _checked_y(self, y: ArrayLike) -> NDArray[Any]:
        raise NotImplementedError

    def _as_targets(self, y: NDArray[Any], given: Given, counts: NDArray[np.bool_]) -> NDArray[Any]:
        """Return the targets of all rows, of which ``counts`` marks those with a weight."""
        return y

    def _numbered(
        self, y: NDArray[Any], classes: NDArray[Any] | None
    ) -> tuple[NDArray[Any] | None, Matrix]:
        """Return any classes, unless they are given, and the targets as rows x columns."""
        return None, y.reshape(len(y), -1)

    def _link(self, classes: NDArray[Any] | None) -> str | None:
        return None

    def _grow(self, job: FitJob, classes: NDArray[Any] | None) -> Trees:
        raise NotImplementedError

    @contextmanager
    def _watched(self, job: FitJob, title: str, total: int) -> Iterator[FitJob]:
        """Yield the job with a progress bar attached, if one is wanted."""
        if not self.verbose:
            yield job
            return
        from votary.progress import progress_bar

        with progress_bar(title) as progress:
            yield replace(job, report=lambda done: progress(done, total))

    def _scores(self, X: Any) -> Matrix:
        """Return the sums of the trees, rows x outputs."""
        fit, threads = self._fit, thread_count(self.n_jobs)
        scores = fit.trees.predict(X, threads) if fit.columns.are_numbers else None
        if scores is not None:
            return scores
        blocks: list[Any] = [fit.trees.predict(table, threads) for table in self._encoded(X)]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _encoded(self, X: Any) -> Iterable[Floats]:
        return self._fit.columns.blocks(Source(X), type(self).__name__)


class TreeRegressor(RegressorMixin, TreeEstimator):  # type: ignore[misc]
    """Trees that predict one number, or several, for each row."""

    def predict(self, X: Any) -> Matrix:
        """Return the predicted targets, shaped like the ``y`` of the fit."""
        return self._targets_of(self._scores(X))

    def _targets_of(self, scores: Matrix) -> Matrix:
        fit = self._fitted
        if fit.link == LOG:
            np.exp(scores, out=scores)
        return scores.ravel() if fit.is_flat else scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _checked_y(self, y: ArrayLike) -> Matrix:
        return finite(y, "target")


class TreeClassifier(ClassifierMixin, TreeEstimator):  # type: ignore[misc]
    """Trees that predict a class for each row."""

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes, in the order of the columns of ``predict_proba``."""
        classes = self._fit.classes
        assert classes is not None
        return classes

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the likeliest class of each row."""
        return self._classes_of(self._scores(X))

    def _classes_of(self, scores: Matrix) -> NDArray[Any]:
        places = scores.argmax(axis=1) if scores.shape[1] > 1 else scores.ravel() > 0.0
        return self.classes_.take(places)

    def _checked_y(self, y: ArrayLike) -> NDArray[Any]:
        labels: NDArray[Any] = column_or_1d(y, warn=True)
        if labels.dtype.kind == "f":
            finite(labels, "target")
        elif labels.dtype.kind == "O":
            values, places = distinct(labels)
            is_missing = np.array([as_label(value) is None for value in values], bool)
            if is_missing.any():
                raise ValueError(f"the class of row {is_missing[places].argmax()} is missing")
        return labels

    def _numbered(
        self, y: NDArray[Any], classes: NDArray[Any] | None
    ) -> tuple[NDArray[Any], Matrix]:
        values, places = distinct(y)
        if classes is None:
            classes = np.unique(values)
            if len(classes) < 2:
                raise ValueError(f"y holds only one class, {classes[0]}; a classifier needs two")
            if classes.dtype.kind not in "biuU":
                # Repeated, or scikit-learn would warn that every row has a class of its own.
                check_classification_targets(np.repeat(classes, 2))
        rank_of = {label: rank for rank, label in enumerate(classes.tolist())}
        if unknown := [label for label in values.tolist() if label not in rank_of]:
            raise ValueError(f"y_val holds the class {unknown[0]!r}, which y lacks")
        ranks = np.array([rank_of[label] for label in values.tolist()], np.float64)
        return classes, ranks.take(places)[:, None]


def _stacked(table: Any, blocks: Iterable[Floats]) -> Any:
    if sparse.issparse(table):
        return sparse.vstack([table, *map(sparse.csr_array, blocks)])
    return np.vstack([table, *blocks])
