"""Turning a study into a scenario."""

from __future__ import annotations

import json
import logging
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from votary.attributes import GROUPS, REQUIRES, VERSION
from votary.scenario import Scenario
from votary.scenario.assembly import Attributes, Runs, build_scenario
from votary.scenario.names import listing
from votary.scenario.score import SIGNS, Attempt, score_runs
from votary.scenario.table import lowered_cutoff
from votary.study import database
from votary.study.database import stored_settings
from votary.study.disputes import discredited_pairs, find_disputes
from votary.study.grid import CountingRun, counting_runs, default_configuration, trajectory_until
from votary.study.summary import dispute_warnings

_OVERRAN = (
    "some objectives were found under a higher cutoff than the study's; run it with that cutoff "
    "again, or with --retry timeout"
)

_log = logging.getLogger("votary")


class _Contest(NamedTuple):
    """The runs of one instance, and the name of each one's configuration."""

    instance: str
    sense: str | None
    runs: list[CountingRun]
    configurations: list[str]


def tabulate(folder: Path, quality: bool, cutoff: float | None) -> Scenario:
    """Return the scenario of run times and objectives, or of objectives alone."""
    with database.reading(folder) as connection:
        settings = stored_settings(connection)
        cutoff = lowered_cutoff(folder.resolve().name, settings["cutoff"], cutoff)
        listed = connection.execute(
            "SELECT name, family, sense FROM instances WHERE active"
        ).fetchall()
        solvers = dict(
            connection.execute("SELECT name, definition FROM configurations WHERE active")
        )
        disputes = tuple(find_disputes(connection))
        contests = _contests(connection, discredited_pairs(disputes), cutoff)
        runs = _gaps(contests) if quality else _results(contests, cutoff, folder)
        attributes = _attributes(connection, set(runs.instances.names), folder)
        default = default_configuration(connection)
    if not len(runs.values):
        wanted = "runs that found a solution to an optimisation instance" if quality else "runs"
        raise ValueError(f"{folder}: the study has no {wanted} yet")
    if lacking := set(solvers).difference(runs.algorithms.names):
        _log.warning("%s: left out for having no runs yet: %s", folder, ", ".join(sorted(lacking)))
    if count := len(listed) - len(runs.instances.names):
        reason = "no objective" if quality else "no runs"
        state = "" if quality else "unfinished; "
        _log.warning("%s: %sinstances left out for having %s: %d", folder, state, reason, count)
    for warning in dispute_warnings(disputes):
        _log.warning("%s", warning)
    definitions = {name: json.loads(text) for name, text in solvers.items() if name not in lacking}
    return build_scenario(
        folder.resolve().name,
        runs,
        attributes,
        cutoff=None if quality else cutoff,
        missing="drop",
        families={name: family for name, family, _ in listed if family},
        presets={
            name: {"preset": definition["preset"], "parameters": definition.get("parameters", {})}
            for name, definition in definitions.items()
            if "preset" in definition
        },
        senses={name: sense for name, _, sense in listed},
        default=None if default in lacking else default,
        cores=settings["cores"],
    )


def _contests(
    connection: sqlite3.Connection, discredited: Collection[tuple[str, str]], cutoff: float
) -> Iterator[_Contest]:
    """Yield each instance's runs. One that a dispute discredits counts as wrong."""
    name_of = dict(connection.execute("SELECT id, name FROM configurations"))
    instances = {
        key: rest for key, *rest in connection.execute("SELECT id, name, sense FROM instances")
    }
    for key, group in groupby(counting_runs(connection, cutoff), attrgetter("instance")):
        instance, sense = instances[key]
        runs = list(group)
        names = [name_of[run.configuration] for run in runs]
        for place, name in enumerate(names if discredited else ()):
            if (instance, name) in discredited:
                runs[place] = runs[place]._replace(status="wrong", objective=None)
        yield _Contest(instance, sense, runs, names)


def _results(contests: Iterable[_Contest], cutoff: float, folder: Path) -> Runs:
    """Return each run's time, its objective, and how late its good solutions came."""
    records, objectives, lateness = [], [], []
    undirected, overran = [], []
    for instance, sense, runs, configurations in contests:
        # A solver that dies in the user's own process takes its solutions with it.
        found = [run.objective if run.status in ("solved", "timeout") else None for run in runs]
        if any(run.overran for run in runs):
            overran.append(instance)
            found = [None] * len(runs)
        objectives += found
        records += [
            (instance, name, run.seconds if run.status == "solved" else None, run.nodes)
            for name, run in zip(configurations, runs, strict=True)
        ]
        pairs = zip(runs, found, strict=True)
        if sense is None:
            lateness += [np.nan] * len(runs)
            if any(value is not None and run.status != "solved" for run, value in pairs):
                undirected.append(instance)
        else:
            attempts = [_attempt(run, value, cutoff) for run, value in pairs]
            lateness += [scored.lateness for scored in score_runs(attempts, sense, cutoff)]
    if overran:
        _log.warning("%s: only proofs count on %s, as %s", folder, listing(overran), _OVERRAN)
    if undirected:
        message = "%s: only proofs count on %s, as Votary cannot read whether to minimise there"
        _log.warning(message, folder, listing(undirected))
    reached = np.array(objectives, np.float64)
    return replace(Runs.from_records(records), objectives=reached, lateness=np.array(lateness))


def _attempt(run: CountingRun, objective: float | None, cutoff: float) -> Attempt:
    trajectory = trajectory_until(run.points, cutoff)
    return Attempt(run.status == "solved", run.seconds, objective, trajectory)


def _gaps(contests: Iterable[_Contest]) -> Runs:
    """Return each objective's relative distance from the best, which compares across instances."""
    records = []
    for instance, sense, runs, configurations in contests:
        signed = [None if run.objective is None else SIGNS[sense] * run.objective for run in runs]
        best = min((value for value in signed if value is not None), default=None)
        if sense is None or best is None:
            continue
        if any(run.overran for run in runs):
            raise ValueError(_OVERRAN)
        for name, run, value in zip(configurations, runs, signed, strict=True):
            if value is not None:
                value = min((value - best) / (max(abs(value), abs(best)) or 1), 1.0)
            records.append((instance, name, value, run.nodes))
    return Runs.from_records(records)


def _attributes(
    connection: sqlite3.Connection, with_runs: set[str], folder: Path
) -> Attributes | None:
    names = [name for group in GROUPS.values() for name in group]
    rows = connection.execute(
        "SELECT name, version, measured, costs FROM attributes JOIN instances ON id = instance "
        "WHERE active"
    )
    instances, values, costs, versions = [], [], [], set()
    for instance, version, measured, spent in rows:
        if instance in with_runs:
            value_of, cost_of = json.loads(measured), json.loads(spent)
            instances.append(instance)
            versions.add(version)
            values.append(np.array([value_of.get(name) for name in names], np.float64))
            costs.append([cost_of.get(group, 0.0) for group in GROUPS])
    if not instances:
        return None
    if versions != {VERSION}:
        advice = "repeat `votary run` to measure them again, which keeps the runs"
        if len(versions) > 1:
            raise ValueError(f"{folder}: the attributes come from different releases; {advice}")
        _log.warning("%s: the attributes come from another release; %s", folder, advice)
    return Attributes(
        instances,
        names,
        np.array(values),
        GROUPS,
        REQUIRES,
        np.array(costs),
        version=versions.pop(),
    )
