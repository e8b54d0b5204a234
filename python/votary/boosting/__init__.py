"""Boosted trees and randomised forests as scikit-learn estimators, and the losses they minimise."""

from typing import TYPE_CHECKING

from votary.lazy import exports

if TYPE_CHECKING:
    from votary.boosting.boosted import BoostedClassifier as BoostedClassifier
    from votary.boosting.boosted import BoostedRegressor as BoostedRegressor
    from votary.boosting.forests import ForestClassifier as ForestClassifier
    from votary.boosting.forests import ForestRegressor as ForestRegressor
    from votary.boosting.loss import Loss as Loss

# The estimators import scikit-learn, which a loss does not need.
_HOMES = {
    "BoostedClassifier": "boosted",
    "BoostedRegressor": "boosted",
    "ForestClassifier": "forests",
    "ForestRegressor": "forests",
    "Loss": "loss",
}
__getattr__, __dir__ = exports(__name__, _HOMES)
