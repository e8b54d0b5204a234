"""The process that loads a file with CPMpy, solves it, and answers as in the competitions."""

from __future__ import annotations

import inspect
import json
import os
import re
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any

from votary.adapters.cpsat_process import finish, on_termination

_INTRODUCED = re.compile(r"[BI]V\d+")


def main() -> None:
    """Take the preset, its parameters as JSON, the format and the file from the arguments."""
    # NumPy's idle threads would spin, on the solver's clock.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.simplefilter("ignore")
    from cpmpy.tools.io import load

    from votary.adapters.cpmpy import make_solver

    preset, parameters, format, path = sys.argv[1:]
    # pycsp3 reads the arguments when it is imported.
    del sys.argv[1:]
    try:
        model = load(path, format=format or None)
        solver, options = make_solver(model, preset, json.loads(parameters))
    except (MemoryError, ImportError):
        raise
    except (Exception, SystemExit):
        traceback.print_exc(-2)
        finish("s UNSUPPORTED")

    def solution() -> str:
        objective = f"o {model.objective_.value()}\n" if model.has_objective() else ""
        return objective + _values(solver.user_vars, format)

    if model.has_objective():
        options = {**options, **_keep_best(solver, lambda: print(solution(), flush=True))}
    found = solver.solve(**options)
    nodes = solver.ort_solver.num_branches if solver.name == "ortools" else None
    if (nodes := getattr(solver, "nodes", nodes)) is not None:
        print("d NODES", nodes)
    status = solver.status().exitstatus.name
    if not found:
        finish("s UNSATISFIABLE" if status == "UNSATISFIABLE" else "s UNKNOWN")
    proved = status == "OPTIMAL" and model.has_objective()
    finish(f"s {'OPTIMUM FOUND' if proved else 'SATISFIABLE'}\n{solution()}")


def _keep_best(solver: Any, show: Callable[[], None]) -> dict[str, Any]:
    """Return the options by which a solver that is stopped has printed its best solution."""
    if solver.name == "ortools":
        on_termination(solver.ort_solver.stop_search)
        return {}
    if solver.name == "pumpkin":

        def on_solution(solution: Any) -> None:
            for variable in solver.user_vars:
                read = solution.bool_value if variable.is_bool() else solution.int_value
                variable._value = read(solver.solver_var(variable))
            show()

        return {"on_solution": on_solution}
    return {"display": show} if "display" in inspect.signature(solver.solve).parameters else {}


def _values(variables: Any, format: str) -> str:
    values = {variable.name: int(variable.value()) for variable in variables}
    if format == "dimacs":
        # The loader numbers its variables from BV0, in the file's order.
        signs = {int(name[2:]) + 1: 2 * value - 1 for name, value in values.items()}
        return " ".join(["v", *(str(signs[number] * number) for number in sorted(signs)), "0"])
    names = sorted(values, key=lambda name: (name.partition("[")[0], len(name), name))
    if format != "xcsp3":
        return " ".join(["v", *(f"{name}={values[name]}" for name in names)])
    names = [name for name in names if not _INTRODUCED.fullmatch(name)]
    return (
        f"v <instantiation> <list> {' '.join(names)} </list> "
        f"<values> {' '.join(str(values[name]) for name in names)} </values> </instantiation>"
    )
