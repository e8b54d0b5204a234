"""A CPMpy model in memory."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
from cpmpy.expressions.globalconstraints import DirectConstraint
from cpmpy.expressions.variables import NegBoolView
from cpmpy.solvers.ortools import CPM_ortools
from cpmpy.solvers.solver_interface import ExitStatus, SolverStatus
from cpmpy.transformations.normalize import toplevel_list

from votary.adapters import cpmpy_model
from votary.solving.model_source import ModelSource
from votary.solving.result import Assignment, Result
from votary.solving.solvable import Held

# The constraints translated between looks at the clock.
_BATCH = 200
_EXIT_STATUSES = {
    "optimal": ExitStatus.OPTIMAL,
    "satisfiable": ExitStatus.FEASIBLE,
    "feasible": ExitStatus.FEASIBLE,
    "unsatisfiable": ExitStatus.UNSATISFIABLE,
}


class CpmpySource(ModelSource):
    """A ``cpmpy.Model``, left as ``model.solve()`` leaves it."""

    def __init__(self, model: Any, deadline: float) -> None:
        super().__init__(model, deadline)
        self._variables = cpmpy_model.prepare(model)
        self._in_file: Mapping[str, Any] = {}

    def optimises(self) -> bool:
        """Return whether there is an objective."""
        return bool(self._model.has_objective())

    def assignment(self, found: Held | str, objective: float | None, check: bool) -> Assignment:
        """Return a solution, checked against the model itself, as translations have had faults."""
        if isinstance(found, Held):
            solution = list(found.response.solution)
            numbers = {name: solution[at] for name, at in self._indices.items()}
        else:
            solution, printed = [], self._file.assignment(found, objective, False)
            numbers = {each.name: printed.value(name) for name, each in self._in_file.items()}
        values = {}
        for variable in self._variables:
            # A variable that no constraint depends on may be given to no solver.
            number = numbers.get(variable.name, variable.lb)
            values[variable.name] = variable._value = (bool if variable.is_bool() else int)(number)
        with _refusals():
            for constraint in toplevel_list(self._model.constraints):
                if not isinstance(constraint, DirectConstraint) and not constraint.value():
                    raise ValueError(f"its solution breaks {constraint!s:.80}")

        def hint() -> dict[int, int]:
            return dict(enumerate(solution)) or {
                at: int(values[name]) for name, at in self._indices.items()
            }

        objective = self._model.objective_.value() if self.optimises() else None
        maximize = self.optimises() and not self._model.objective_is_min
        return Assignment(objective, maximize, partial(_value, values), hint)

    def show(self, result: Result) -> None:
        """Put the solution into the variables, and set ``model.status()``."""
        for variable in self._variables:
            variable._value = result.value(variable) if result.assignment else None
        status = self._model.cpm_status = SolverStatus(result.algorithm or "votary")
        status.exitstatus = _EXIT_STATUSES.get(result.status, ExitStatus.UNKNOWN)
        status.runtime = result.seconds

    @cached_property
    def _translation(self) -> Any:
        model, solver = self._model, CPM_ortools()
        with _refusals():
            constraints = toplevel_list(model.constraints)
            for first in range(0, len(constraints), _BATCH):
                if monotonic() >= self._deadline:
                    raise TimeoutError("CPMpy did not translate the model in the time")
                solver.add(constraints[first : first + _BATCH])
            if self.optimises():
                solver.objective(model.objective_, minimize=model.objective_is_min)
            solver.solver_vars(self._variables)
        return solver

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {each.name: self._translation.solver_var(each).index for each in self._variables}

    def _proto(self) -> Any:
        return self._translation.ort_model.proto

    def _save(self, folder: Path) -> Path:
        with _refusals():
            self._in_file = cpmpy_model.save(self._model, path := folder / "model.xml")
        return path


@contextmanager
def _refusals() -> Iterator[None]:
    """Raise ValueError where CPMpy refuses a model, which it does with any class."""
    try:
        yield
    except (ValueError, OSError, ImportError):
        raise
    except Exception as error:
        raise ValueError(" ".join(map(str, error.args)) or type(error).__name__) from error


def _value(values: dict[str, Any], variable: Any) -> Any:
    """Return the value of a variable, of its negation, or of each in an array."""
    if isinstance(variable, np.ndarray | list | tuple):
        return np.array([_value(values, each) for each in variable])
    if isinstance(variable, NegBoolView):
        return not _value(values, ~variable)
    if getattr(variable, "name", None) not in values or not hasattr(variable, "lb"):
        raise ValueError(f"{variable!s:.80} is no variable of the model; use its own value()")
    return values[variable.name]
