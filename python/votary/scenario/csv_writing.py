"""Writing a scenario as two CSV files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from votary.atomic import write_atomically
from votary.scenario.assembly import Labels
from votary.scenario.spreadsheet import as_text
from votary.scenario.table import Scenario
from votary.scenario.text_writing import Field, lines, run_keys


def write_csv(scenario: Scenario, folder: str | os.PathLike[str]) -> None:
    """Write a long ``runs.csv``, and a ``features.csv`` with the families and the folds."""
    root = Path(folder)
    root.mkdir(parents=True, exist_ok=True)
    instances = _cells(scenario.instances)

    runs: dict[str, Field] = {}
    runs["instance"], runs["algorithm"] = run_keys(instances, _cells(scenario.algorithms))
    status = Labels(["unsolved", "ok"], scenario.solved.ravel().astype(np.intp))
    if scenario.cutoff is None:
        runs |= {"quality": scenario.performance.ravel(), "status": status}
    else:
        cutoff = Labels([repr(float(scenario.cutoff))], np.zeros_like(status.codes))
        runs |= {"runtime": scenario.runtimes.ravel(), "status": status, "cutoff": cutoff}
    if scenario.nodes is not None:
        runs["nodes"] = scenario.nodes.ravel()
    if fields := objective_fields(scenario):
        # Beside an objective, only "optimal" at the very cutoff is a proof.
        proved = scenario.solved & ~np.isnan(scenario.signed_objectives)
        runs["status"] = Labels([*status.names, "optimal"], status.codes + proved.ravel())
        runs |= zip(("direction", "objective", "solution_lateness"), fields, strict=True)
    if scenario.default is not None:
        runs["default_algorithm"] = Labels(_cells([scenario.default]), np.zeros_like(status.codes))
    if scenario.cores is not None:
        runs["cores"] = Labels([str(scenario.cores)], np.zeros_like(status.codes))
    _write(root / "runs.csv", runs, list(runs.values()))

    facts: dict[str, Field] = {}
    facts |= {"instance": Labels.of(instances), "family": Labels.of(_cells(scenario.families))}
    if (seconds := scenario.measuring(scenario.feature_groups)[0]).any():
        facts["measuring_time"] = seconds
    if scenario.folds is not None:
        facts["fold"] = Labels.of(map(str, scenario.folds.tolist()))
    header = [*facts, *scenario.feature_names]
    _write(root / "features.csv", header, [*facts.values(), scenario.features])


def objective_fields(scenario: Scenario) -> list[Field]:
    """Return each run's direction, objective and lateness, if the scenario has objectives."""
    if scenario.objectives is None or scenario.senses is None:
        return []
    senses = run_keys([sense or "satisfy" for sense in scenario.senses], scenario.algorithms)[0]
    objectives = scenario.objectives.ravel()
    known = scenario.lateness
    return [
        senses,
        objectives,
        np.full_like(objectives, np.nan) if known is None else known.ravel(),
    ]


def _cells(names: Iterable[str]) -> list[str]:
    return list(map(as_text, names))


def _write(path: Path, header: Iterable[str], fields: Sequence[Field]) -> None:
    titles = [Labels.of([title]) for title in _cells(header)]
    write_atomically(path, chain(lines(titles, ","), lines(fields, ",")))
