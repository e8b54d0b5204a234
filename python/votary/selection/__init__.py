"""Choosing an algorithm for an instance. See docs/selection.md."""

from votary.selection.selector import Selector, fixed_schedule

__all__ = ["Selector", "fixed_schedule"]
