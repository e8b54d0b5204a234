"""The attributes of an instance, measured in named groups. See docs/attributes.md."""

from votary.attributes.groups import GROUPS, REQUIRES, VERSION
from votary.attributes.measuring import Measurement, features, measure, primal_edges

__all__ = ["GROUPS", "REQUIRES", "VERSION", "Measurement", "features", "measure", "primal_edges"]
