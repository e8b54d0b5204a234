"""From a file or a model in memory to an instance."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

from votary._core import instances as _core
from votary.instances.files import is_minizinc, minizinc_files
from votary.instances.instance import Instance

InstanceSource: TypeAlias = "str | os.PathLike[str] | Instance | Any"
"""A path, an instance, a ``cpmpy.Model`` or a CP-SAT ``CpModel``."""

# By package and class name, so that neither library is imported to ask.
_HOSTS = {("cpmpy", "Model"): "cpmpy", ("ortools", "CpModel"): "cpsat"}

_log = logging.getLogger("votary")


def read_instance(
    path: str | os.PathLike[str], *, data: Sequence[str | os.PathLike[str]] = ()
) -> Instance:
    """Read a constraint instance from a file, plain or compressed.

    Parameters
    ----------
    path
        An XCSP3, XCSP 2, FlatZinc, Minion, DIMACS CNF or CP-SAT file; or, if ``minizinc`` is
        installed, a MiniZinc model, or a data file that lies beside its model.
    data
        The data files of a MiniZinc model, wherever they lie.

    Raises
    ------
    ValueError
        If the content is not a valid instance; the message names the file and the line.
    OSError
        If the file cannot be read.
    """
    if is_minizinc(path):
        from votary.instances.minizinc import flatten

        given = [data] if isinstance(data, str | os.PathLike) else data
        core = flatten([*minizinc_files(path), *map(Path, given)])
    elif data:
        raise ValueError(f"{os.fspath(path)}: only a MiniZinc model takes data files")
    else:
        core = _core.read(path)
    if unknown := core.unknown_kinds():
        _log.warning(
            "%s: counted by their variables alone, since their meaning is not known: %s",
            os.fspath(path),
            ", ".join(unknown),
        )
    return Instance(core)


def host_of(model: object) -> str | None:
    """Return ``"cpmpy"`` or ``"cpsat"`` for a model of that library, and otherwise None."""
    for base in type(model).__mro__:
        if host := _HOSTS.get((base.__module__.partition(".")[0], base.__name__)):
            return host
    return None


def as_instance(source: InstanceSource) -> Instance:
    """Make an instance of a path, a ``cpmpy.Model`` or a CP-SAT ``CpModel``, unless it is one."""
    if isinstance(source, Instance):
        return source
    if isinstance(source, str | os.PathLike):
        return read_instance(source)
    if host := host_of(source):
        instance: Instance = import_module(f"votary.adapters.{host}_model").to_instance(source)
        return instance
    raise TypeError(
        "expected a path, an Instance, a cpmpy.Model or a CP-SAT CpModel, "
        f"not {type(source).__name__}"
    )
