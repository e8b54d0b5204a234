"""DataFrames as sheets, without importing the library that made them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from votary.scenario.sheet import Cells, Sheet, rows_per_block, value_as_name


def open_frame(frame: Any, source: str) -> Sheet:
    """Return a pandas or Polars DataFrame, or a mapping of names to columns, as a sheet."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        named = _pandas_columns(frame)
    elif isinstance(frame, Mapping):
        named = [(name, np.array(column, object)) for name, column in frame.items()]
    elif hasattr(frame, "columns"):
        named = [(name, np.asarray(frame[name])) for name in frame.columns]
    else:
        raise TypeError(f"{source} must be a path or a DataFrame, not {type(frame).__name__}")
    columns = [_durations_as_seconds(column) for _, column in named]
    if len({column.shape for column in columns}) != 1 or columns[0].ndim != 1:
        raise ValueError(f"{source} must have columns, all of one length")

    def blocks() -> Iterator[tuple[Sequence[int], Cells]]:
        count, size = len(columns[0]), 16 * rows_per_block(len(columns))
        for start in range(0, count, size):
            places = range(start, min(start + size, count))
            cells = np.empty((len(places), len(columns)), object)
            for index, column in enumerate(columns):
                cells[:, index] = column[start : start + size]
            yield places, cells

    return Sheet(source, "row", [value_as_name(name) for name, _ in named], blocks, value_as_name)


def _pandas_columns(frame: Any) -> list[tuple[Any, NDArray[Any]]]:
    def values(column: Any) -> NDArray[Any]:
        native = isinstance(column.dtype, np.dtype)
        return np.asarray(column if native else column.to_numpy(object, na_value=None))

    index = [
        (name, values(frame.index.get_level_values(level)))
        for level, name in enumerate(frame.index.names)
    ]
    columns = [(name, values(column)) for name, column in frame.items()]
    row_numbers = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    if row_numbers and columns and columns[0][1].dtype == object:
        return columns
    return index + columns


def _durations_as_seconds(column: NDArray[Any]) -> NDArray[Any]:
    return column / np.timedelta64(1, "s") if column.dtype.kind == "m" else column
