"""Reading a study: its runs, its progress, and its scenario."""

from __future__ import annotations

import csv
import os
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, fields, replace
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal

from votary.atomic import write_atomically
from votary.solvers.outcome import Answer, Status, Trajectory
from votary.study import database
from votary.study.database import stored_settings
from votary.study.disputes import discredited_pairs, find_disputes
from votary.study.grid import GRID_OF_ONE_INSTANCE, trajectory_until
from votary.study.summary import Summary, summarise

if TYPE_CHECKING:
    from votary.scenario import Scenario

_PAGE = 100
_RUNS = f"""{GRID_OF_ONE_INSTANCE}
SELECT checked, cores, bound, trajectory, name, seed, verdict, cause, answer, objective, nodes,
    seconds, cpu, wall, memory, host, log
FROM grid
CROSS JOIN configurations ON configurations.id = configuration
CROSS JOIN logs USING (instance, configuration, seed, number)
WHERE coalesce(name = :solver, 1)
ORDER BY name, seed
"""


@dataclass(frozen=True)
class StoredRun:
    """One run, judged by the study's present limits and disputes. See `Outcome` for the fields."""

    instance: str
    algorithm: str
    repeat: int
    status: Status | Literal["disputed"]
    cause: str
    answer: Answer | None
    objective: float | None
    nodes: int | None
    seconds: float
    cpu: float
    wall: float
    memory: int
    host: str
    log: str
    _: KW_ONLY
    checked: bool
    seed: int
    cores: int
    bound: float | None
    trajectory: Trajectory


def _stored_run(
    instance: str, cutoff: float, checked: int, cores: int, bound: float, points: str, *row: Any
) -> StoredRun:
    return StoredRun(
        instance,
        *row,
        checked=bool(checked),
        seed=row[1],
        cores=cores,
        bound=bound,
        trajectory=trajectory_until(points, cutoff),
    )


class Study:
    """The runs and attributes stored in a folder. It can be read while solvers are running."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        path = Path(folder)
        self.folder = path.parent if path.name == database.FILE_NAME and path.is_file() else path
        with database.reading(self.folder):
            pass

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r})"

    def summary(self) -> Summary:
        """Return the progress, the failures by cause, the disputes and the hosts."""
        with database.reading(self.folder) as connection:
            return summarise(connection)

    def scenario(self, *, quality: bool = False, cutoff: float | None = None) -> Scenario:
        """Return the table to learn from, of the instances that every solver has been run on.

        Parameters
        ----------
        quality : bool
            Score optimisation instances only by the gap between each run's objective and the best
            one found, from 0 to 1, and leave the others out.
        cutoff : float, optional
            Seconds, at most the study's own. Each run counts with what it had found by then.
        """
        from votary.study.tabulation import tabulate

        return tabulate(self.folder, quality, cutoff)

    def runs(self, instance: str | None = None, solver: str | None = None) -> Iterator[StoredRun]:
        """Yield every run that counts, or those of one instance or one solver."""
        with database.reading(self.folder) as connection:
            settings = {**stored_settings(connection), "solver": solver}
            named = connection.execute(
                "SELECT id, name FROM instances WHERE active AND coalesce(name = ?, 1) "
                "ORDER BY name",
                (instance,),
            ).fetchall()
            discredited = discredited_pairs(find_disputes(connection, instance))
        # A view that stayed open while the caller works would hold up the writer.
        for start in range(0, len(named), _PAGE):
            with database.reading(self.folder) as connection:
                page = [
                    _stored_run(name, settings["cutoff"], *row)
                    for key, name in named[start : start + _PAGE]
                    for row in connection.execute(_RUNS, {**settings, "instance": key})
                ]
            for run in page:
                disputed = run.status == "solved" and (run.instance, run.algorithm) in discredited
                yield replace(run, status="disputed") if disputed else run

    def write_runs(self, path: str | os.PathLike[str]) -> None:
        """Write a CSV table with a row for each of `runs`, without the logs and trajectories."""
        from votary.scenario.spreadsheet import as_text

        names = [each.name for each in fields(StoredRun) if each.name not in ("log", "trajectory")]
        values = ([getattr(run, name) for name in names] for run in self.runs())
        rows = ([as_text(x) if isinstance(x, str) else x for x in row] for row in values)
        # `writerow` returns what `write` does, which here is the row's bytes.
        writer = csv.writer(SimpleNamespace(write=str.encode))
        write_atomically(path, map(writer.writerow, chain([names], rows)))
