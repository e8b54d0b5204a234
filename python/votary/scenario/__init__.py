"""The table of runs and attributes that a selector learns from."""

from votary.scenario.table import Scenario

__all__ = ["Scenario"]
