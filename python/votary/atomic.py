"""Writing a file so that a crash leaves either the old one or the new one."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], chunks: Iterable[bytes | memoryview]) -> None:
    """Replace the file at ``path`` with ``chunks``, or raise and leave it as it was."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or pipe, such as /dev/stdout, must not be replaced by a file.
            with Path(path).open("wb") as stream:
                stream.writelines(chunks)
        else:
            _replace(Path(path).resolve(), chunks)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _replace(target: Path, chunks: Iterable[bytes | memoryview]) -> None:
    partial = target.with_name(f".votary-{os.urandom(6).hex()}")
    try:
        with partial.open("xb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
