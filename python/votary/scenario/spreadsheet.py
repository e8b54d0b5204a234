"""Keeping names from being taken for formulas when a CSV file is opened in a spreadsheet."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _needs_guard(name: str) -> bool:
    # Looking past apostrophes makes the guard reversible for a name that starts with one.
    return name.lstrip("' ").startswith(_FORMULA_STARTS)


def as_text(cell: str) -> str:
    """Return a name as a CSV cell that a spreadsheet shows and never evaluates."""
    return f"'{cell}" if _needs_guard(cell) else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell
