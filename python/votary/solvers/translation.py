"""An instance in a solver's own language: made once, and charged to every run that uses it.

A solver gets the file itself where it reads it: CP-SAT its saved models, Choco XCSP3, and Gecode
and Choco FlatZinc that names no other solver's constraints.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from votary._core import instances as _core
from votary.instances import Instance
from votary.instances.instance import Check
from votary.instances.minizinc import OverLimitError
from votary.runner.background import in_background
from votary.runner.limits import Limits
from votary.solvers.configuration import Configuration
from votary.solvers.instance_file import InstanceFile, Review, read_timed, reading_limits
from votary.solvers.outcome import Outcome
from votary.solvers.preset import find_preset
from votary.solvers.sized_cache import SizedCache

_CACHED_BYTES = 512 << 20
_DASHES = "----------"
_FORMATS = {"cpsat": "cpsat", "gecode": "flatzinc", "choco": "flatzinc"}
# The last line of an answer, in the competitions' words and in FlatZinc's.
_ENDINGS = {
    "optimal": ("s OPTIMUM FOUND\n", "==========\n"),
    "satisfiable": ("s SATISFIABLE\n", ""),
    "unsatisfiable": ("s UNSATISFIABLE\n", "=====UNSATISFIABLE=====\n"),
}
_NO_ANSWER = ("s UNKNOWN\n", "=====UNKNOWN=====\n")


class RefusalError(ValueError):
    """A solver cannot be given some part of an instance."""


@dataclass(frozen=True, kw_only=True)
class Translation:
    """A file for a solver, and the way back from its solutions to the instance.

    ``seconds`` is the CPU time of flattening, reading and writing.
    """

    file: InstanceFile
    instance: Instance
    format: str
    content: bytes
    n_shown: int
    seconds: float

    def written(self, scratch: Path) -> Path:
        """Write the file into a run's folder."""
        path = scratch / "translated"
        path.write_bytes(self.content)
        return path

    def review(
        self, solution: str, objective: float | None, limits: Limits | None = None
    ) -> Review:
        """Check the solver's solution against the instance itself."""
        check = _core.check_written(self.instance.core, self._as_printed(solution))
        return Review.of(self.instance, check and Check(*check), objective)

    def solution(self, printed: str) -> str:
        """Return the solver's solution as a solver of the instance's own format would print it."""
        restated = printed and _core.restate(self.instance.core, self._as_printed(printed))
        return (restated or "").strip().removesuffix(_DASHES).strip()

    def restated(self, outcome: Outcome) -> Outcome:
        """Return the outcome with its solution and its output in the instance's own format."""
        solution, is_flatzinc = self.solution(outcome.solution), self.file.is_flatzinc
        if not outcome.output:
            return replace(outcome, solution=solution)
        answer = outcome.answer or ("satisfiable" if solution else "")
        ending = _ENDINGS.get(answer, _NO_ANSWER)[is_flatzinc]
        if is_flatzinc:
            output = f"{solution}\n{_DASHES}\n{ending}" if solution else ending
        else:
            figure = "" if outcome.objective is None else f"o {outcome.objective}\n"
            output = f"{figure}{ending}{solution}\n" if solution else ending
        return replace(outcome, solution=solution, output=output)

    def _as_printed(self, solution: str) -> str:
        return f"{solution}\n{_DASHES}\n" if self.format == "flatzinc" else solution


_translations: SizedCache[tuple[object, ...], Translation | str | None] = SizedCache(_CACHED_BYTES)
forget_translations = _translations.clear


def translation_for(
    configuration: Configuration,
    file: InstanceFile,
    limits: Limits,
    unpacked: Callable[[], Path],
    abandoned: Callable[[], bool],
) -> Translation | None:
    """Return what a configuration's solver is to read, or None if that is the file itself.

    Raises
    ------
    ValueError
        If the instance cannot be read. It is a ``RefusalError`` if the solver cannot be given it.
    CancelledError
        Once ``abandoned()``.
    """
    if configuration.preset is None:
        return None
    preset = find_preset(configuration.preset)
    reads_itself = file.format in preset.formats
    if preset.target is None or (reads_itself and file.format not in preset.lacks):
        return None
    target = preset.target(configuration.parameters)

    def make() -> tuple[Translation | str | None, int]:
        lacked = preset.lacks.get(str(file.format), "").encode()
        if lacked and not re.search(lacked, unpacked().read_bytes()):
            return None, 0
        try:
            made = _translate(file, target, limits, unpacked, abandoned)
        except RefusalError as error:
            return (None if reads_itself else str(error)), 0
        parts = made.instance.n_variables + made.instance.n_constraints
        return made, len(made.content) + 200 * parts

    found = _translations.get((file.files, file.stamp, target), make)
    if isinstance(found, str):
        raise RefusalError(found)
    return found


def _translate(
    file: InstanceFile,
    target: str,
    limits: Limits,
    unpacked: Callable[[], Path],
    abandoned: Callable[[], bool],
) -> Translation:
    if file.too_large_for:
        complaint = f"{file.files[-1]} cannot be read within the limits of a run"
        raise OverLimitError(complaint, for_memory=file.too_large_for == "memory")
    limits = replace(limits, memory=reading_limits(limits).memory)
    instance, seconds = (
        read_timed(file, limits, abandoned) if file.format else _loaded_by_cpmpy(unpacked())
    )
    write = partial(_core.write, instance.core, target, "run", limits.memory)
    try:
        content, writing = in_background(write, abandoned)
    except MemoryError as error:
        raise OverLimitError(str(error), for_memory=True) from None
    except ValueError as error:
        raise RefusalError(f"Error: {error}") from None
    return Translation(
        file=file,
        instance=instance,
        format=_FORMATS.get(target, "lowered"),
        content=content,
        n_shown=_core.n_shown(instance.core),
        seconds=seconds + writing,
    )


def _loaded_by_cpmpy(path: Path) -> tuple[Instance, float]:
    """Read a format that only CPMpy knows."""
    try:
        from cpmpy.tools.io import load

        from votary.adapters.cpmpy_model import to_instance

        start = time.thread_time()
        return to_instance(load(str(path))), time.thread_time() - start
    except Exception as error:
        raise RefusalError(f"Error: neither Votary nor CPMpy reads {path.name}: {error}") from None
