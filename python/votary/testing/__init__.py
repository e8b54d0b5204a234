"""Hypothesis strategies, and batteries of checks for your own loss or panel member."""

from typing import TYPE_CHECKING

from votary.lazy import exports

if TYPE_CHECKING:
    from votary.testing.instance_strategies import instances as instances
    from votary.testing.instance_strategies import problems as problems
    from votary.testing.losses import check_loss as check_loss
    from votary.testing.members import check_member as check_member
    from votary.testing.scenario_strategies import scenarios as scenarios

# The strategies need Hypothesis and the batteries scikit-learn; neither needs the other.
_HOMES = {
    "check_loss": "losses",
    "check_member": "members",
    "instances": "instance_strategies",
    "problems": "instance_strategies",
    "scenarios": "scenario_strategies",
}
__getattr__, __dir__ = exports(__name__, _HOMES)
