"""A fitted tree estimator in the model file. See docs/file-formats.md.

A column's entry in ``kinds`` is "numbers", "categories", "durations", "times of day", or "dates"
followed by "without a time zone", "in UTC" or "in a time zone". The trees see times as seconds. A
label's code is its place in ``categories``, and ``orders`` lists levels from low to high. The
columns of mean targets follow the table's own, in the order of ``categories``.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from votary import model_file
from votary._core.boost import Trees
from votary.boosting.base import LOG, ONE_VS_REST, Fitted, TreeClassifier, TreeEstimator
from votary.boosting.boosted import BoostedClassifier, BoostedRegressor
from votary.boosting.categories import Categories
from votary.boosting.cells import as_label
from votary.boosting.columns import Columns
from votary.boosting.forests import ForestClassifier, ForestRegressor
from votary.boosting.loss import Loss

VERSION = 2

_ESTIMATORS: dict[str, type[TreeEstimator]] = {
    kind.__name__: kind
    for kind in (BoostedClassifier, BoostedRegressor, ForestClassifier, ForestRegressor)
}

# They suit the machine that fitted the model, not the one that loads it.
_NOT_STORED = ("n_jobs", "verbose")


def save(estimator: TreeEstimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator."""
    fit = estimator._fit
    name, kind = next(item for item in _ESTIMATORS.items() if isinstance(estimator, item[1]))
    settings = [setting for setting in kind().get_params() if setting not in _NOT_STORED]
    categories = fit.columns.categories
    metadata = {
        "version": VERSION,
        "estimator": name,
        "settings": {setting: _plain(getattr(estimator, setting)) for setting in settings},
        "n_columns": fit.columns.count,
        "names": fit.columns.names,
        "kinds": fit.columns.kinds,
        "orders": [[place, column.order] for place, column in categories.items() if column.order],
        "categories": [[place, column.labels] for place, column in categories.items()],
        "classes": None if fit.classes is None else [as_label(label) for label in fit.classes],
        "class_type": None if fit.classes is None else fit.classes.dtype.str,
        "is_flat": fit.is_flat,
        "link": fit.link,
    }
    blobs = {"trees": fit.trees.to_bytes()}
    for place, column in categories.items():
        if column.means is not None:
            blobs[f"means-{place}"] = column.means.astype("<f8").tobytes()
    model_file.save(path, "booster", metadata, blobs)


def restore(metadata: Mapping[str, Any], blobs: Mapping[str, bytes]) -> TreeEstimator:
    """Return the estimator that :func:`save` wrote."""
    if metadata["version"] not in range(1, VERSION + 1):
        raise ValueError("it comes from a newer release of Votary")
    estimator = _ESTIMATORS[metadata["estimator"]](**metadata["settings"])
    categories, orders = {}, dict(metadata.get("orders", []))
    for place, labels in metadata["categories"]:
        blob = blobs.get(f"means-{place}")
        means = None if blob is None else np.frombuffer(blob, "<f8").reshape(len(labels) + 1, -1)
        categories[place] = Categories(tuple(labels), means, tuple(orders.get(place, ())))
    names, kinds, classes = metadata["names"], metadata.get("kinds"), metadata["classes"]
    if classes is not None:
        # The length of a string type follows from the classes, so a file cannot inflate it.
        dtype = np.dtype(metadata["class_type"])
        classes = np.array(classes, dtype.kind if dtype.kind in "SUV" else dtype)
    names, kinds = (None if it is None else tuple(it) for it in (names, kinds))
    columns = Columns(metadata["n_columns"], names, categories, kinds)
    is_flat, link = bool(metadata["is_flat"]), metadata.get("link")
    estimator._fitted = Fitted(Trees(blobs["trees"]), columns, classes, is_flat, link)
    if not _is_consistent(estimator):
        raise ValueError("its trees do not match its columns or classes")
    return estimator


def _plain(setting: Any) -> Any:
    if isinstance(setting, Loss):
        return f"{type(setting).__name__} (its code is not saved)"
    if isinstance(setting, np.random.RandomState | np.random.Generator):
        return None
    if isinstance(setting, Mapping):
        return {as_label(name): as_label(value) for name, value in setting.items()}
    if hasattr(setting, "__iter__") and not isinstance(setting, str):
        return [as_label(item) for item in setting]
    return as_label(setting)


def _is_consistent(estimator: TreeEstimator) -> bool:
    fit = estimator._fit
    columns, n_outputs = fit.columns, len(fit.trees.baseline)
    if isinstance(estimator, TreeClassifier):
        outputs_fit = fit.classes is not None and fit.classes.shape == (max(2, n_outputs),)
    else:
        outputs_fit = n_outputs == 1 or not fit.is_flat
    return (
        outputs_fit
        and fit.link in (None, LOG, ONE_VS_REST)
        and 0 < columns.count <= fit.trees.n_columns == len(columns.origins())
        and all(it is None or len(it) == columns.count for it in (columns.names, columns.kinds))
        and all(type(place) is int and 0 <= place < columns.count for place in columns.categories)
    )
