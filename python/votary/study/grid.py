"""The grid: of all the runs in the log, the one that counts for each cell.

A cell is an instance, a configuration and a seed below the number of repeats.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from votary.solvers.outcome import STOPPED, Trajectory
from votary.study.database import stored_settings

# A gap decides nothing in a run that has found no objective.
_ALIKE = f"cores = :cores AND (gap IS :gap OR objective IS NULL) AND cause != '{STOPPED}'"
# A run holds unless it was stopped by a tighter limit than today's.
_HOLDS = """CASE status
    WHEN 'timeout' THEN clock = :clock AND cutoff >= :cutoff
    WHEN 'memout' THEN memory_limit >= coalesce(:memory, 0)
    ELSE 1
END"""
_SECONDS = "CASE :clock WHEN 'wall' THEN wall ELSE cpu + asleep END"
_IS_CUT = f"cutoff > :cutoff AND {_SECONDS} > :cutoff"

# The last run that holds counts, and one made under a looser limit is judged again by today's.
# A failure that has been retried never comes back. The parameters are the study's settings.
_GRID = f"""
WITH grid AS (
    SELECT instance, configuration, seed, number, status, cause, answer, checked, nodes, cpu, wall,
        memory, cores, host, trajectory, {_SECONDS} AS seconds, objective AS last_objective,
        CASE
            WHEN status = 'solved' AND {_SECONDS} > :cutoff THEN 'timeout'
            WHEN status = 'solved' AND memory > :memory THEN 'memout'
            ELSE status
        END AS verdict,
        CASE WHEN trajectory IS NOT NULL AND {_IS_CUT} THEN (
            SELECT json_extract(value, '$[1]') FROM json_each(trajectory)
            WHERE json_extract(value, '$[0]') <= :cutoff ORDER BY key DESC
        ) ELSE objective END AS objective,
        CASE WHEN NOT ({_IS_CUT}) THEN bound END AS bound,
        objective IS NOT NULL AND trajectory IS NULL AND {_IS_CUT} AS overran
    FROM runs AS run
    WHERE {{among}} AND seed < :repeats AND {_ALIKE} AND {_HOLDS}
        AND ({{has_no_rival}} OR NOT EXISTS (
            SELECT 1 FROM runs
            WHERE instance = run.instance AND configuration = run.configuration
                AND seed = run.seed AND number > run.number
                AND {_ALIKE} AND (run.status IN ('crash', 'wrong') OR {_HOLDS})
        ))
)
"""
# Sets that are made once spare a look-up for each run, but would slow a query about few runs.
GRID = _GRID.format(
    among="""instance NOT IN (SELECT id FROM instances WHERE NOT active)
        AND configuration NOT IN (SELECT id FROM configurations WHERE NOT active)""",
    has_no_rival="""instance NOT IN (
        SELECT instance FROM runs GROUP BY instance, configuration, seed HAVING count(*) > 1
    )""",
)
GRID_OF_ONE_INSTANCE = _GRID.format(
    among="instance = :instance AND (SELECT active FROM configurations WHERE id = configuration)",
    has_no_rival="0",
)


class CountingRun(NamedTuple):
    """A run of the grid as of a cutoff, before disputes, with the ids of its cell.

    ``overran`` marks an objective that may have been found after the cutoff. Only a run from format
    1 can have one, since it has no trajectory. ``points`` is the whole trajectory, as stored.
    """

    instance: int
    configuration: int
    status: str
    seconds: float
    objective: float | None
    nodes: int | None
    overran: bool
    points: str | None


def counting_runs(
    database: sqlite3.Connection, cutoff: float | None = None
) -> Iterator[CountingRun]:
    """Return the grid, instance by instance, as of the study's cutoff or a lower one."""
    settings = {**stored_settings(database), **({"cutoff": cutoff} if cutoff else {})}
    rows = database.execute(
        f"{GRID} SELECT instance, configuration, verdict, seconds, objective, nodes, overran, "
        "trajectory FROM grid ORDER BY instance",
        settings,
    )
    return map(CountingRun._make, rows)


def trajectory_until(stored: str | None, cutoff: float) -> Trajectory:
    """Return the part of a stored trajectory that lies within the cutoff."""
    return until(json.loads(stored), cutoff) if stored else ()


def until(points: Iterable[Sequence[float]], cutoff: float) -> Trajectory:
    """Return the solutions of a trajectory that were found within the cutoff."""
    return tuple((seconds, objective) for seconds, objective in points if seconds <= cutoff)


def default_configuration(database: sqlite3.Connection) -> str | None:
    """Name the configuration that the user runs today, if the study has one.

    It is the one that they marked, or else the only preset without parameters, or else CP-SAT's.
    """
    untouched = {}
    rows = database.execute(
        "SELECT name, definition, is_default FROM configurations WHERE active ORDER BY name DESC"
    )
    for name, definition, is_marked in rows.fetchall():
        if is_marked:
            return str(name)
        fields = json.loads(definition)
        parameters = fields.get("parameters", {})
        if "preset" in fields and parameters.keys() <= {"solver"}:
            untouched[fields["preset"], parameters.get("solver")] = str(name)
    return next(iter(untouched.values())) if len(untouched) == 1 else untouched.get(("cpsat", None))
