"""Writing to a study: what it is about, and each run as it comes. No run is ever replaced."""

from __future__ import annotations

import json
import math
import os
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from votary.runner.dispatch import Dispatcher
from votary.runner.hosts import Host
from votary.runner.limits import Limits
from votary.solvers.configuration import Configuration
from votary.solvers.instance_file import InstanceFile
from votary.solvers.outcome import Outcome
from votary.study import database, naming
from votary.study.grid import GRID, GRID_OF_ONE_INSTANCE, trajectory_until
from votary.study.identities import Identities, still_is
from votary.study.measuring import Measured

_SAID = ("seed", "gap", "status", "cause", "answer", "checked", "objective", "bound", "nodes")
_USED = ("cpu", "asleep", "wall", "memory")


class Settings(NamedTuple):
    """What a run must have had to count. ``jobs`` only serves to estimate the time left."""

    limits: Limits
    repeats: int = 1
    jobs: int | None = None
    gap: float | None = None


class Cell(NamedTuple):
    """A place in the grid, with the instance by name."""

    instance: str
    configuration: Configuration
    seed: int


class LoggedRun(NamedTuple):
    """A run of any configuration on one of the study's instances."""

    instance: str
    configuration: Configuration
    outcome: Outcome
    host: Host


class Log:
    """A study that is open for writing, by one thread. Each method is one transaction.

    Attributes
    ----------
    files, configurations : dict
        The study's own, by name, as `describe` has set them.
    settings : Settings
    """

    settings: Settings

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._database = connection
        self._identities = Identities()
        self._instance_ids: dict[str, int] = {}
        self._configuration_ids: dict[str, int] = {}
        self._count: int = connection.execute("SELECT count(*) FROM runs").fetchone()[0]
        self.files: dict[str, InstanceFile] = {}
        self.configurations: dict[str, Configuration] = {}

    @classmethod
    @contextmanager
    def open(cls, folder: str | os.PathLike[str]) -> Iterator[Log]:
        """Yield the study in ``folder``, made or migrated if need be, and keep others out."""
        with database.writing(Path(folder)) as connection:
            yield cls(connection)

    def known_files(self) -> dict[str, tuple[str, str | None]]:
        """Return the digest and format of each file seen before, by its stamp."""
        rows = self._database.execute("SELECT stamp, digest, format FROM instances")
        return {stamp: (digest, format) for stamp, digest, format in rows}

    def identify(
        self,
        configurations: Iterable[Configuration],
        files: Mapping[str, InstanceFile],
        dispatcher: Dispatcher,
    ) -> None:
        """Find out which solvers the workers have, and raise if one is missing there."""
        self._identities.formats = {file.format for file in files.values()}
        self._identities.find(list(configurations), dispatcher)

    def untried(self, configurations: Iterable[Configuration]) -> list[Configuration]:
        """Return those that have never been run, as they are today."""
        tried = {
            key for (key,) in self._database.execute("SELECT DISTINCT configuration FROM runs")
        }
        return [each for each in configurations if tried.isdisjoint(self._rows_of(each))]

    def describe(
        self,
        files: Mapping[str, InstanceFile],
        configurations: Mapping[str, Configuration] | None,
        settings: Settings,
        families: Mapping[str, str] | None = None,
    ) -> None:
        """Make these the study's instances, settings and, unless None, configurations."""
        limits = settings.limits
        self._identities.formats = {file.format for file in files.values()}
        with self._database as connection:
            connection.execute("DELETE FROM settings")
            row = limits.cutoff, limits.memory, limits.clock, settings.repeats, settings.jobs
            self._insert("settings", (*row, limits.cores, settings.gap))
            self._instance_ids = naming.name_instances(connection, files, families)
            if configurations is not None:
                parts = self._identities.of
                named = {name: (each, parts(each)) for name, each in configurations.items()}
                self._configuration_ids = naming.name_configurations(connection, named)
                self.configurations = dict(configurations)
        self.files, self.settings = dict(files), settings

    def append(self, runs: Sequence[LoggedRun]) -> None:
        """Store runs. One of a configuration that is not the study's counts once that is named."""
        with self._database:
            keys: dict[int, int] = {}
            for name, configuration, run, host in runs:
                if id(configuration) not in keys:
                    keys[id(configuration)] = self._key_of(configuration)
                self._count += 1
                place = self._instance_ids[name], keys[id(configuration)], run.seed, self._count
                said = run.status, run.cause, run.answer, run.checked
                found = _stored(run.objective), _stored(run.bound), run.nodes
                used = run.cpu, run.asleep, run.wall, run.memory
                limits = run.limits
                given = limits.cutoff, limits.memory or 0, limits.clock, limits.cores, run.gap
                points = [(seconds, _stored(value)) for seconds, value in run.trajectory]
                rest = self._host(host), int(time.time()), json.dumps(points) if points else None
                self._insert("runs", (*place, *said, *found, *used, *given, *rest))
                self._insert("logs", (*place, run.log))
                self._set_sense(name, run.sense)

    def runs(self, folder: Path = Path()) -> Iterator[LoggedRun]:
        """Yield, in order, every run on the study's instances whose solver is still the same.

        They have any seed and limits, and no logs. Commands are taken to run in ``folder``.
        """
        connection, names = self._database, {key: name for name, key in self._instance_ids.items()}
        configurations = dict(self._valid_configurations(folder.absolute()))
        hosts = {row[0]: Host(*row) for row in connection.execute("SELECT * FROM hosts")}
        senses = dict(connection.execute("SELECT id, sense FROM instances"))
        rows = connection.execute(
            "SELECT instance, configuration, host, trajectory, cutoff, nullif(memory_limit, 0), "
            f"clock, cores, {', '.join(_SAID + _USED)} FROM runs ORDER BY number"
        )
        for instance, key, host, points, cutoff, memory, clock, cores, *row in rows.fetchall():
            if instance in names and key in configurations:
                fields = dict(zip(_SAID + _USED, row, strict=True))
                limits = Limits(cutoff, memory, clock, cores)
                outcome = Outcome(
                    **{**fields, "checked": bool(fields["checked"])},
                    limits=limits,
                    seconds=limits.seconds(fields["cpu"], fields["asleep"], fields["wall"]),
                    trajectory=trajectory_until(points, math.inf),
                    sense=senses[instance],
                )
                yield LoggedRun(names[instance], configurations[key], outcome, hosts[host])

    def pending(self, retry: Collection[str], memory: int | None) -> tuple[int, Iterator[Cell]]:
        """Count the runs to make under this memory limit, and yield them seed by seed."""
        settings = {**database.stored_settings(self._database), "memory": memory}
        kept = f"status NOT IN ({', '.join(map(repr, retry))})"
        query = f"{GRID} SELECT instance, count(*) FROM grid WHERE {kept} GROUP BY instance"
        made = dict(self._database.execute(query, settings))
        each = len(self.configurations) * self.settings.repeats
        unfinished = [name for name, key in self._instance_ids.items() if made.get(key, 0) < each]

        def cells() -> Iterator[Cell]:
            query = (
                f"{GRID_OF_ONE_INSTANCE} SELECT configuration FROM grid "
                f"WHERE seed = :seed AND {kept}"
            )
            for seed in range(self.settings.repeats):
                for instance in unfinished:
                    place = {**settings, "instance": self._instance_ids[instance], "seed": seed}
                    done = {key for (key,) in self._database.execute(query, place)}
                    for name, key in self._configuration_ids.items():
                        if key not in done:
                            yield Cell(instance, self.configurations[name], seed)

        return each * len(self.files) - sum(made.values()), cells()

    def unmeasured(self, version: int, groups: Collection[str]) -> list[str]:
        """Return the instances that lack attributes of this version, or one of the groups."""
        rows = self._database.execute(
            "SELECT instance, costs FROM attributes WHERE version = ? AND NOT stopped", (version,)
        )
        wanted = set(groups)
        done = {key for key, costs in rows if wanted <= json.loads(costs).keys()}
        return [name for name, key in self._instance_ids.items() if key not in done]

    def attributes(self, version: int) -> dict[str, Measured]:
        """Return what has been measured of the study's instances, by this version's definitions."""
        rows = self._database.execute(
            "SELECT name, measured, costs, sense, error FROM attributes "
            "JOIN instances ON id = instance WHERE active AND version = ?",
            (version,),
        )
        return {
            name: Measured(values=json.loads(values), costs=json.loads(costs), sense=sense, error=x)
            for name, values, costs, sense, x in rows
        }

    def add_attributes(self, results: Sequence[tuple[str, Measured, Host]]) -> None:
        """Store the attributes of some instances."""
        with self._database:
            for name, measured, host in results:
                values = {name: x for name, x in measured.values.items() if math.isfinite(x)}
                found = measured.version, json.dumps(values), json.dumps(measured.costs)
                rest = measured.error, self._host(host), bool(measured.stopped_for)
                self._insert("attributes", (self._instance_ids[name], *found, *rest), "REPLACE")
                self._set_sense(name, measured.sense)
                self.files[name] = measured.marked(self.files[name])

    def _insert(self, table: str, row: Sequence[object], verb: str = "INSERT") -> None:
        self._database.execute(f"{verb} INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def _host(self, host: Host) -> str:
        self._database.execute(
            "INSERT INTO hosts VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE "
            "SET benchmark = excluded.benchmark WHERE excluded.benchmark < benchmark",
            host,
        )
        return host.name

    def _set_sense(self, instance: str, sense: str | None) -> None:
        if sense:
            self._database.execute(
                "UPDATE instances SET sense = ? WHERE id = ? AND sense IS NULL",
                (sense, self._instance_ids[instance]),
            )

    def _rows_of(self, configuration: Configuration) -> list[int]:
        parts = self._identities.of(configuration)
        return [row.key for row in naming.rows_of(self._database, configuration, parts)]

    def _key_of(self, configuration: Configuration) -> int:
        """Return the row for a configuration's runs, and note there what files it has written."""
        if self.configurations.get(configuration.name) == configuration:
            key = self._configuration_ids[configuration.name]
        elif keys := self._rows_of(configuration):
            key = keys[0]
        else:
            key = naming.add(self._database, configuration, self._identities.of(configuration))
        naming.mark_outputs(self._database, key, self._identities.outputs(configuration))
        return key

    def _valid_configurations(self, folder: Path) -> Iterator[tuple[int, Configuration]]:
        own = {key: self.configurations[name] for name, key in self._configuration_ids.items()}
        rows = self._database.execute("SELECT id, name, definition, identity FROM configurations")
        for key, name, definition, identity in rows.fetchall():
            # Its solver may be gone, or no longer take its parameters.
            with suppress(ValueError, OSError, ImportError):
                found = own.get(key) or Configuration.from_definition(name, definition, folder)
                if still_is(json.loads(identity), self._identities.of(found)):
                    yield key, found


def _stored(value: float | None) -> float | None:
    """Return an objective as a float, unless only a 64-bit integer holds it exactly."""
    return value if value is None or 2**53 < abs(value) < 2**63 else float(value)
