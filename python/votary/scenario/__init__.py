"""The table of runs and attributes that a selector learns from."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from votary.scenario.table import Scenario as Scenario


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `spreadsheet` can be had without NumPy.
    if name != "Scenario":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from votary.scenario.table import Scenario

    return Scenario
