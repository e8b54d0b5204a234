"""Writing a scenario as two CSV files."""

from __future__ import annotations

import csv
import io
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from votary.atomic import write_atomically
from votary.scenario.spreadsheet import as_text
from votary.scenario.table import Scenario

Row = Sequence[str | float]


def write_csv(scenario: Scenario, folder: str | os.PathLike[str]) -> None:
    """Write a long ``runs.csv``, and a ``features.csv`` with the families and the folds."""
    root = Path(folder)
    root.mkdir(parents=True, exist_ok=True)
    write_atomically(root / "runs.csv", _encoded(_run_rows(scenario)))
    write_atomically(root / "features.csv", _encoded(_attribute_rows(scenario)))


def _encoded(rows: Iterator[Row]) -> Iterator[bytes]:
    while block := list(islice(rows, 1000)):
        text = io.StringIO()
        csv.writer(text).writerows(block)
        yield text.getvalue().encode()


def _cells(values: Iterable[float]) -> list[str | float]:
    return ["" if math.isnan(value) else value for value in values]


def _run_rows(scenario: Scenario) -> Iterator[Row]:
    timed = scenario.cutoff is not None
    limit = [] if scenario.cutoff is None else [scenario.cutoff]
    measure = ["runtime", "status", "cutoff"] if timed else ["quality", "status"]
    yield ["instance", "algorithm", *measure, *([] if scenario.nodes is None else ["nodes"])]
    algorithms = [as_text(name) for name in scenario.algorithms]
    values = scenario.runtimes if timed else scenario.performance
    for row, instance in enumerate(map(as_text, scenario.instances)):
        nodes = [] if scenario.nodes is None else _cells(scenario.nodes[row].tolist())
        runs = zip(_cells(values[row].tolist()), scenario.solved[row].tolist(), strict=True)
        for column, (value, solved) in enumerate(runs):
            status = "ok" if solved else "unsolved"
            yield [instance, algorithms[column], value, status, *limit, *nodes[column : column + 1]]


def _attribute_rows(scenario: Scenario) -> Iterator[Row]:
    seconds, _ = scenario.measuring(scenario.feature_groups)
    extra = {"measuring_time": seconds.tolist()} if seconds.any() else {}
    if scenario.folds is not None:
        extra["fold"] = scenario.folds.tolist()
    yield ["instance", "family", *extra, *map(as_text, scenario.feature_names)]
    for row, names in enumerate(zip(scenario.instances, scenario.families, strict=True)):
        more = (column[row] for column in extra.values())
        yield [*map(as_text, names), *more, *_cells(scenario.features[row].tolist())]
