"""A MiniZinc model with its data, whose solutions are printed in its own terms."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from votary._core import instances as _core
from votary.instances.instance import Check, Instance, leaves, with_elements
from votary.instances.minizinc import MiniZinc
from votary.instances.minizinc_source import (
    SOLUTION_OPTIONS,
    defined_names,
    has_output_item,
    included_files,
)
from votary.instances.minizinc_values import (
    DASHES,
    as_assignments,
    as_data,
    from_json,
    last_solution,
)

_OBJECTIVE, _OUTPUT = "_objective", "_output"
_LEAST_LATER_SECONDS = 30
_OWN_LINE = re.compile(rf"^(?:{_OBJECTIVE}|{_OUTPUT}) = .*", re.MULTILINE)
_OUTPUT_LINE = re.compile(rf"^{_OUTPUT} = .*", re.MULTILINE)
_ASSIGNED = re.compile(r"(?:^|;)[ \t]*(\w+|'[^'\n]*')\s*=", re.MULTILINE)
_FRACTION = re.compile(r"\d\.\d|\d[eE][-+]\d")


class MiniZincInstance(Instance):
    """An instance whose ``core`` is a flattened model that keeps every variable of the user's.

    A solution is checked against that where its names and values are there. Enumerated, optional
    and real values are not, nor are the variables that MiniZinc removed. The model is then
    flattened again with the solution as data, and what is left of it is checked.
    """

    __slots__ = (
        "_defined",
        "_for_attributes",
        "_has_output_item",
        "_minizinc",
        "_ozn",
        "_stamps",
        "flattening_seconds",
    )

    def __init__(self, minizinc: MiniZinc) -> None:
        core, self._ozn, _, self.flattening_seconds = minizinc.flatten(SOLUTION_OPTIONS)
        super().__init__(core)
        # The instance outlives the command that read it.
        limits = minizinc.limits
        limits = limits and replace(limits, cutoff=max(limits.cutoff, _LEAST_LATER_SECONDS))
        self._minizinc = replace(minizinc, limits=limits, abandoned=lambda: False)
        self._has_output_item = has_output_item(minizinc.files[0])
        # Such a variable may be printed, but follows from the others and cannot be given as data.
        self._defined = defined_names(minizinc.files)
        self._stamps = self._current_stamps()
        self._for_attributes: _core.Instance | None = None

    def core_for_attributes(self, abandoned: Callable[[], bool]) -> _core.Instance:
        """Leave out, as MiniZinc does, variables in no constraint and not in the output item."""
        if self._for_attributes is None:
            may_differ = self._has_output_item and self.core.has_free_variable()
            minizinc = replace(self._minizinc, abandoned=abandoned)
            self._for_attributes = minizinc.flatten().core if may_differ else self.core
        return self._for_attributes

    def check(self, solution: str | Mapping[str, Any]) -> Check:
        """Check values by name, or the last solution that MiniZinc or a solver of it printed."""
        if not isinstance(solution, str):
            check = Check("undecided", "a value is not a whole number", None)
            with suppress(TypeError):
                check = super().check(solution)
            given = {name: value for name, value in solution.items() if name not in self._defined}
            return self._rechecked(check, {"solution.dzn": _as_assignments(given, self._sets)})
        match last_solution(solution):
            case dict(printed):
                return self._check_json(printed)
            case str(text):
                return self._check_text(text)
        return Check("undecided", "the output holds no solution", None)

    def values(self, output: str) -> dict[str, Any]:
        """Read the last solution, with enumerated values as their names and None where absent."""
        match last_solution(output):
            case dict(printed):
                own = _without_own(printed)
                known = self.core.forced_values(self._plain(own))
            case str(text):
                known = self.core.printed_values(_OUTPUT_LINE.sub("", text) + DASHES) or []
                own = _without_own(self._restated(known))
            case None:
                return {}
        return self._by_name(known) | with_elements(from_json(own), self._sets)

    def shown(self, output: str) -> str:
        """Return the last solution as the output item prints it, or as assignments without one."""
        printed = last_solution(output)
        if isinstance(printed, str) and printed.lstrip().startswith(_core.FLATZINC_MARK):
            printed = self._restated(self.core.printed_values(printed + DASHES) or []) or printed
        if not isinstance(printed, dict):
            return (printed or "").lstrip("\n")
        if self._has_output_item and _OUTPUT in printed:
            return str(printed[_OUTPUT])
        return as_assignments(_without_own(printed), self._sets)

    @property
    def _sets(self) -> dict[str, list[tuple[int, int]]]:
        return {name: index_sets for name, index_sets, _ in self.core.outputs([])}

    def _plain(self, solution: Mapping[str, Any]) -> list[tuple[str, Any]]:
        """Return the values in JSON that the core has by name, in the form that it takes."""
        names, plain = self._sets, []
        for name, value in solution.items():
            cells = list(leaves(from_json(value))) if name in names else [None]
            members = (
                each for cell in cells for each in (cell if isinstance(cell, set) else [cell])
            )
            if all(isinstance(each, int) and abs(each) < 2**63 for each in members):
                plain.append((name, cells))
        return plain

    def _check_json(self, printed: Mapping[str, Any]) -> Check:
        solution, objective = _without_own(printed), printed.get(_OBJECTIVE)
        plain = self._plain(solution)
        claim = [(_OBJECTIVE, objective)] if isinstance(objective, int) else []
        check = Check(*self.core.check_values([*plain, *claim]))
        solution = {name: value for name, value in solution.items() if name not in self._defined}
        if solution.keys() - dict(plain).keys() and check.verdict != "violated":
            check = Check("undecided", "only MiniZinc knows some of the values", None)
        if check.verdict != "undecided":
            return check
        return self._rechecked(check, as_data(solution, self._sets), claim)

    def _check_text(self, text: str) -> Check:
        is_for_programs = _OWN_LINE.search(text) or text.lstrip().startswith(_core.FLATZINC_MARK)
        text = _OUTPUT_LINE.sub("", text)
        if self._has_output_item and not is_for_programs and self._may_be_output_item(text):
            advice = "give MiniZinc --output-mode json"
            return Check("undecided", f"the output item prints other values; {advice}", None)
        check = super().check(text + DASHES)
        others = set(_ASSIGNED.findall(text)) - {*self._sets, *self._defined, _OBJECTIVE}
        if others and check.verdict != "violated":
            check = Check("undecided", f"the flattened model has no variable {min(others)}", None)
        items = _OWN_LINE.sub("", text).split(";")
        given = (item for item in items if self._defined.isdisjoint(_ASSIGNED.findall(item)))
        return self._rechecked(check, {"solution.dzn": ";".join(given)})

    def _may_be_output_item(self, text: str) -> bool:
        """Tell whether the output item makes assignments, of other values than it is given."""
        with suppress(ValueError):
            known = self.core.printed_values(text + DASHES) or []
            echoed = self.core.printed_values(self._restated(known).get(_OUTPUT, "") + DASHES) or []
            pairs = zip(known, echoed, strict=False)
            return any(ours != theirs for ours, theirs in pairs if None not in (ours, theirs))
        return False

    def _rechecked(self, check: Check, data: Mapping[str, str], claim: Any = ()) -> Check:
        """Have MiniZinc settle an undecided check, by flattening with the solution as data."""
        if check.verdict != "undecided" or not any(map(str.strip, data.values())):
            return check
        try:
            if self._stamps != self._current_stamps():
                return check
            rest = self._minizinc.flatten(["--output-mode", "json"], data)
        except (ValueError, OSError):
            return check
        settled = Check(*rest.core.check_values(list(claim)))
        if settled.verdict != "violated":
            return settled
        if any(map(_FRACTION.search, data.values())):
            return Check("undecided", "real numbers are rounded when they are printed", None)
        place = f" at {rest.inconsistency}" if rest.inconsistency else ""
        return Check("violated", f"MiniZinc finds that the values break the model{place}", None)

    def _restated(self, known: list[int | None]) -> dict[str, Any]:
        """Return MiniZinc's JSON for values of the core's variables; none if some are missing."""
        if not known and self.n_variables:
            return {}
        if any(None in cells for _, _, cells in self.core.outputs(known)):
            return {}
        solution = self.core.print_solution([value or 0 for value in known])
        printed = last_solution(self._minizinc.restate(self._ozn, solution))
        return printed if isinstance(printed, dict) else {}

    def _current_stamps(self) -> list[tuple[int, int]]:
        files = [*self._minizinc.files, *included_files(self._minizinc.files)]
        return [(file.stat().st_mtime_ns, file.stat().st_size) for file in files]


def _without_own(printed: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in printed.items() if name not in (_OBJECTIVE, _OUTPUT)}


def _as_assignments(values: Mapping[str, Any], index_sets: Mapping[str, Any]) -> str:
    """Spell what `MiniZincInstance.values` gives, where a string is an enumerated value."""

    def as_json(value: Any) -> Any:
        match value:
            case str():
                return {"e": value}
            case set() | frozenset():
                return {"set": list(map(as_json, value))}
            case list() | tuple():
                return list(map(as_json, value))
        return as_json(value.tolist()) if hasattr(value, "tolist") else value

    return as_assignments({name: as_json(value) for name, value in values.items()}, index_sets)
