"""An instance, whatever format it came from."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from votary._core import instances as _core
from votary.arguments import check_choice
from votary.atomic import write_atomically

if TYPE_CHECKING:
    import networkx

Goal = Literal["satisfy", "minimize", "maximize"]
Verdict = Literal["valid", "violated", "undecided"]

FLATZINC_SOLVERS = ("gecode", "choco")
_ENDINGS = {".pb": ("cpsat", "binary"), ".pbtxt": ("cpsat", "text"), ".fzn": ("flatzinc", "text")}


class Check(NamedTuple):
    """Whether an assignment is a solution.

    Attributes
    ----------
    verdict
        ``"valid"``, ``"violated"``, or ``"undecided"`` where values are missing or a constraint
        is of an unknown kind.
    reason
        The constraint that fails, or why there is no telling; empty for a valid solution.
    objective
        The objective's value, if there is an objective and the assignment decides it. It is an
        exact integer unless the objective holds a fraction.
    """

    verdict: Verdict
    reason: str
    objective: int | float | None


class Instance:
    """Variables with their domains, constraints on them, and perhaps an objective.

    It comes from :func:`votary.read_instance` or an ``InstanceBuilder``, and never changes.
    """

    __slots__ = ("__weakref__", "core")

    def __init__(self, core: _core.Instance) -> None:
        self.core = core

    def __repr__(self) -> str:
        return f"<Instance: {self.n_variables} variables, {self.n_constraints} constraints>"

    @property
    def n_variables(self) -> int:
        """The number of variables, used or not."""
        return self.core.n_variables

    @property
    def n_constraints(self) -> int:
        """The number of constraints; an objective is none."""
        return self.core.n_constraints

    @property
    def goal(self) -> Goal:
        """``"satisfy"``, ``"minimize"`` or ``"maximize"``."""
        return self.core.goal

    def variable_names(self) -> list[str]:
        """Name the variables, in order of declaration."""
        return self.core.variable_names()

    def domains(self) -> dict[str, tuple[range, ...]]:
        """Map each variable's name to its values, as ascending ranges."""
        intervals, ids = self.core.domains()
        distinct = [tuple(range(low, high + 1) for low, high in domain) for domain in intervals]
        return {name: distinct[at] for name, at in zip(self.variable_names(), ids, strict=True)}

    def scopes(self) -> list[tuple[str, ...]]:
        """Name each constraint's distinct variables, in order of declaration."""
        names = self.variable_names()
        return [tuple(names[var] for var in sorted(scope)) for scope in self.core.scopes()]

    def kinds(self) -> dict[str, int]:
        """Count the constraints of each kind that occurs."""
        return {kind: count for kind, count in self.core.kind_counts() if count}

    def primal_graph(self) -> networkx.Graph:
        """Build the graph that joins two variables, by name, if they share a constraint."""
        from votary.attributes.measuring import primal_graph

        return primal_graph(self)

    def core_for_attributes(self, abandoned: Callable[[], bool]) -> _core.Instance:
        """Return what the attributes are measured on."""
        return self.core

    def check(self, solution: str | Mapping[str, Any]) -> Check:
        """Check a solution against every domain and constraint.

        Values that are left out are worked out where the given ones force them.

        Parameters
        ----------
        solution
            A mapping of names to values, or a solver's output in the usual form for the
            instance's format, of which the last solution counts. A FlatZinc or MiniZinc array may
            be given whole, as a list, and a set as a set.
        """
        if isinstance(solution, str):
            return Check(*self.core.check_output(self._in_own_notation(solution)))
        values = [(name, _as_value(value)) for name, value in solution.items()]
        return Check(*self.core.check_values(values))

    def values(self, output: str) -> dict[str, Any]:
        """Read the last solution in a solver's output, with the values that it forces.

        The mapping is empty if there is no solution. It is not checked: see :meth:`check`.
        A FlatZinc or MiniZinc array is there whole, as nested lists, and by its elements, such as
        ``"grid[1,2]"``.

        Raises
        ------
        ValueError
            If the solution cannot be read.
        """
        known = self.core.printed_values(self._in_own_notation(output))
        return {} if known is None else self._by_name(known)

    def shown(self, output: str) -> str:
        """Return a solver's output as the author would see it; only MiniZinc's is changed."""
        return output

    def save(self, path: str | os.PathLike[str], *, solver: str | None = None) -> None:
        """Write the instance for a solver, in the format that the file's ending names.

        The variables keep their names, so `check` and `values` take that solver's solution. In a
        CP-SAT model they come first, and the added ones have no names. A name that FlatZinc does
        not allow is changed to the nearest that it does.

        Parameters
        ----------
        path
            Ends in ``.pb`` or ``.pbtxt`` for CP-SAT, and in ``.fzn`` for FlatZinc.
        solver
            ``"gecode"`` or ``"choco"``, for FlatZinc with that solver's global constraints.
            Without it they are decomposed, so that any FlatZinc solver reads the file.

        Raises
        ------
        ValueError
            If the format cannot state some constraint; the message names it.
        """
        path = Path(path)
        if path.suffix.lower() not in _ENDINGS:
            raise ValueError(f"{path}: the name must end in one of {', '.join(_ENDINGS)}")
        target, purpose = _ENDINGS[path.suffix.lower()]
        if solver is not None:
            check_choice("FlatZinc solver", solver, FLATZINC_SOLVERS)
            if target != "flatzinc":
                raise ValueError(f"{path}: a file for {solver} must end in .fzn")
        write_atomically(path, [_core.write(self.core, solver or target, purpose)])

    def _in_own_notation(self, output: str) -> str:
        """Restate the solution of a FlatZinc file that `save` wrote from another format."""
        is_foreign = "----------" in output and not self.core.outputs([])
        return (is_foreign and _core.restate(self.core, output)) or output

    def _by_name(self, known: list[int | None]) -> dict[str, Any]:
        pairs = zip(self.variable_names(), known, strict=False)
        outputs = [output for output in self.core.outputs(known) if None not in output[2]]
        whole = {name: _nested(cells, index_sets) for name, index_sets, cells in outputs}
        named = with_elements(whole, {name: index_sets for name, index_sets, _ in outputs})
        return {name: value for name, value in pairs if value is not None} | named


def leaves(value: Any) -> Iterator[Any]:
    """Yield the elements of nested lists in order, or any other value itself."""
    if isinstance(value, list | tuple):
        for each in value:
            yield from leaves(each)
    else:
        yield value


def with_elements(
    values: Mapping[str, Any], index_sets: Mapping[str, Sequence[tuple[int, int]]]
) -> dict[str, Any]:
    """Add each array's elements to ``values``, under names such as ``"grid[1,2]"``."""
    named = dict(values)
    for name, value in values.items():
        if sets := index_sets.get(name):
            indices = product(*(map(str, range(low, high + 1)) for low, high in sets))
            names = (f"{name}[{','.join(index)}]" for index in indices)
            named.update(zip(names, leaves(value), strict=False))
    return named


def _nested(cells: list[Any], index_sets: Sequence[tuple[int, int]]) -> Any:
    for low, high in reversed(index_sets[1:]):
        width = high - low + 1
        cells = [cells[at : at + width] for at in range(0, len(cells), width)]
    return cells if index_sets else cells[0]


def _as_value(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return [_as_value(each) for each in leaves(value)]
    return value if isinstance(value, str | set | frozenset) else operator.index(value)
