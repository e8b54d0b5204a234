"""CSV files as spreadsheets save them: any usual separator, with titles and empty rows."""

from __future__ import annotations

import csv
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from votary.scenario import vocabulary
from votary.scenario.sheet import Cells, Sheet, as_block, rows_per_block
from votary.scenario.spreadsheet import from_text

if TYPE_CHECKING:
    from _csv import Reader

# The comma is last: it loses a tie, because it is also a decimal mark.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 60


def open_csv(path: Path) -> Sheet:
    """Find the separator and the header of the table in a UTF-8 text file."""
    with _opened(path) as file:
        lines = list(islice(file, _SAMPLE_LINES))
        samples = {separator: list(_reader(lines, separator)) for separator in _SEPARATORS}
    separator = max(
        samples,
        key=lambda mark: (_regularity(samples[mark]), any(map(_names_instances, samples[mark]))),
    )
    if not _regularity(samples[separator]):
        raise ValueError(f"{path}: no table found; it needs a header row and two or more columns")
    start = _header_row(samples[separator])
    header = [_to_name(cell) for cell in samples[separator][start]]
    header = header[: _used_width(header)]

    def blocks() -> Iterator[tuple[Sequence[int], Cells]]:
        with _opened(path) as file:
            reader, size = _reader(file, separator), rows_per_block(len(header))
            next(islice(reader, start, None))
            places, cells = [], []
            for row in reader:
                if len(row) != len(header) or not row[0]:
                    if not _used_width(row):
                        continue
                    row = _fitted(row, len(header), f"{path}, line {reader.line_num}")
                places.append(reader.line_num)
                cells += row
                if len(places) == size:
                    yield places, as_block(cells, len(header))
                    places, cells = [], []
            yield places, as_block(cells, len(header))

    return Sheet(str(path), "line", header, blocks, _to_name, separator)


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            yield file
        except UnicodeDecodeError:
            raise ValueError(f'{path}: not UTF-8 text; save it as "CSV UTF-8"') from None
        except csv.Error as error:
            raise ValueError(f"{path}: {error}; is a quotation mark left open?") from None


def _reader(lines: TextIO | list[str], separator: str) -> Reader:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _to_name(cell: str) -> str:
    return from_text(unicodedata.normalize("NFC", cell.strip()))


def _used_width(row: Sequence[str]) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip()), 0)


def _regularity(rows: list[list[str]]) -> int:
    """Count the rows that have the most usual number of cells, of two or more."""
    return max(Counter(len(row) for row in rows if _used_width(row) > 1).values(), default=0)


def _names_instances(row: list[str]) -> bool:
    return _used_width(row) > 1 and vocabulary.find(row, vocabulary.INSTANCE) is not None


def _header_row(rows: list[list[str]]) -> int:
    """Return the first row that names the instance column, or else the first that is full."""
    widths = Counter(width for row in rows if (width := _used_width(row)) > 1)
    usual = max(widths, key=lambda width: (widths[width], width))

    def likeness(index: int) -> tuple[bool, bool]:
        row = rows[index]
        width = _used_width(row)
        named = _names_instances(row)
        return named, named or (width >= usual and all(map(str.strip, row[1:width])))

    return max((index for index, row in enumerate(rows) if _used_width(row) > 1), key=likeness)


def _fitted(row: list[str], width: int, place: str) -> list[str]:
    if len(row) < width:
        raise ValueError(f"{place}: the header has {width} cells, but this row only {len(row)}")
    if _used_width(row) > width:
        raise ValueError(
            f"{place}: the header has {width} cells, but this row {_used_width(row)}; name every "
            "column, and quote a cell that holds the separator"
        )
    return row[:width]
