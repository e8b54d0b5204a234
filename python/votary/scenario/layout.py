"""What tables of runs and tables of attributes share: a column of instances, and facts on each."""

from __future__ import annotations

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from votary.scenario import vocabulary
from votary.scenario.names import listing
from votary.scenario.numerals import number_reader
from votary.scenario.sheet import Columns, Sheet

_SAMPLE_BLOCKS = 4
_FRACTION = re.compile(r"-?\d+[.,]\d+")

_log = logging.getLogger("votary")


@dataclass
class Facts:
    """The family and the fold of each instance, as far as the tables give them."""

    families: dict[str, str] = field(default_factory=dict)
    folds: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Layout:
    """The columns of a sheet that say which instance a row is about, and the ``others``."""

    sheet: Sheet
    instance: str
    family: str | None
    fold: str | None
    others: list[str]

    @classmethod
    def of(cls, sheet: Sheet) -> Layout:
        """Find the instance column by its name, or else take the first."""
        instance = vocabulary.find(sheet.header, vocabulary.INSTANCE)
        if instance is None and sheet.header[0]:
            instance = vocabulary.find(sheet.header, vocabulary.INSTANCE_FALLBACKS)
            if instance is not None and _holds_fractions(sheet, sheet.header.index(instance)):
                instance = None
        if instance is None:
            _check_first_column(sheet)
            instance = sheet.header[0] or "instance"
            sheet = replace(sheet, header=[instance, *sheet.header[1:]])
        sheet.indices([instance])
        # pandas writes its row numbers under no name, and reads them back as "Unnamed: 0".
        rest = [name for name in sheet.header if name not in ("", "Unnamed: 0", instance)]
        family = vocabulary.find(rest, vocabulary.FAMILY)
        fold = vocabulary.find(rest, vocabulary.FOLD)
        others = [name for name in rest if name not in (family, fold)]
        return cls(sheet, instance, family, fold, others)

    @property
    def text(self) -> list[str]:
        """The columns about the instance."""
        return [name for name in (self.instance, self.family, self.fold) if name is not None]

    def numeric(self, names: Sequence[str], words: Mapping[str, float]) -> list[str]:
        """Return ``names`` without the columns that start with text and no number."""
        blocks = [cells for _, cells in islice(self.sheet.blocks(), _SAMPLE_BLOCKS)]
        prose = []
        for name, index in zip(names, self.sheet.indices(names), strict=True):
            column = (cell for cells in blocks for cell in cells[:, index])
            filled = (cell for cell in column if vocabulary.key(cell) not in vocabulary.NO_VALUE)
            first = next(filled, 0)
            if not _is_number(first, words) and not any(_is_number(c, words) for c in filled):
                prose.append(name)
        if prose:
            _log.warning("%s: no numbers under %s; left out", self.sheet.source, listing(prose))
        return [name for name in names if name not in prose]

    def require_names(self, columns: Columns, *names: str) -> None:
        """Refuse a row that is empty in one of the named columns."""
        for name in names:
            labels = columns.text[name]
            if "" in labels.names:
                for place in columns.places[labels.codes == labels.names.index("")][:1]:
                    raise self.sheet.error(place, f"the {name} is empty")

    def collect(self, columns: Columns, facts: Facts) -> None:
        """Add the sheet's families and folds to ``facts``."""
        instances = columns.text[self.instance]
        for name, known in ((self.family, facts.families), (self.fold, facts.folds)):
            if name is None:
                continue
            values = columns.text[name]
            pairs = instances.codes * len(values.names) + values.codes
            for row in np.sort(np.unique(pairs, return_index=True)[1]).tolist():
                instance = instances.names[instances.codes[row]]
                value = values.names[values.codes[row]]
                if value and known.setdefault(instance, value) != value:
                    raise self.sheet.error(
                        columns.places[row],
                        f"{instance!r} has the {name} {value!r} here and {known[instance]!r} "
                        "before; different instances need different names",
                    )


def _check_first_column(sheet: Sheet) -> None:
    """Refuse to take the first column for the instances where it plainly is something else."""
    numbers = [name.isdecimal() or _FRACTION.fullmatch(name) for name in sheet.header[1:]]
    if sheet.header[0] and 2 * sum(map(bool, numbers)) >= len(numbers):
        raise ValueError(
            f"{sheet.source}: no header found; the first row should name the columns, "
            "starting with 'instance'"
        )
    other = vocabulary.find(sheet.header[:1], vocabulary.ALGORITHM + vocabulary.FAMILY)
    if other or _holds_fractions(sheet, 0):
        raise ValueError(f"{sheet.source}: there is no column 'instance'")


def _holds_fractions(sheet: Sheet, column: int) -> bool:
    top = (cell for _, cells in islice(sheet.blocks(), 1) for cell in cells[:, column])
    return any(_FRACTION.fullmatch(sheet.to_text(cell)) for cell in top)


def _is_number(cell: object, words: Mapping[str, float]) -> bool:
    for mark in ".,":
        with suppress(ValueError):
            number_reader(mark, words)(cell)
            return True
    return False
