"""Running solvers under limits, and keeping the results. See docs/running-solvers.md."""

from typing import TYPE_CHECKING

from votary.lazy import exports

if TYPE_CHECKING:
    from votary.runner.attempt import run_one as run_one
    from votary.runner.collect import run as run
    from votary.runner.configuration import Configuration as Configuration
    from votary.runner.outcome import Outcome as Outcome
    from votary.runner.solvers_file import read_solvers as read_solvers
    from votary.runner.study import Study as Study

# Solver processes import parts of this package, and must not pay for the rest.
_HOMES = {
    "Configuration": "configuration",
    "Outcome": "outcome",
    "Study": "study",
    "read_solvers": "solvers_file",
    "run": "collect",
    "run_one": "attempt",
}
__getattr__, __dir__ = exports(__name__, _HOMES)
