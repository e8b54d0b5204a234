"""ARFF files, as ASlib uses them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import arff
import numpy as np

from votary.atomic import write_atomically
from votary.scenario.sheet import Cells, Sheet, rows_per_block, value_as_name

_PLAIN = re.compile(r"[\w./=+:-]+")


def open_arff(path: Path) -> tuple[Sheet, dict[str, list[str]]]:
    """Return the file as a sheet, and the values that each nominal column may hold."""
    with _decoding(path) as table:
        # The library leaves the escapes in attribute names.
        columns = [(_unescape(name), kind) for name, kind in table["attributes"]]

    def blocks() -> Iterator[tuple[Sequence[int], Cells]]:
        with _decoding(path) as table:
            first = 1
            while rows := list(islice(table["data"], rows_per_block(len(columns)))):
                yield range(first, first + len(rows)), np.array(rows, object)
                first += len(rows)

    sheet = Sheet(str(path), "data row", [name for name, _ in columns], blocks, value_as_name)
    return sheet, {name: kind for name, kind in columns if isinstance(kind, list)}


@contextmanager
def _decoding(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8-sig") as file:
        try:
            yield arff.load(file, return_type=arff.DENSE_GEN)
        except (arff.ArffException, ValueError) as error:
            raise ValueError(f"{path}: {error}") from None


def _unescape(name: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), name)


def quote(name: str) -> str:
    """Return a name as an ARFF token."""
    if _PLAIN.fullmatch(name):
        return name
    mark = '"' if "'" in name else "'"
    escaped = re.sub(rf"""[\\\x00-\x1f{mark}]|^['"]|['"]\Z""", lambda m: f"\\{ord(m[0]):03o}", name)
    return f"{mark}{escaped}{mark}"


def write_arff(
    path: Path, relation: str, columns: Iterable[tuple[str, str]], lines: Iterable[str]
) -> None:
    """Write ``columns`` of names and types, and ``lines`` of data that are already quoted."""
    header = [
        f"@RELATION {quote(relation)}\n",
        *(f"@ATTRIBUTE {quote(name)} {kind}" for name, kind in columns),
        "\n@DATA",
    ]
    write_atomically(path, (f"{line}\n".encode() for line in chain(header, lines)))
