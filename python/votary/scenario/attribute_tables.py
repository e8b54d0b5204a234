"""Tables with a row per instance: of its attributes, or of its family.

If the table of runs is given as the attributes too, its runs and all that may be worked out from
them are left out, since a selector must not see the answer.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from votary.scenario.assembly import Attributes, Labels
from votary.scenario.layout import Table
from votary.scenario.names import match_names, several_folders
from votary.scenario.options import Options
from votary.scenario.table_file import open_table
from votary.scenario.vocabulary import DATA, KIND, find


def read_attributes(
    table: Table, with_runs: Sequence[str] = (), results: Sequence[str] = ()
) -> tuple[Attributes, dict[str, str]]:
    """Return all attributes but the ``results``, and any folders, by the names ``with_runs``."""
    costs = table.take("measuring time", find(table.free, ["measuringtime"])[:1])
    names = sorted(name for name in table.free if name not in results)
    table.read(dict.fromkeys([*names, *costs], 1.0), kept=frozenset(with_runs))
    table.check_repeats([], find(table.free, (*KIND, *DATA)))
    names = table.take("attributes", [name for name in names if not table.is_text(name)])
    if unnamed := [name for name in table.unnamed if name in names]:
        raise table.doubt(f"{unnamed[0]} has no heading", {"to leave it out": {"ignore": unnamed}})
    written, columns = table.instances, table.columns
    for row in np.flatnonzero(written.codes != np.arange(len(written.codes)))[:1]:
        raise ValueError(f"{columns.at(row)}: {written[row]!r} has a row already")
    matched = match_names(written.names, with_runs, table.sheet.source)
    table.instances = Labels([matched.get(name, name) for name in written.names], written.codes)
    seconds = columns.matrix(costs) if costs else None
    table.report()
    attributes = Attributes(table.instances.names, names, columns.matrix(names), costs=seconds)
    folders = [] if table.roles["family"] else several_folders(matched)
    return attributes, dict(zip(matched.values(), folders, strict=False))


def read_families(path: Path) -> dict[str, str]:
    """Return the family of each instance in a table with the columns instance and family."""
    options = Options(advice="keep one sheet, with an instance and its family in every row")
    table = Table(open_table(path, options), options, "attributes")
    table.read({})
    if not (families := table.collect("family", {})):
        raise ValueError(f"{path}: needs the columns instance and family, and a row with both")
    table.report()
    return families
