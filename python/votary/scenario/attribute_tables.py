"""Tables of attributes, with a row per instance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from votary.scenario import vocabulary
from votary.scenario.assembly import Attributes, Labels
from votary.scenario.layout import Facts, Layout
from votary.scenario.names import match_names, several_folders
from votary.scenario.numerals import ATTRIBUTE_WORDS, read_columns
from votary.scenario.sheet import Sheet


def read_attributes(
    sheet: Sheet, with_runs: Sequence[str], decimal: str | None, facts: Facts
) -> Attributes:
    """Return the attributes in a sheet under the names in ``with_runs``, and add to ``facts``."""
    layout = Layout.of(sheet)
    cost = vocabulary.find(layout.others, vocabulary.MEASURING_TIME)
    names = layout.numeric([name for name in layout.others if name != cost], ATTRIBUTE_WORDS)
    numeric = [*names, *filter(None, [cost])]
    columns = read_columns(layout.sheet, layout.text, numeric, ATTRIBUTE_WORDS, decimal)
    layout.require_names(columns, layout.instance)
    written = columns.text[layout.instance]
    matched = match_names(written.names, with_runs, sheet.source)
    instances = Labels([matched.get(name, name) for name in written.names], written.codes)
    layout.collect(replace(columns, text={**columns.text, layout.instance: instances}), facts)
    if not several_folders(with_runs):
        # Folders tell the family, whichever table has them.
        for name, folder in zip(matched.values(), several_folders(matched), strict=False):
            facts.families.setdefault(name, folder)
    for row in np.flatnonzero(instances.codes != np.arange(len(instances.codes)))[:1]:
        name = written.names[written.codes[row]]
        raise sheet.error(columns.places[row], f"{name!r} has a row already")
    return Attributes(
        instances.names,
        names,
        columns.numbers[:, : len(names)],
        costs=columns.numbers[:, -1:] if cost else None,
    )
