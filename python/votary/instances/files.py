"""Instance files on disk: finding them, naming them and unpacking them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from votary._core import instances as _core

_SUFFIXES = tuple(
    suffix + compression
    for suffix in _core.SUFFIXES
    for compression in ["", *_core.COMPRESSION_SUFFIXES]
)


def find_instances(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
) -> dict[str, Path]:
    """Map a name to each instance file in ``paths``, which are files and folders.

    A folder is searched in sorted order, with its subfolders, for files with a known ending that
    are not hidden. Their names are their paths from that folder, with forward slashes. Any other
    path is kept as it is, under its last part, and reading it tells what is wrong with it. Names
    that would clash start from as many folders further up as it takes.

    Raises
    ------
    ValueError
        If there is no instance at all.
    """
    given = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(p) for p in paths]
    found: dict[tuple[str, ...], tuple[Path, int]] = {}
    for path in given:
        whole = Path(os.path.abspath(path)).parts  # noqa: PTH100 - links keep their own names
        for inside in _search(path, ()) if path.is_dir() else [()]:
            found.setdefault(whole + inside, (path.joinpath(*inside), max(len(inside), 1)))
    if not found:
        endings = ", ".join(_core.SUFFIXES)
        places = ", ".join(map(str, given))
        raise ValueError(f"no instances in {places}: looked for {endings}, plain or compressed")
    names = _distinct_names({parts: length for parts, (_, length) in found.items()})
    return {names[parts]: path for parts, (path, _) in found.items()}


def format_of(path: str | os.PathLike[str]) -> str:
    """Name a file's format: xcsp3, xcsp2, flatzinc, minion or dimacs."""
    return _core.format_of(path)


def write_decompressed(path: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Write the content of the file at ``path`` to ``target``, without any compression."""
    if Path(target).exists() and Path(target).samefile(path):
        raise ValueError(f"{os.fspath(path)}: cannot be decompressed onto itself")
    _core.decompress(path, target)


def _search(folder: Path, above: tuple[Path, ...]) -> Iterator[tuple[str, ...]]:
    """Yield the parts of each instance's path from ``folder``."""
    real = folder.resolve()
    if real in above:  # A link back to a folder that is being searched.
        return
    with os.scandir(folder) as listing:
        entries = sorted((entry.name, entry.is_dir()) for entry in listing if entry.name[0] != ".")
    for name, is_folder in entries:
        if is_folder:
            yield from ((name, *inside) for inside in _search(folder / name, (*above, real)))
        elif name.lower().endswith(_SUFFIXES):
            yield (name,)


def _distinct_names(lengths: dict[tuple[str, ...], int]) -> dict[tuple[str, ...], str]:
    """Name each path by its last parts, lengthening those that clash."""
    while True:
        bearers = defaultdict(list)
        for parts, length in lengths.items():
            bearers[parts[-length:]].append(parts)
        clashing = [parts for group in bearers.values() if len(group) > 1 for parts in group]
        if not clashing:
            return {group[0]: Path(*name).as_posix() for name, group in bearers.items()}
        for parts in clashing:
            lengths[parts] += 1
