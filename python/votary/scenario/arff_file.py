"""ARFF files, as ASlib uses them."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import arff

from votary.atomic import write_atomically
from votary.scenario.sheet import Cells, Sheet, as_block, rows_per_block, value_as_name

Kind = str | list[str]
"""An attribute's type, or its nominal values."""

_PLAIN = re.compile(r"[\w./=+:-]+")


def open_arff(path: Path) -> tuple[Sheet, dict[str, list[str]]]:
    """Return the file as a sheet, and the values that each nominal column may hold."""
    with _opened(path) as file:
        header = []
        for line in file:
            header.append(line)
            if line.lstrip().lower().startswith("@data"):
                break
    attributes = _decode(path, header, [], 0)[0]
    kinds = [kind for _, kind in attributes]

    def blocks() -> Iterator[tuple[Sequence[int], Cells]]:
        with _opened(path) as file:
            lines, start = islice(file, len(header), None), len(header) + 1
            while block := list(islice(lines, 4 * rows_per_block(len(kinds)))):
                places: Sequence[int] = range(start, start + len(block))
                if (cells := _split_plain(block, kinds)) is None:
                    _, places, cells = _decode(path, header, block, start)
                yield places, as_block(cells, len(kinds))
                start += len(block)

    # The library leaves the escapes in attribute names.
    names = [_unescape(name) for name, _ in attributes]
    levels = {name: kind for name, kind in zip(names, kinds, strict=True) if isinstance(kind, list)}
    return Sheet(str(path), "line", names, blocks, value_as_name), levels


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    with path.open(encoding="utf-8-sig") as file:
        try:
            yield file
        except UnicodeDecodeError:
            raise ValueError(f"{path}: not UTF-8 text") from None


def _split_plain(lines: list[str], kinds: Sequence[Kind]) -> list[Any] | None:
    """Return the cells of lines that need nothing but splitting, as most do; or else None."""
    text, width = "".join(lines).removesuffix("\n"), len(kinds)
    if kinds[0] != "STRING" or any(mark in text for mark in "'\"{% \t"):
        return None
    if {line.count(",") for line in lines} != {width - 1}:
        return None
    cells: list[Any] = text.replace("\n", ",").split(",")
    for column, kind in enumerate(kinds):
        if isinstance(kind, list) and not {*kind, "?"}.issuperset(cells[column::width]):
            return None
    if "?" in text or "" in cells:
        return [math.nan if cell in ("?", "") else cell for cell in cells]
    return cells


def _decode(
    path: Path, header: list[str], lines: list[str], start: int
) -> tuple[list[tuple[str, Kind]], list[int], list[Any]]:
    """Return the columns, and the line numbers and cells of ``lines``, which begin at ``start``."""
    place = 0

    def counted() -> Iterator[str]:
        nonlocal place
        for number, line in chain(enumerate(header, 1), enumerate(lines, start)):
            place = number
            yield line

    places, cells = [], []
    try:
        table = arff.load(counted(), return_type=arff.DENSE_GEN)
        for row in table["data"]:
            places.append(place)
            cells += row
    except arff.ArffException as error:
        # The library's own formatting knows no line here, and fails on a % in the file.
        raise ValueError(f"{path}: {error.message.replace('%d', str(place), 1):.200}") from None
    except (ValueError, IndexError, OverflowError, csv.Error) as error:
        raise ValueError(f"{path}, line {place}: not valid ARFF ({error})") from None
    return table["attributes"], places, cells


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
