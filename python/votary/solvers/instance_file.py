"""An instance as the runner sees it: a file to identify, unpack, measure and check answers for."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from votary._core import instances as _core
from votary.instances import Instance, files_of, find_instances, format_of, write_decompressed
from votary.instances.instance import Check
from votary.instances.minizinc_data import split
from votary.instances.minizinc_source import included_files
from votary.instances.reading import read_quietly
from votary.runner.background import in_background
from votary.runner.limits import Limits
from votary.solvers.identity import digest, stamp
from votary.solvers.sized_cache import SizedCache

_Path = str | os.PathLike[str]
Instances = _Path | Iterable[_Path] | Mapping[str, _Path]

# Tight limits on runs should not keep an ordinary instance from being read.
LEAST_SECONDS, LEAST_MEMORY = 3.0, 256 << 20
_CACHED_BYTES, _BYTES_PER_PART = 512 << 20, 200


@dataclass(frozen=True, kw_only=True)
class Review:
    """What the instance says about an answer: ``fault`` is what is wrong with its solution.

    ``is_capped`` if the objective has no bounds, and has reached the one that a solver was given.
    """

    sense: str | None = None
    objective: float | None = None
    checked: bool = False
    fault: str = ""
    is_capped: bool = False

    @classmethod
    def of(cls, instance: Instance, check: Check | None, printed: float | None) -> Review:
        """Sum up a solution's check, whose objective replaces the one that was printed."""
        sense = None if instance.goal == "satisfy" else instance.goal
        verdict, reason, value = check or ("undecided", "", None)
        if verdict == "violated":
            return cls(sense=sense, fault=reason)
        objective = (printed if value is None else value) if sense else None
        checked = verdict == "valid" and not (sense and value is None)
        is_capped = objective is not None and _core.is_at_invented_bound(instance.core, objective)
        return cls(sense=sense, objective=objective, checked=checked, is_capped=is_capped)


@dataclass(frozen=True)
class InstanceFile:
    """An instance's file, or a MiniZinc model and its data, by absolute path.

    Attributes
    ----------
    includes : tuple of Path
        The user's own files that a MiniZinc model includes.
    stamp : str
        Changes whenever the file may have, which saves reading it again for its ``digest``.
    format : str or None
        None if Votary does not read it; the user's own solver still may.
    digest : str
        Of its content, and after a ``+`` that of its includes. Only a study needs it, and gets it
        from `list_files`.
    too_large_for : {"time", "memory"} or None
        The limit that reading it has passed. It is not read again, so solutions go unchecked.
    """

    files: tuple[Path, ...]
    size: int
    stamp: str
    format: str | None
    digest: str = ""
    includes: tuple[Path, ...] = ()
    too_large_for: Literal["time", "memory"] | None = None

    @classmethod
    def at(
        cls, path: Path, known: Mapping[str, tuple[str, str | None]] = {}, data: Sequence[Path] = ()
    ) -> InstanceFile:
        """Find a file's format, unless its stamp is among the ``known`` with digest and format."""
        path = path.absolute()
        files = tuple(files_of(path))
        files += tuple(file.absolute() for file in data)
        includes = tuple(included_files(files))
        stamps = " ".join(map(stamp, (*files, *includes)))
        content, format = known.get(stamps, ("", None))
        if format is None:
            with suppress(ValueError):
                format = format_of(path)
        return cls(files, files[-1].stat().st_size, stamps, format, content, includes)

    @property
    def is_flatzinc(self) -> bool:
        """Whether solvers print its solutions in FlatZinc's way."""
        return self.format in ("flatzinc", "minizinc")

    def unpacked(self, scratch: Path) -> Path:
        """Return the first file in a form that solvers read, which may lie in ``scratch``."""
        path = self.files[0]
        if not path.is_file():
            raise FileNotFoundError(f"{path} is not there for the machine that runs the solver")
        if path.suffix.lower() in _core.COMPRESSION_SUFFIXES:
            path = scratch / "unpacked" / path.stem
            path.parent.mkdir()
            write_decompressed(self.files[0], path)
        return path

    def values(self, solution: str) -> dict[str, Any]:
        """Return each variable's value in a solution, as an `Outcome` or an event holds it."""
        return read_cached(self).values(self.as_printed(solution))

    def review(
        self, solution: str, objective: float | None, limits: Limits | None = None
    ) -> Review:
        """Check a printed solution, whose objective then replaces the one that was printed.

        ``limits`` are those of its run.
        """
        if self.too_large_for:
            return Review(objective=objective)
        try:
            instance = read_cached(self, limits and reading_limits(limits))
        except ValueError:
            return Review(objective=objective)
        check = None
        if solution:
            with suppress(ValueError):
                check = instance.check(self.as_printed(solution))
        return Review.of(instance, check, objective)

    def as_printed(self, solution: str) -> str:
        """Return a solution as the output that `Instance` reads it from."""
        return f"{solution}\n----------\n" if self.is_flatzinc else solution


