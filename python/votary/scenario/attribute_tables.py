"""Tables of attributes, with a row per instance."""

from __future__ import annotations

import numpy as np

from votary.scenario import vocabulary
from votary.scenario.assembly import Attributes
from votary.scenario.layout import Facts, Layout
from votary.scenario.numerals import ATTRIBUTE_WORDS, read_columns
from votary.scenario.sheet import Sheet


def read_attributes(sheet: Sheet, decimal: str | None, facts: Facts) -> Attributes:
    """Return the attributes in a sheet, and add to ``facts``."""
    layout = Layout.of(sheet)
    cost = vocabulary.find(layout.others, vocabulary.MEASURING_TIME)
    names = layout.numeric([name for name in layout.others if name != cost], ATTRIBUTE_WORDS)
    numeric = [*names, *filter(None, [cost])]
    columns = read_columns(layout.sheet, layout.text, numeric, ATTRIBUTE_WORDS, decimal)
    layout.require_names(columns, layout.instance)
    layout.collect(columns, facts)
    instances = columns.text[layout.instance]
    for row in np.flatnonzero(instances.codes != np.arange(len(instances.codes)))[:1]:
        name = instances.names[instances.codes[row]]
        raise sheet.error(columns.places[row], f"{name!r} has a row already")
    return Attributes(
        instances.names,
        names,
        columns.numbers[:, : len(names)],
        costs=columns.numbers[:, -1:] if cost else None,
    )
