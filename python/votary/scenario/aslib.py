"""Reading a scenario in the format of the Algorithm Selection Library."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from votary.scenario.arff_file import ArffFile
from votary.scenario.assembly import (
    Attributes,
    Labels,
    Missing,
    Runs,
    build_scenario,
    medians,
)
from votary.scenario.names import listing
from votary.scenario.options import Options
from votary.scenario.score import SIGNS
from votary.scenario.table import Scenario, lowered_cutoff

INSTANCE = "instance_id"
FAMILIES_FILE = "votary_families.arff"
NODES = "nodes"
OBJECTIVES_FILE = "votary_objectives.arff"

_log = logging.getLogger("votary")


@dataclass(frozen=True)
class _Description:
    name: str
    measure: str
    cutoff: float | None
    maximize: bool
    groups: dict[str, list[str]]
    requires: dict[str, list[str]]
    version: int | None
    presets: dict[str, dict[str, Any]]
    default: str | None
    cores: int | None


def read_aslib(
    folder: Path, measure: str | None, cutoff: float | None, missing: Missing
) -> Scenario:
    """Read a performance measure, by default the first, and the attributes of the default steps."""
    description = _read_description(folder / "description.txt", measure)
    runs = _read_runs(folder / "algorithm_runs.arff", description)
    own, senses = description.cutoff, None
    if own == math.inf:
        own = cutoff or _longest(folder / "algorithm_runs.arff", description.measure)
    if own is not None:
        cutoff = lowered_cutoff(description.name, own, cutoff)
    elif cutoff is not None:
        raise ValueError(f"{description.name} measures quality, so it takes no cutoff")
    if own is not None and (folder / OBJECTIVES_FILE).exists():
        whole, directions = _with_objectives(runs, folder / OBJECTIVES_FILE)
        assert whole.objectives is not None
        assert cutoff is not None
        went_on = (whole.values > cutoff) & ~np.isnan(whole.objectives)
        if cutoff == own or not went_on.any():
            runs, senses = whole, directions
        elif measure is None:
            problem = (
                f"{folder}: it holds the objectives at {own:g} s, and not those at {cutoff:g} s, "
                "which its study has"
            )
            choices = {"to go by the times alone": {"measure": description.measure}}
            raise Options(cutoff).doubt(problem, choices)
    return build_scenario(
        description.name,
        runs,
        _read_attributes(folder, description),
        cutoff=cutoff,
        maximize=description.maximize,
        missing=missing,
        families=_read_families(folder / FAMILIES_FILE),
        folds=_read_folds(folder / "cv.arff"),
        presets=description.presets,
        senses=senses,
        default=description.default,
        cores=description.cores,
    )


def _longest(path: Path, measure: str) -> float:
    """Return the least cutoff under which the runs end as they did."""
    columns = ArffFile.open(path).read(["runstatus"], [measure])
    times, status = columns.column(measure), columns.text["runstatus"]
    solved, stopped = (times[status.rows_with([word])] for word in ("ok", "timeout"))
    # A timeout may be written as ten times the cutoff.
    limit = np.nan_to_num(np.fmin.reduce(stopped, initial=np.nan)) / (
        10 if measure == "PAR10" else 1
    )
    longest = float(np.fmax.reduce(solved, initial=limit)) or 1.0
    _log.warning("%s states no cutoff; the runs show %g s, or give --cutoff", path.parent, longest)
    return longest


def _with_objectives(runs: Runs, path: Path) -> tuple[Runs, dict[str, str | None]]:
    """Add the objectives, which Votary writes in the order of the runs."""
    columns = ArffFile.open(path).read([INSTANCE, "algorithm", "sense"], ["objective", "lateness"])
    instances, algorithms, senses = (labels.tolist() for labels in columns.text.values())
    if (instances, algorithms) != (runs.instances.tolist(), runs.algorithms.tolist()):
        raise ValueError(f"{path}: its rows are not those of algorithm_runs.arff")
    objectives, lateness = columns.numbers.T
    pairs = zip(instances, senses, strict=True)
    directions: dict[str, str | None] = {name: sense for name, sense in pairs if sense in SIGNS}
    return replace(runs, objectives=objectives, lateness=lateness), directions


def _read_description(path: Path, measure: str | None) -> _Description:
    try:
        fields = yaml.safe_load(path.read_bytes())
        measures = _names(fields["performance_measures"])
        if measure is None or measure in measures:
            return _parse_description(fields, measures.index(measure) if measure else 0, path)
    except KeyError as error:
        raise ValueError(f"{path}: {error} is missing") from None
    except (yaml.YAMLError, ValueError, TypeError, AttributeError, RecursionError) as error:
        problem = " ".join(str(error).split())
        raise ValueError(f"{path}: not an ASlib description: {problem}") from None
    raise ValueError(f"{path}: there is no measure {measure!r}, only {listing(measures, 10)}")


def _names(value: Any) -> list[str]:
    """Read a YAML list, which published scenarios also write as one bare item or leave empty."""
    items = value if isinstance(value, list) else [] if value in (None, "") else [value]
    if any(isinstance(item, list | dict) for item in items):
        raise ValueError("a list of names holds another list")
    return [str(item) for item in items]


def _parse_description(fields: Mapping[str, Any], position: int, path: Path) -> _Description:
    measure, kind, maximize = (
        "".join(_names(fields[key])[position : position + 1])
        for key in ("performance_measures", "performance_type", "maximize")
    )
    if kind not in ("runtime", "solution_quality"):
        raise ValueError(f"performance_type is {kind!r}, not runtime or solution_quality")
    if maximize.lower() not in ("true", "false"):
        raise ValueError(f"maximize is {maximize!r}, not true or false")
    steps = {str(step): about or {} for step, about in (fields["feature_steps"] or {}).items()}
    requires = {step: _names(about.get("requires")) for step, about in steps.items()}
    # Steps that describe the algorithms give no attributes of an instance.
    of_algorithms = {*map(str, fields.get("algorithm_feature_steps") or ())} - {*steps}
    wanted = [step for step in _names(fields["default_steps"]) if step not in of_algorithms]
    used = _in_running_order(wanted, requires)
    limit = fields.get("algorithm_cutoff_time")
    cutoff = math.inf if limit in (None, "?", "") or kind != "runtime" else float(limit)
    # An attribute that several steps list is there only once the last of them has run.
    step_of = {name: step for step in used for name in _names(steps[step].get("provides"))}
    ours = fields.get("votary", {})
    return _Description(
        name=(_names(fields.get("scenario_id")) or [path.parent.name])[0],
        measure=measure,
        cutoff=cutoff if kind == "runtime" else None,
        maximize=maximize.lower() == "true",
        groups={step: [name for name in step_of if step_of[name] == step] for step in used},
        requires={step: requires[step] for step in used},
        version=ours.get("feature_version"),
        presets=dict(ours.get("presets", {})),
        default=None if ours.get("default") is None else str(ours["default"]),
        cores=None if ours.get("cores") is None else int(ours["cores"]),
    )


def _in_running_order(steps: Sequence[str], requires: Mapping[str, Sequence[str]]) -> list[str]:
    """Return ``steps``, each after those that it requires."""
    entered, ordered = set(), []

    def enter(step: str) -> None:
        if step not in entered:
            entered.add(step)
            for required in requires[step]:
                enter(required)
            ordered.append(step)

    for step in steps:
        enter(step)
    return ordered


def _read_runs(path: Path, description: _Description) -> Runs:
    measure = description.measure
    # A run that was stopped has no time, but it has the quality that it reached.
    counted = ("ok", "timeout") if description.cutoff is None else ("ok",)
    file = ArffFile.open(path)
    numeric = [measure, NODES] if NODES in file.sheet.header and measure != NODES else [measure]
    columns = file.read([INSTANCE, "algorithm", "runstatus"], numeric)
    status = columns.text["runstatus"]
    ok = np.array([name in counted for name in status.names], np.bool_)[status.codes]
    nodes = columns.numbers[:, -1]
    return Runs(
        columns.text[INSTANCE],
        columns.text["algorithm"],
        np.where(ok, columns.numbers[:, 0], np.inf),
        np.where(nodes < 0, np.nan, nodes) if len(numeric) > 1 else None,
    )


def _read_attributes(folder: Path, description: _Description) -> Attributes:
    names = sorted(name for provided in description.groups.values() for name in provided)
    steps = list(description.groups)
    instances, values = _per_instance(folder / "feature_values.arff", names)
    costs = presolved = None
    if (path := folder / "feature_costs.arff").exists():
        costs = _aligned(path, steps, instances)
    if (path := folder / "feature_runstatus.arff").exists():
        presolved = _aligned(path, steps, instances, lambda status: status == "presolved") > 0.5
    return Attributes(
        instances,
        names,
        values,
        description.groups,
        description.requires,
        costs,
        presolved,
        description.version,
    )


def _per_instance(
    path: Path, names: Sequence[str], level_value: Callable[[str], float] | None = None
) -> tuple[Sequence[str], NDArray[np.float64]]:
    """Read the named columns, as the median of each instance's repetitions.

    A nominal value counts as its ``level_value``, or else as its place in the declaration.
    """
    file = ArffFile.open(path)
    levels = file.levels
    nominal = [name for name in names if name in levels or level_value]
    numeric = [name for name in names if name not in levels and not level_value]
    columns = file.read([INSTANCE, *nominal], numeric)
    values = columns.numbers
    if nominal:
        by_name = dict(zip(numeric, values.T, strict=True))
        for name in nominal:
            by_name[name] = _coded(columns.text[name], levels.get(name, []), level_value)
        values = np.column_stack([by_name[name] for name in names])
    instances = columns.text[INSTANCE]
    if len(instances.names) < len(values):
        repeated, values = values, np.empty((len(instances.names), len(names)))
        for index, column in enumerate(repeated.T):
            values[:, index] = medians(instances.codes, column, len(values))
    return instances.names, values


def _coded(
    column: Labels, levels: list[str], level_value: Callable[[str], float] | None
) -> NDArray[np.float64]:
    if level_value is None:
        level_value = float if all(level.isdecimal() for level in levels) else levels.index
    values = np.array([level_value(name) if name else np.nan for name in column.names], np.float64)
    return values[column.codes]


def _aligned(
    path: Path,
    steps: Sequence[str],
    instances: Sequence[str],
    level_value: Callable[[str], float] | None = None,
) -> NDArray[np.float64]:
    listed, values = _per_instance(path, steps, level_value)
    row_of = {name: row for row, name in enumerate(listed)}
    if lacking := [name for name in instances if name not in row_of]:
        _log.warning("%s has no row for %s", path, listing(lacking))
    padded = np.vstack([values, np.full(len(steps), np.nan)])
    return padded[np.array([row_of.get(name, -1) for name in instances], np.intp)]


def _read_folds(path: Path) -> dict[str, int] | None:
    if not path.exists():
        return None
    columns = ArffFile.open(path).read([INSTANCE], ["repetition", "fold"])
    repetitions, folds = columns.numbers.T
    first = (repetitions == repetitions.min(initial=np.inf)) & (np.abs(folds) < 2**31)
    pairs = zip(columns.text[INSTANCE].tolist(), folds.tolist(), first.tolist(), strict=True)
    return {instance: int(fold) for instance, fold, wanted in pairs if wanted}


def _read_families(path: Path) -> dict[str, str] | None:
    if not path.exists():
        return None
    text = ArffFile.open(path).read([INSTANCE, "family"], []).text
    return dict(zip(text[INSTANCE].tolist(), text["family"].tolist(), strict=True))
