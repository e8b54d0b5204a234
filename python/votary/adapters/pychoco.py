"""Choco through pychoco and CPMpy, with the settings that CPMpy does not pass on."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from functools import cache, partial
from typing import Any

from votary.adapters.cpmpy import FORMATS, loader_command, require_loader
from votary.runner.launch import find_package
from votary.runner.preset import Kinds, Parameters, Preset, check_options

_OPTIONS: Kinds = {
    "alldifferent": ("AC", "AC_REGIN", "BC", "DEFAULT"),
    "lcg": bool,
    "search": (
        "activity_based",
        "conflict_history",
        "dom_over_w_deg",
        "dom_over_w_deg_ref",
        "failure_length_based",
        "failure_rate_based",
        "min_dom_lb",
        "pick_on_dom",
    ),
}


@cache
def _solver_class() -> type:
    import pychoco
    from cpmpy.solvers.choco import CPM_choco
    from cpmpy.solvers.solver_interface import ExitStatus, SolverInterface, SolverStatus
    from pychoco import backend

    class Choco(CPM_choco):  # type: ignore[misc]
        """CPMpy's translation for Choco, into a model with our settings."""

        def __init__(self, model: Any, parameters: Parameters) -> None:
            super().__init__()
            self.chc_model = native = pychoco.Model(lcg=parameters.get("lcg", False))
            if "alldifferent" in parameters:
                native.all_different = partial(
                    native.all_different, algo=parameters["alldifferent"]
                )
            self._search = parameters.get("search")
            SolverInterface.__init__(self, "choco", model)

        def solve(
            self, time_limit: float | None = None, display: Callable[[], None] | None = None
        ) -> bool:
            """Search, and ask Choco how it ended; CPMpy guesses that from the time taken."""
            start = time.monotonic()
            variables = sorted(self.user_vars, key=lambda variable: variable.name)
            natives = self.solver_vars(variables)
            if optimising := self.has_objective():
                self.chc_model.set_objective(self.solver_var(self.obj), not self.minimize_obj)
            self.chc_solver = search = self.chc_model.get_solver()
            if self._search:
                getattr(search, f"set_{self._search}_search")(*self._varmap.values())
            if time_limit is not None:
                search.limit_time(f"{time_limit:.3f}s")
            for variable in variables:
                variable._value = None
            found = False
            while (optimising or not found) and search.solve():
                found = True
                for variable, native in zip(variables, natives, strict=True):
                    variable._value = native.get_value()
                if optimising:
                    self.objective_value_ = int(self.solver_var(self.obj).get_value())
                if display:
                    display()
            # The method of this name returns the time taken.
            self.nodes = backend.get_node_count(search._handle)
            complete = search.get_search_state() == "TERMINATED"
            self.cpm_status = status = SolverStatus(self.name)
            status.solve_time = time.monotonic() - start
            if found:
                proved = complete and optimising
                status.exitstatus = ExitStatus.OPTIMAL if proved else ExitStatus.FEASIBLE
            else:
                status.exitstatus = ExitStatus.UNSATISFIABLE if complete else ExitStatus.UNKNOWN
            return found

    return Choco


def _require(parameters: Parameters, formats: Collection[str | None]) -> None:
    find_package("pychoco", "solvers")
    require_loader(formats)


PRESET = Preset(
    formats=FORMATS,
    check=lambda parameters: check_options(parameters, _OPTIONS),
    require=_require,
    command=lambda parameters, job: loader_command("pychoco", parameters, job),
    patterns={"unsupported": "is not supported|UnsupportedOperationException"},
    cpmpy_solver=lambda model, parameters: (_solver_class()(model, parameters), {}),
)
