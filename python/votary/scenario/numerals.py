"""Numbers as people write them: either decimal mark, grouped digits, or a word instead."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from votary.scenario import vocabulary
from votary.scenario.sheet import Columns, NumeralError, Sheet

_OTHER = {".": ",", ",": "."}
_SPACES = " \u00a0\u202f'\u2019"
_SECONDS_IN = {"ms": 0.001, "s": 1, "sec": 1, "min": 60, "h": 3600}
_WITH_UNIT = re.compile(rf"([\d.,{_SPACES}]*\d)\s*({'|'.join(_SECONDS_IN)})")
_AROUND_DIGITS = re.compile(rf"^(<\s*|\d+:\d\d:)|\s?(%|{'|'.join(_SECONDS_IN)})$")
_CLOCK = re.compile(r"(\d+):(\d\d):(\d\d(?:[.,]\d+)?)")

RUN_WORDS = dict.fromkeys(vocabulary.UNSOLVED, math.inf)
ATTRIBUTE_WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}


def read_columns(
    sheet: Sheet,
    text: Sequence[str],
    numeric: Sequence[str],
    words: Mapping[str, float],
    decimal: str | None,
) -> Columns:
    """Read columns whose numbers may be replaced by ``words``, or missing."""
    mark = decimal or _decimal_mark(sheet, numeric)
    return sheet.read(text, numeric, number_reader(mark, words), plain=mark == ".")


def number_reader(mark: str, words: Mapping[str, float]) -> Callable[[Any], float]:
    """Return a function from a cell to its number, which raises ``ValueError`` if it has none."""
    groups = _OTHER[mark] + _SPACES
    grouped = re.compile(rf"[+-]?[1-9]\d{{0,2}}([{groups}]\d{{3}})+([{mark}]\d*)?")

    @lru_cache(maxsize=1024)
    def unusual(cell: str) -> float:
        word = vocabulary.key(cell)
        if word in vocabulary.NO_VALUE:
            return math.nan
        if word in words:
            return words[word]
        if "timeout" in words:
            if cell.startswith(">"):
                return words["timeout"]
            if bound := re.fullmatch(r"<\s*(\d[^<]*)", cell):
                return read(bound[1])
            if with_unit := _WITH_UNIT.fullmatch(cell):
                return read(with_unit[1]) * _SECONDS_IN[with_unit[2]]
            if clock := _CLOCK.fullmatch(cell):
                return 3600 * int(clock[1]) + 60 * int(clock[2]) + read(clock[3])
        if cell.endswith("%") and not cell.endswith("%%"):
            return read(cell[:-1]) / 100
        if grouped.fullmatch(cell):
            return read(re.sub(f"[{groups}]", "", cell))
        if _possible_marks(cell) == _OTHER[mark]:
            raise NumeralError(f"does not have the table's decimal mark, {mark!r}")
        raise ValueError(cell)

    def read(cell: Any) -> float:
        try:
            if mark == "." or not isinstance(cell, str):
                return float(cell)
            if "." not in cell:
                return float(cell.replace(",", "."))
        except (ValueError, TypeError):
            pass
        return unusual(str(cell).strip())

    return read


def _decimal_mark(sheet: Sheet, numeric: Sequence[str]) -> str:
    """Return the mark of the first number that can be read in one way only."""
    columns, doubt = sheet.indices(numeric), None
    # 1.234 is in doubt only between semicolons, which decimal-comma spreadsheets write.
    doubtful = ".," if sheet.separator == ";" else ","
    for places, cells in sheet.blocks():
        flat = cells[:, columns].ravel().tolist()
        if not re.search("[.,]", "".join(map(str, flat))):
            continue
        for index, cell in enumerate(flat):
            marks = _possible_marks(_digits(cell)) if isinstance(cell, str) else ""
            if len(marks) == 1:
                return marks
            if marks and marks[0] in doubtful and doubt is None:
                doubt = sheet.error(
                    places[index // len(columns)],
                    f"in {cell!r}, {marks[0]!r} may mark decimals or thousands; give the decimal "
                    "mark with --decimal (in Python: decimal=...)",
                )
        if sheet.separator is None:
            break
    if doubt:
        raise doubt
    return "."


def _digits(cell: str) -> str:
    """Return a cell without its unit, its bound, or its hours and minutes."""
    return _AROUND_DIGITS.sub("", cell.strip())


def _possible_marks(cell: str) -> str:
    """Return the decimal marks under which a cell is a number, the one that it shows first."""
    number = re.fullmatch(rf"[+-]?([\d.,{_SPACES}]*)([.,])(\d+)([eE][+-]?\d+)?", cell)
    if number is None:
        return ""
    whole, mark, fraction, exponent = number.groups()
    if mark in whole:
        return _OTHER[mark]
    could_group = len(fraction) == 3 and not exponent and re.fullmatch(r"[1-9]\d{0,2}", whole)
    return mark + _OTHER[mark] if could_group else mark
