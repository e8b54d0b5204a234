"""Solving an instance file with solver programs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from votary.embedding.result import Result, Status
from votary.instances import Instance, read_instance
from votary.instances.files import format_of, is_minizinc
from votary.runner import Configuration, Outcome, run_one


class FileHost:
    """A file of any format that the solvers read, with a MiniZinc model's data files."""

    def __init__(
        self, path: str | os.PathLike[str], data: Iterable[str | os.PathLike[str]] = ()
    ) -> None:
        given = [data] if isinstance(data, str | os.PathLike) else data
        files = [Path(path), *map(Path, given)]
        for file in files:
            file.open("rb").close()
        if len(files) > 1 and not any(map(is_minizinc, files)):
            raise ValueError(f"{files[0]}: only a MiniZinc model takes data files")
        # MiniZinc takes a model and its data in any order.
        self._path, *self._data = sorted(files, key=lambda file: file.suffix.lower() != ".mzn")

    def load(self) -> Instance:
        """Read the file."""
        return self._instance

    def run(self, configuration: Configuration, seconds: float) -> Result:
        """Run the solver as a study would, and check its solution."""
        outcome = run_one(configuration, self._path, data=self._data, cutoff=seconds)
        if outcome.status not in ("solved", "timeout"):
            details = self._fault or outcome.log.strip().splitlines()[-1:]
            raise ValueError(": ".join([outcome.cause or "out of memory", *details]))
        values: dict[str, int] = {}

        def lookup(name: str) -> int:
            if not values:
                values.update(self._instance.values(outcome.solution))
            if name not in values:
                raise ValueError(f"the solution of {self._path} has no variable {name!r}")
            return values[name]

        return Result(
            status=_status(outcome),
            objective=outcome.objective,
            maximize=outcome.sense == "maximize",
            output=outcome.output,
            lookup=lookup,
        )

    def finish(self, result: Result) -> None:
        """Leave the file as it is."""

    @cached_property
    def _fault(self) -> list[str]:
        """What is wrong with the file, of which a crashing solver's last words seldom tell."""
        with suppress(ValueError, OSError):
            format_of(self._path)  # A format that only the user's solver knows is no fault.
            try:
                self.load()
            except ValueError as error:
                return [str(error)]
        return []

    @cached_property
    def _instance(self) -> Instance:
        return read_instance(self._path, data=self._data)


def _status(outcome: Outcome) -> Status:
    if outcome.answer == "unsatisfiable":
        return "unsatisfiable"
    if outcome.sense or outcome.objective is not None:
        if outcome.answer in ("optimal", "solved"):
            return "optimal"
        return "feasible" if outcome.answer or outcome.objective is not None else "unknown"
    return "satisfiable" if outcome.answer else "unknown"
