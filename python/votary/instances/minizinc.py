"""Running an installed ``minizinc``: to flatten with globals whole, and to print a solution."""

from __future__ import annotations

import json
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from votary._core import instances as _core
from votary.runner.background import in_background
from votary.runner.limits import Limits
from votary.runner.process import Process

_LIBRARY = Path(__file__).with_name("globals.mzn")
_NO_LIMITS = Limits(cutoff=365 * 86_400, clock="wall")
_LONGEST_COMPLAINT = 600
_PLACE = re.compile(r"^[ \t]*(\S.*:\d+)\.\d+(?:-[\d.]+)?:?$", re.MULTILINE)


class OverLimitError(ValueError):
    """MiniZinc was stopped, for its memory or else for its time."""

    def __init__(self, message: str, for_memory: bool = False) -> None:
        super().__init__(message)
        self.for_memory = for_memory


class Flat(NamedTuple):
    """A flattened model, its ``.ozn`` file, where MiniZinc found it to fail, and its CPU time."""

    core: _core.Instance
    ozn: bytes
    inconsistency: str
    seconds: float


@dataclass(frozen=True)
class MiniZinc:
    """MiniZinc at work on a model and its data files, each time within ``limits``."""

    files: tuple[Path, ...]
    limits: Limits | None = None
    abandoned: Callable[[], bool] = lambda: False

    def flatten(self, options: Sequence[str] = (), data: Mapping[str, str] = {}) -> Flat:
        """Flatten the model. ``data`` is the text of more data files, by their names."""
        for file in self.files:
            file.open("rb").close()  # So that a missing file raises what it does in any format.
        with Process() as process:
            flat, ozn = process.scratch / "instance.fzn", process.scratch / "instance.ozn"
            for name, text in data.items():
                (process.scratch / name).write_text(text, "utf-8")
            targets = ["--solver", _write_solver(process.scratch), "--fzn", flat, "--ozn", ozn]
            files = [*(file.absolute() for file in self.files), *data]
            printed = self._run(process, ["--compile", *targets, *options, *files])
            try:
                core, reading = in_background(partial(_core.read, flat), self.abandoned)
            except ValueError as error:
                raise ValueError(str(error).replace(str(flat), f"{self}, flattened")) from None
            failure = _message(printed, r"[ \t]*(?i:warning: model inconsistency)")
            seconds = process.wait().cpu + reading
            return Flat(core, ozn.read_bytes(), failure[0] if failure else "", seconds)

    def restate(self, ozn: bytes, solution: str) -> str:
        """Return what the output model ``ozn`` prints for a solution of its FlatZinc."""
        with Process() as process:
            (process.scratch / "instance.ozn").write_bytes(ozn)
            (process.scratch / "solution").write_text(solution, "utf-8")
            # It takes the solution only on standard input.
            shell = ["/bin/sh", "-c", 'exec "$@" < solution > printed', "sh"]
            self._run(process, ["--ozn-file", "instance.ozn"], shell)
            return (process.scratch / "printed").read_text("utf-8", "replace")

    def __str__(self) -> str:
        return ", ".join(map(str, self.files))

    def _run(self, process: Process, arguments: list[Any], before: Sequence[str] = ()) -> str:
        program = shutil.which("minizinc")
        if program is None:
            raise OSError(f"{self}: reading a model needs minizinc on the PATH; see minizinc.org")
        limits = replace(self.limits or _NO_LIMITS, pinned=False)
        process.start([*before, str(Path(program).absolute()), *map(str, arguments)], limits)
        ending = process.wait(self.abandoned)
        if ending.stopped_for == "memory":
            raise OverLimitError(f"{self}: MiniZinc needs more memory than the limit", True)
        if ending.stopped_for:
            raise OverLimitError(
                f"{self}: MiniZinc takes longer than the limit of {limits.cutoff:g} s"
            )
        printed: str = ending.summary.stderr
        if ending.exit_status != 0:
            raise ValueError(f"{self}: MiniZinc failed: {_complaint(printed)}")
        return printed


def write_library(library: Path) -> None:
    """Fill a folder with the library that keeps whole every global constraint that Votary knows."""
    library.mkdir(exist_ok=True)
    _, *sections = re.split(r"^%% (\S+)\n", _LIBRARY.read_text("utf-8"), flags=re.MULTILINE)
    for name, text in zip(sections[::2], sections[1::2], strict=True):
        (library / f"{name}.mzn").write_text(text, "utf-8")


def _write_solver(folder: Path) -> Path:
    """Describe a solver that has that library."""
    write_library(library := folder / "library")
    solver = {"id": "votary.flattener", "name": "Votary", "version": "1"}
    # It is never run, but MiniZinc passes over a solver that names no program.
    solver |= {"mznlib": str(library), "executable": sys.executable}
    path = folder / "votary.msc"
    path.write_text(json.dumps(solver), "utf-8")
    return path


def _complaint(printed: str) -> str:
    """Put the first error and its place on one line, or else the start of what was printed."""
    parts = _message(printed, "Error: |MiniZinc: ") or [printed]
    return (
        " ".join(": ".join(filter(None, parts)).split())[:_LONGEST_COMPLAINT] or "no reason given"
    )


def _message(printed: str, start: str) -> list[str]:
    """Return the place and the text of the first message with such a start, if there is one."""
    found = re.search(rf"^(?:{start})", printed, re.MULTILINE)
    if not found:
        return []
    # The call stack follows, from the user's own item inwards. A syntax error's place comes first.
    after = _PLACE.search(printed, found.end())
    places = [after[1]] if after else _PLACE.findall(printed, 0, found.start())
    return [places[-1] if places else "", printed[found.end() : after.start() if after else None]]
