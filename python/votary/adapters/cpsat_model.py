"""CP-SAT models in memory: measuring them, and saving them as instance files.

OR-Tools gives out the binary form only as a file, so measuring writes a temporary one. On Linux
that stays in memory.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from votary._core import instances as _core
from votary.atomic import write_atomically
from votary.instances import Instance

_BINARY, _TEXT = ".pb", (".pb.txt", ".pbtxt")
_OWN_FILES = Path("/proc/self/fd")


def to_instance(model: Any) -> Instance:
    """Return the instance that a ``CpModel`` states, leaving the model unchanged.

    Raises
    ------
    ValueError
        If the model is malformed, as when it uses a variable of another model.
    """
    if not (len(model.proto.variables) or len(model.proto.constraints)):
        from votary.instances import InstanceBuilder

        return InstanceBuilder().build()
    return Instance(_core.parse_cpsat(_serialised(model, _BINARY)))


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Save a ``CpModel`` as an instance file, which Votary can measure, run and train on.

    Parameters
    ----------
    model
        A CP-SAT ``CpModel``.
    path
        Ends in ``.pb`` for OR-Tools' binary form, or in ``.pb.txt`` or ``.pbtxt`` for its text.
    """
    name = os.fspath(path).lower()
    if not name.endswith((_BINARY, *_TEXT)):
        raise ValueError(f"{os.fspath(path)}: name a CP-SAT model .pb, .pb.txt or .pbtxt")
    write_atomically(path, [_serialised(model, _TEXT[0] if name.endswith(_TEXT) else _BINARY)])


def _serialised(model: Any, suffix: str) -> bytes:
    # OR-Tools gives the binary form only as a file, and reading its fields can alter the model.
    with _scratch_file(suffix) as path:
        if not model.export_to_file(str(path)):
            raise OSError(f"OR-Tools could not write the model to {path}")
        return path.read_bytes()


@contextmanager
def _scratch_file(suffix: str) -> Iterator[Path]:
    """Yield a path to write, in memory where possible, since a busy disk can triple the time."""
    if suffix == _BINARY and hasattr(os, "memfd_create") and _OWN_FILES.is_dir():
        with os.fdopen(os.memfd_create("votary"), "rb") as file:
            yield _OWN_FILES / str(file.fileno())
    else:
        with tempfile.TemporaryDirectory(prefix="votary-") as folder:
            yield Path(folder, "model" + suffix)
