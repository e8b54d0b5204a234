"""A table of cells from any source, read into arrays a block of rows at a time."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from votary.scenario.assembly import Labels
from votary.scenario.names import listing

Cells = NDArray[np.object_]

# Small enough that a block's Python objects stay in the processor's cache.
_CELLS_PER_BLOCK = 1 << 13


class NumeralError(ValueError):
    """A cell is refused for a better reason than that it is not a number."""


def rows_per_block(width: int) -> int:
    """Return how many rows of ``width`` cells make a block."""
    return max(1, _CELLS_PER_BLOCK // max(1, width))


def as_block(cells: list[Any], width: int) -> Cells:
    """Return cells that are listed row after row as a block."""
    return np.fromiter(cells, object, len(cells)).reshape(-1, width)


def value_as_name(cell: Any) -> str:
    """Return the name in a cell that has a type: 7.0 names "7", and a null names nothing."""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else repr(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


@dataclass(frozen=True)
class Columns:
    """Columns read from a sheet, with the place of each row in it."""

    text: dict[str, Labels]
    numbers: NDArray[np.float64]
    places: NDArray[np.intp]


@dataclass(frozen=True)
class Sheet:
    """Named columns of cells.

    Attributes
    ----------
    source, unit : str
        What messages call the sheet and its rows, as in "runs.csv, line 14".
    blocks : callable
        Yields the places of some rows and their cells, from the top.
    to_text : callable
        Gives the name that a cell holds.
    separator : str or None
        What parts the cells in a text file.
    """

    source: str
    unit: str
    header: Sequence[str]
    blocks: Callable[[], Iterator[tuple[Sequence[int], Cells]]]
    to_text: Callable[[Any], str]
    separator: str | None = None

    def error(self, place: int, problem: str) -> ValueError:
        """Return the error for a ``problem`` in one row."""
        return ValueError(f"{self.source}, {self.unit} {place}: {problem}")

    def indices(self, names: Iterable[str]) -> list[int]:
        """Return the position of each named column."""
        wanted, counts = list(names), Counter(self.header)
        if absent := [name for name in wanted if not counts[name]]:
            raise ValueError(f"{self.source}: there is no column {listing(absent)}")
        if repeated := [name for name in dict.fromkeys(wanted) if counts[name] > 1]:
            raise ValueError(f"{self.source}: more than one column is named {listing(repeated)}")
        index_of = {name: index for index, name in enumerate(self.header)}
        return [index_of[name] for name in wanted]

    def read(
        self,
        text: Sequence[str],
        numeric: Sequence[str],
        to_number: Callable[[Any], float] = float,
        *,
        plain: bool = True,
    ) -> Columns:
        """Read the ``text`` and ``numeric`` columns.

        ``to_number`` raises ``ValueError`` for a cell that it refuses. If ``plain``, it agrees
        with ``float`` wherever that works, which is much faster.
        """
        text_at, numeric_at = self.indices(text), self.indices(numeric)
        coders = [_Coder(self.to_text) for _ in text]
        numbers, places = array("d"), array("q")
        for where, cells in self.blocks():
            for coder, index in zip(coders, text_at, strict=True):
                coder.add(cells[:, index].tolist())
            values = self._numbers(where, cells[:, numeric_at], numeric, to_number, plain)
            numbers.frombytes(values.tobytes())
            places.extend(where)
        return Columns(
            {name: coder.labels() for name, coder in zip(text, coders, strict=True)},
            np.asarray(numbers).reshape(len(places), len(numeric)),
            np.asarray(places, np.intp),
        )

    def _numbers(
        self,
        places: Sequence[int],
        cells: Cells,
        names: Sequence[str],
        to_number: Callable[[Any], float],
        plain: bool,
    ) -> NDArray[np.float64]:
        if plain:
            with suppress(ValueError, TypeError, OverflowError):
                return cells.astype(np.float64)
        flat, numbers = cells.ravel().tolist(), array("d")
        try:
            numbers.extend(map(to_number, flat))
        except (ValueError, OverflowError) as error:
            row, column = divmod(len(numbers), len(names))
            cell = str(flat[len(numbers)])[:60]
            problem = error if isinstance(error, NumeralError) else "is not a number"
            raise self.error(places[row], f"{names[column]} {cell!r} {problem}") from None
        return np.asarray(numbers)


class _Coder(dict[Any, int]):
    """Numbers the names in a column, cleaning each distinct cell once."""

    def __init__(self, to_text: Callable[[Any], str]) -> None:
        self._to_text = to_text
        self._names: dict[str, int] = {}
        self._codes = [np.empty(0, np.intp)]

    def __missing__(self, cell: Any) -> int:
        code = self[cell] = self._names.setdefault(self._to_text(cell), len(self._names))
        return code

    def add(self, cells: list[Any]) -> None:
        self._codes.append(np.fromiter(map(self.__getitem__, cells), np.intp, len(cells)))

    def labels(self) -> Labels:
        return Labels(list(self._names), np.concatenate(self._codes))
