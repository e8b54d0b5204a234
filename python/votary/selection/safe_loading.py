"""Storing scikit-learn classifiers through skops, so that loading runs no code from the file."""

from __future__ import annotations

from typing import Any
from zipfile import ZIP_DEFLATED

from votary.extras import needs_extra


def dumps(parts: dict[str, Any]) -> bytes:
    """Return ``parts`` as bytes, or refuse now what `loads` would refuse later."""
    with needs_extra("sklearn", "Saving a panel of classifiers"):
        from skops import io
    try:
        stored: bytes = io.dumps(parts, compression=ZIP_DEFLATED, compresslevel=1)
    except TypeError as error:
        raise ValueError(f"a member cannot be saved: {error}") from error
    if untrusted := sorted(set(io.get_untrusted_types(data=stored)) - _trusted()):
        raise ValueError(
            f"a member cannot be saved, since loading {', '.join(untrusted)} could run code; "
            "use scikit-learn's or Votary's classifiers, or pickle the selector for your own use"
        )
    return stored


def loads(stored: bytes) -> dict[str, Any]:
    """Read what `dumps` wrote."""
    with needs_extra("sklearn", "Loading a panel of classifiers"):
        from skops import io
    try:
        parts: dict[str, Any] = io.loads(stored, trusted=sorted(_trusted()))
    except Exception as error:  # Damage surfaces as any error of zipfile, NumPy or an estimator.
        raise ValueError(f"its classifiers cannot be read: {error}") from error
    return parts


def _trusted() -> set[str]:
    from votary.selection.paper import TRUSTED_TYPES

    return {*TRUSTED_TYPES}
