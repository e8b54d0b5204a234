"""Boosted trees and randomised forests as scikit-learn estimators, and the losses they minimise."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from votary.boosting.loss import Loss as Loss

if TYPE_CHECKING:
    from votary.boosting.boosted import BoostedClassifier as BoostedClassifier
    from votary.boosting.boosted import BoostedRegressor as BoostedRegressor
    from votary.boosting.forests import ForestClassifier as ForestClassifier
    from votary.boosting.forests import ForestRegressor as ForestRegressor

# The estimators import scikit-learn, which a loss does not need.
_HOMES = {
    "BoostedClassifier": "boosted",
    "BoostedRegressor": "boosted",
    "ForestClassifier": "forests",
    "ForestRegressor": "forests",
}


def __dir__() -> list[str]:
    return [*_HOMES, "Loss"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
