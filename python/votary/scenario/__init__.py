"""The table of runs and attributes that a selector learns from."""

from typing import TYPE_CHECKING

from votary.lazy import exports

if TYPE_CHECKING:
    from votary.scenario.table import Scenario as Scenario

# Imported on first use, so that `spreadsheet` can be had without NumPy.
__getattr__, __dir__ = exports(__name__, {"Scenario": "table"})