_instances: SizedCache[tuple[object, ...], tuple[Instance, float]] = SizedCache(_CACHED_BYTES)
forget_instances = _instances.clear


def read_cached(file: InstanceFile, limits: Limits | None = None) -> Instance:
    """Read an instance without notices, with MiniZinc held to ``limits``. No error is cached."""
    return read_timed(file, limits)[0]


def read_timed(
    file: InstanceFile, limits: Limits | None, abandoned: Callable[[], bool] = lambda: False
) -> tuple[Instance, float]:
    """As `read_cached`, with the CPU seconds that the instance took when it was read.

    Raises CancelledError once ``abandoned()``.
    """
    return _instances.get((file.files, file.stamp), lambda: _read(file, limits, abandoned))


def reading_limits(limits: Limits) -> Limits:
    """Return what reading and measuring an instance may use, given the limits of a run."""
    memory = limits.memory and max(limits.memory, LEAST_MEMORY)
    return Limits(max(limits.cutoff, LEAST_SECONDS), memory)


def _read(
    file: InstanceFile, limits: Limits | None, abandoned: Callable[[], bool]
) -> tuple[tuple[Instance, float], int]:
    """Return the instance with its seconds, and roughly the bytes that it takes."""
    read = partial(read_quietly, file.files, limits, abandoned)
    if file.format == "minizinc":
        start, instance = time.thread_time(), read()
        seconds = time.thread_time() - start + getattr(instance, "flattening_seconds", 0)
    else:
        instance, seconds = in_background(read, abandoned)
    parts = instance.n_variables + instance.n_constraints
    return (instance, seconds), max(4 * file.size, _BYTES_PER_PART * (parts + 100))


def locate(instances: Instances) -> dict[str, Path]:
    """Return each instance's path by name, and raise if one is not there."""
    if isinstance(instances, Mapping):
        paths = {name: Path(path) for name, path in instances.items()}
    else:
        paths = find_instances(instances)
    if not paths:
        raise ValueError("there are no instances")
    for path in paths.values():
        if not (path.is_file() or split(path)):
            raise FileNotFoundError(f"{path}: no such instance file or folder")
    # A file's name may hold bytes that are not text, which a study could not store.
    return {os.fsencode(name).decode(errors="backslashreplace"): paths[name] for name in paths}


def list_files(
    paths: Mapping[str, Path],
    known: Mapping[str, tuple[str, str | None]],
    progress: Callable[[int, int], None],
) -> dict[str, InstanceFile]:
    """Identify each file, reading only those whose stamp is not ``known``."""
    files = {}
    for name, path in paths.items():
        file = InstanceFile.at(path, known)
        files[name] = replace(file, digest=file.digest or _content(file))
        progress(len(files), len(paths))
    return files


def _content(file: InstanceFile) -> str:
    groups = filter(None, (file.files, file.includes))
    return " + ".join(" ".join(map(digest, group)) for group in groups)
