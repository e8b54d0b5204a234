"""Writing a scenario in the format of the Algorithm Selection Library."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from votary.atomic import write_atomically
from votary.scenario.arff_file import quote, write_arff
from votary.scenario.aslib import FAMILIES_FILE, INSTANCE, NODES
from votary.scenario.table import Scenario

_KEY = [(INSTANCE, "STRING"), ("repetition", "NUMERIC")]
_RUN_STATUS = "{ok, timeout, memout, not_applicable, crash, other}"
_STEP_STATUS = "{ok, timeout, memout, presolved, crash, other, unknown}"
_README = """Runs and attributes of {name}, written by Votary.

Repeated runs are given as their median. A run that did not solve its instance has the status
"timeout" and the cutoff as its time, whatever stopped it; under a quality measure it has the
status "other" and an imputed value. An attribute is "?" where it was not measured, and a node
count is -1 where it is not known.
"""


def write_aslib(scenario: Scenario, folder: str | os.PathLike[str]) -> None:
    """Write every file that the format requires, the folds and the families."""
    if clash := {INSTANCE, "repetition"} & {*scenario.feature_names, *scenario.feature_groups}:
        raise ValueError(f"ASlib keeps the name {min(clash)!r} for itself; rename that attribute")
    root = Path(folder)
    root.mkdir(parents=True, exist_ok=True)
    instances = [quote(name) for name in scenario.instances]

    def write(file: str, columns: Iterable[tuple[str, str]], rows: Iterable[str]) -> None:
        lines = (f"{name},1,{row}".rstrip(",") for name, row in zip(instances, rows, strict=True))
        relation = f"{Path(file).stem.upper()}_{scenario.name}"
        write_arff(root / file, relation, [*_KEY, *columns], lines)

    steps, statuses = scenario.feature_groups, np.where(scenario.presolved, "presolved", "ok")
    write("feature_values.arff", _numeric(scenario.feature_names), _rows(scenario.features))
    write("feature_costs.arff", _numeric(steps), _rows(scenario.feature_costs))
    write("feature_runstatus.arff", [(s, _STEP_STATUS) for s in steps], map(",".join, statuses))
    write("cv.arff", _numeric(["fold"]), map(str, _folds(scenario)))
    write(FAMILIES_FILE, [("family", "STRING")], map(quote, scenario.families))
    description = _description(scenario)
    measures = _numeric(description["performance_measures"])
    write_arff(
        root / "algorithm_runs.arff",
        f"ALGORITHM_RUNS_{scenario.name}",
        [*_KEY, ("algorithm", "STRING"), *measures, ("runstatus", _RUN_STATUS)],
        _run_lines(scenario, instances),
    )
    write_atomically(root / "readme.txt", [_README.format(name=scenario.name).encode()])
    text = yaml.safe_dump(description, sort_keys=False)
    write_atomically(root / "description.txt", [text.encode()])


def _numeric(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, "NUMERIC") for name in names]


def _rows(values: NDArray[np.float64]) -> Iterator[str]:
    for row in values:
        yield ",".join(map(repr, row.tolist())).replace("nan", "?").replace("inf", "Infinity")


def _folds(scenario: Scenario) -> list[int]:
    folds = scenario.folds
    if folds is None:
        folds = np.random.default_rng(0).permutation(len(scenario.instances)) % 10
    return [int(fold) + 1 for fold in np.unique(folds, return_inverse=True)[1]]


def _run_lines(scenario: Scenario, instances: list[str]) -> Iterator[str]:
    if scenario.cutoff is None:
        values, failure = -scenario.scores if scenario.maximize else scenario.scores, "other"
    else:
        values, failure = scenario.runtimes, "timeout"
    algorithms = [quote(name) for name in scenario.algorithms]
    for row, instance in enumerate(instances):
        measures = list(map(repr, values[row].tolist()))
        if scenario.nodes is not None:
            counts = np.nan_to_num(scenario.nodes[row], nan=-1).tolist()
            measures = [f"{value},{count!r}" for value, count in zip(measures, counts, strict=True)]
        runs = zip(algorithms, measures, scenario.solved[row].tolist(), strict=True)
        yield "\n".join(
            f"{instance},1,{algorithm},{value},{'ok' if solved else failure}"
            for algorithm, value, solved in runs
        )


def _description(scenario: Scenario) -> dict[str, Any]:
    timed = scenario.cutoff is not None
    measures = [("runtime", False, "runtime")]
    if not timed:
        measures = [("quality", bool(scenario.maximize), "solution_quality")]
    if scenario.nodes is not None:
        measures.append((NODES, False, "solution_quality"))
    names, maximize, kinds = map(list, zip(*measures, strict=True))
    steps = {step: {"provides": list(given)} for step, given in scenario.feature_groups.items()}
    for step, required in scenario.feature_requires.items():
        steps[step]["requires"] = list(required)
    return {
        "scenario_id": scenario.name,
        "performance_measures": names,
        "maximize": maximize,
        "performance_type": kinds,
        "algorithm_cutoff_time": "?" if scenario.cutoff is None else float(scenario.cutoff),
        "algorithm_cutoff_memory": "?",
        "features_cutoff_time": "?",
        "features_cutoff_memory": "?",
        "algorithms_deterministic": list(scenario.algorithms),
        "algorithms_stochastic": [],
        "metainfo_algorithms": {
            name: {"configuration": "", "deterministic": True} for name in scenario.algorithms
        },
        "number_of_feature_steps": len(steps),
        "feature_steps": steps,
        "default_steps": list(steps),
        "features_deterministic": list(scenario.feature_names),
        "features_stochastic": [],
        "votary": {
            "feature_version": scenario.feature_version,
            "presets": json.loads(json.dumps(scenario.presets, default=dict)),
        },
    }
