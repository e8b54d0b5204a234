"""What every member of the paper's panel does before it learns or predicts."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from votary.selection.paper.examples import Examples, Floats, Ints

# scikit-learn's trees work in single precision, and sum a column to check it.
_LARGEST = 1e30


class Member(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier that takes missing values, and weights that count as repeats of a row.

    A subclass gives `_learn`, which sees finite values and two or more classes, and `_classify`.
    """

    def __init__(self, random_state: int | None = None) -> None:
        """Take the seed of any random choices."""
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Member:
        """Learn from the rows of positive weight. A missing value is its column's median."""
        values, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=False)
        check_classification_targets(y)
        weights = np.asarray(
            np.ones(len(values)) if sample_weight is None else sample_weight, float
        )
        if weights.shape != (len(values),) or not (weights.min() >= 0 < weights.sum() < np.inf):
            raise ValueError("give one finite weight per row, none negative and not all zero")
        kept = weights > 0
        self.classes_, labels = np.unique(np.asarray(y)[kept], return_inverse=True)
        ordered = np.sort(np.clip(values[kept], -_LARGEST, _LARGEST), axis=0)
        middles = np.count_nonzero(~np.isnan(ordered), axis=0) // 2
        self.medians_ = np.nan_to_num(ordered[middles, np.arange(len(middles))])
        if len(self.classes_) > 1:
            examples = Examples(self._filled(values[kept]), labels, weights[kept], labels.max() + 1)
            self._learn(examples)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of each row."""
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite=False, reset=False)
        several = len(self.classes_) > 1
        labels = self._classify(self._filled(values)) if several else np.zeros(len(values), np.intp)
        return np.take(self.classes_, labels)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.medians_, np.clip(values, -_LARGEST, _LARGEST))

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self.random_state)

    def _learn(self, examples: Examples) -> None:
        raise NotImplementedError

    def _classify(self, values: Floats) -> Ints:
        raise NotImplementedError
