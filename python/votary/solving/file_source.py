"""An instance file, which every solver takes as a program."""

from __future__ import annotations

import os
from collections.abc import Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache
from pathlib import Path
from time import monotonic
from typing import Any

from votary.instances import Instance, files_of
from votary.instances.files import is_minizinc
from votary.solvers.instance_file import InstanceFile, read_timed
from votary.solvers.search import UnusableInstanceError, start
from votary.solving.result import Assignment, Result
from votary.solving.solvable import Handle, Held, RunOrder


class FileSource:
    """A file of any format that the solvers read, with a MiniZinc model's data files."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        data: Iterable[str | os.PathLike[str]],
        deadline: float,
    ) -> None:
        given = [data] if isinstance(data, str | os.PathLike) else data
        files = [Path(path), *map(Path, given)]
        if len(files) > 1 and not any(map(is_minizinc, files)):
            raise ValueError(f"{files[0]}: only a MiniZinc model takes data files")
        # MiniZinc takes a model and its data in any order.
        first, *rest = sorted(files, key=lambda file: file.suffix.lower() != ".mzn")
        for file in (*files_of(first), *rest):
            file.open("rb").close()
        self.file, self._deadline = InstanceFile.at(first, data=rest), deadline
        self._fault = ""

    def load(self) -> Instance:
        """Read the file, once for measuring it and for checking solutions."""
        if self._fault:
            raise ValueError(self._fault)
        try:
            return read_timed(self.file, None, self._is_late)[0]
        except ValueError as error:
            self._fault = str(error)
            raise
        except CancelledError:
            is_model = self.file.format == "minizinc"
            failure = "MiniZinc did not flatten it" if is_model else "it could not be read"
            raise TimeoutError(f"{self.file.files[0]}: {failure} in the time") from None

    def optimises(self) -> bool:
        """Return whether there is an objective, or Votary cannot tell."""
        with suppress(ValueError):
            return self.load().goal != "satisfy"
        return True

    def start(self, order: RunOrder) -> Handle:
        """Start the solver as a study would."""
        limits, best = order.limits, order.best
        if self.file.format:
            # Checking a solution needs the instance, and must not start to read it at the limit.
            with suppress(ValueError):
                self.load()
            limits = order.until(self._deadline)
        try:
            return start(
                order.configuration,
                self.file,
                limits,
                order.seed,
                order.gap,
                live=order.live,
                verbose=order.verbose,
                whole=True,
                hint=best.hint() if best and order.configuration.preset == "cpsat" else {},
                every=order.every,
                as_if_first=False,
                abandoned=self._is_late,
            )
        except CancelledError:
            problem = "translating the instance takes all the time"
            raise UnusableInstanceError(problem, "", "timeout") from None
        except UnusableInstanceError:
            self.explain_failure()
            raise

    def assignment(self, found: Held | str, objective: float | None, check: bool) -> Assignment:
        """Return a printed solution."""
        assert isinstance(found, str)
        review = self.file.review(found if check else "", objective)
        if review.fault:
            raise ValueError(f"wrong solution: {review.fault}")
        printed = self.file.as_printed(found)
        values = cache(lambda: self.load().values(printed))

        def value(name: str) -> Any:
            if name not in values():
                raise ValueError(f"the solution of {self.file.files[0]} has no variable {name!r}")
            return values()[name]

        def hint() -> dict[int, int]:
            with suppress(ValueError):
                known = self.load().core.printed_values(printed) or []
                return {at: value for at, value in enumerate(known) if value is not None}
            return {}

        def text() -> str:
            is_known = self.file.format == "minizinc" and not self._fault
            return self.load().shown(printed) if is_known else found

        return Assignment(review.objective, review.sense == "maximize", value, hint, text)

    def explain_failure(self) -> None:
        """Raise if the file is of a known format, and cannot be read."""
        if self.file.format:
            self.load()

    def show(self, result: Result) -> None:
        """Leave the file as it is."""

    def close(self) -> None:
        """Leave the file as it is."""

    def _is_late(self) -> bool:
        return monotonic() >= self._deadline
