"""Pick the solver configuration for each constraint problem, by a cost-weighted vote."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from votary._core import __version__ as __version__
    from votary.attributes import features as features
    from votary.boosting import BoostedClassifier as BoostedClassifier
    from votary.boosting import BoostedRegressor as BoostedRegressor
    from votary.boosting import Loss as Loss
    from votary.evaluation import Report as Report
    from votary.evaluation import evaluate as evaluate
    from votary.instances import Instance as Instance
    from votary.instances import InstanceBuilder as InstanceBuilder
    from votary.instances import read_instance as read_instance
    from votary.model_file import load as load
    from votary.runner import Study as Study
    from votary.runner import run as run
    from votary.scenario import Scenario as Scenario
    from votary.scenario.reading import read_scenario as read_scenario
    from votary.selection import Selector as Selector

# Each name is imported on first use, so a solver that embeds a selector pays for nothing else.
_HOMES = {
    "BoostedClassifier": "boosting",
    "BoostedRegressor": "boosting",
    "Instance": "instances",
    "InstanceBuilder": "instances",
    "Loss": "boosting",
    "Report": "evaluation",
    "Scenario": "scenario",
    "Selector": "selection",
    "Study": "runner",
    "__version__": "_core",
    "evaluate": "evaluation",
    "features": "attributes",
    "load": "model_file",
    "read_instance": "instances",
    "read_scenario": "scenario.reading",
    "run": "runner",
}


def __dir__() -> list[str]:
    return sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'votary' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"votary.{_HOMES[name]}"), name)
    return value
