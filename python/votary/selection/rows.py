"""Turning what callers pass into rows of attributes in the panel's order."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from votary.selection.fitted import Row


def row_getter(names: Sequence[str]) -> Callable[[Mapping[str, Any]], Row]:
    """Return the quickest function from a dict to its row; it checks nothing."""
    return itemgetter(*names) if len(names) > 1 else partial(checked_row, names)


def checked_row(names: Sequence[str], attributes: Mapping[str, Any]) -> Row:
    """Return the named attributes as floats, with NaN for None."""
    _check_present(names, attributes.keys())
    return tuple(_number(name, attributes[name]) for name in names)


def as_matrix(names: Sequence[str], table: Any) -> NDArray[np.float64]:
    """Return the named columns of a Scenario or DataFrame, or a matrix that has just those."""
    import numpy as np

    from votary.scenario import Scenario

    if isinstance(table, Scenario):
        column_of = {name: column for column, name in enumerate(table.feature_names)}
        _check_present(names, column_of)
        return table.features[:, [column_of[name] for name in names]]
    if hasattr(table, "columns"):
        _check_present(names, list(table.columns))
        table = table[list(names)]
    matrix = np.asarray(table, dtype=np.float64)
    if matrix.ndim != 2 or matrix.shape[1] != len(names):
        raise ValueError(
            f"expected a row per instance and a column for each of the {len(names)} "
            f"`feature_names`, not the shape {matrix.shape}"
        )
    return matrix


def _check_present(names: Sequence[str], given: Collection[Any]) -> None:
    missing = [name for name in names if name not in given]
    if not missing:
        return
    from difflib import get_close_matches

    from votary.scenario.names import listing

    spare = {str(name).lower(): name for name in given if name not in names}
    close = get_close_matches(missing[0].lower(), spare, 1)
    hint = f"is {spare[close[0]]!r} misspelt?" if close else "give NaN for what was not measured"
    raise ValueError(f"missing from the attributes: {listing(missing)}; {hint}")


def _number(name: str, value: Any) -> float:
    try:
        return float("nan" if value is None else value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"attribute {name!r} is {value!r:.60}, which is not a number") from None
