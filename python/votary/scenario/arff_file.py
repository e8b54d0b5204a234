"""ARFF files, as ASlib uses them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import arff

from votary.atomic import write_atomically
from votary.scenario.sheet import Cells, Sheet, as_block, rows_per_block, value_as_name

_PLAIN = re.compile(r"[\w./=+:-]+")


def open_arff(path: Path) -> tuple[Sheet, dict[str, list[str]]]:
    """Return the file as a sheet, and the values that each nominal column may hold."""
    with _decoding(path) as (table, _):
        # The library leaves the escapes in attribute names.
        columns = [(_unescape(name), kind) for name, kind in table["attributes"]]

    def blocks() -> Iterator[tuple[Sequence[int], Cells]]:
        with _decoding(path) as (table, position):
            while True:
                places, cells = [], []
                for row in islice(table["data"], rows_per_block(len(columns))):
                    places.append(position.line)
                    cells += row
                if not places:
                    return
                yield places, as_block(cells, len(columns))

    sheet = Sheet(str(path), "line", [name for name, _ in columns], blocks, value_as_name)
    return sheet, {name: kind for name, kind in columns if isinstance(kind, list)}


class _Position:
    """Counts the lines that the library has taken, which it does not report when streaming."""

    line = 0

    def track(self, lines: Iterable[str]) -> Iterator[str]:
        for self.line, text in enumerate(lines, 1):  # noqa: B020
            yield text


@contextmanager
def _decoding(path: Path) -> Iterator[tuple[dict[str, Any], _Position]]:
    position = _Position()
    with path.open(encoding="utf-8-sig") as file:
        try:
            yield arff.load(position.track(file), return_type=arff.DENSE_GEN), position
        except arff.ArffException as error:
            # The library formats its message twice, which fails on a % in the file.
            problem = error.message.replace("%d", str(position.line), 1)
            raise ValueError(f"{path}: {problem:.200}") from None
        except UnicodeDecodeError:
            raise ValueError(f"{path}: not UTF-8 text") from None
        except (ValueError, IndexError, OverflowError, csv.Error) as error:
            raise ValueError(f"{path}, line {position.line}: not valid ARFF ({error})") from None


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
