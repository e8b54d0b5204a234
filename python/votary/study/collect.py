"""Bringing a study up to date: try the solvers, measure the instances, make the missing runs."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from votary.arguments import check_choice, check_count
from votary.attributes import GROUPS, VERSION
from votary.runner.capacity import free_cores, memory_share, usable_cores
from votary.runner.dispatch import Dispatcher
from votary.runner.hosts import Host
from votary.runner.limits import Clock, Limits
from votary.runner.supervision import close_idle_supervisors
from votary.solvers.attempt import attempt
from votary.solvers.instance_file import (
    InstanceFile,
    Instances,
    forget_instances,
    list_files,
    locate,
)
from votary.solvers.outcome import Outcome
from votary.solvers.search import checked_gap
from votary.solvers.solvers_file import Solvers, read_solvers
from votary.solvers.translation import forget_translations
from votary.study.log import Cell, Log, LoggedRun, Settings
from votary.study.measuring import Measured, batches, measure_files
from votary.study.study import Study
from votary.study.trial import try_configurations, usable

Progress = Callable[[int, int], None]
Files = Mapping[str, InstanceFile]

FAILURES = ("timeout", "memout", "crash", "wrong")
_CLUSTER_WINDOW = 4096
# Queued beyond the running tasks, so that short runs go on while a batch is written to disk.
_LOOKAHEAD = 64

_log = logging.getLogger("votary")


def run(
    instances: Instances,
    solvers: Solvers,
    *,
    cutoff: float,
    out: str | os.PathLike[str],
    repeats: int = 1,
    jobs: int | None = None,
    memory: int | None = None,
    clock: Clock | None = None,
    cores: int | None = None,
    gap: float | None = None,
    families: Mapping[str, str] | None = None,
    retry: Collection[str] = (),
    executor: Executor | None = None,
    progress: Progress | None = None,
    stages: Callable[[str], AbstractContextManager[Progress]] | None = None,
) -> Study:
    """Measure each instance and run each solver on it, doing only what the study still lacks.

    Parameters
    ----------
    instances : path, iterable of paths, or mapping of name to path
        Files and folders.
    solvers : path, str or mapping
        A ``solvers.toml``, the name of a ready portfolio, or a mapping like that file's table.
    cutoff : float
        Seconds for each run.
    out : path
        The study's folder.
    repeats : int
        Runs of each solver on each instance, with the seeds from 0 up; their median counts.
    jobs : int, optional
        Runs at a time. By default as many as the cores allow, or as ``executor`` takes.
    memory : int, optional
        Bytes for each run. By default the runs share four fifths of the machine's.
    clock : {"cpu", "wall"}, optional
        What the cutoff and the run times measure; see `Limits`. By default CPU time on one core,
        and elapsed time on more.
    cores : int, optional
        For each run, which is kept to them; by default one. If only ``clock="wall"`` is given,
        runs are not kept to their core, so that solvers can choose their own threads.
    gap : float, optional
        A run is solved once its objective is within this fraction of the bound that it has proved.
    families : mapping of instance name to family, optional
        Kept by the study. An instance without one gets the family that its name suggests.
    retry : collection of {"timeout", "memout", "crash", "wrong"}
        Make the stored runs that ended so again.
    executor : concurrent.futures.Executor, optional
        Does the work. Its workers need Votary, the solvers and the files at the same paths.
    progress : callable, optional
        Called with the runs done and their total.
    stages : callable, optional
        Takes the title of a stage, and returns a context that yields such a callback for it.
    """
    limits, gap = run_limits(cutoff, memory, clock, cores), checked_gap(gap)
    retry = [retry] if isinstance(retry, str) else retry
    check_count("repeats", repeats)
    for status in retry:
        check_choice("status to retry", status, FAILURES)
    configurations, paths = read_solvers(solvers), locate(instances)
    families = families and by_instance(families, paths)
    stage = stages or (lambda title: nullcontext(_show_nothing))

    with workers_for(limits, jobs, executor) as workers, Log.open(out) as log:
        with stage("Listing instances") as show:
            files = list_files(paths, log.known_files(), show)
        configurations = usable(configurations, files)
        with stage("Trying the solvers"):
            log.identify(configurations.values(), files, workers.dispatcher)
            new = log.untried(configurations.values())
            trials = try_configurations(new, files, workers.limits, gap, workers.dispatcher)
        log.describe(files, configurations, Settings(limits, repeats, workers.jobs, gap), families)
        log.append(trials)
        with stage("Measuring instances") as show:
            measure_instances(log, workers, show)
        with stage("Running solvers") as show:
            fill_grid(log, workers, retry, [show, *filter(None, [progress])])
    return Study(out)


def run_limits(cutoff: float, memory: int | None, clock: Clock | None, cores: int | None) -> Limits:
    """Return the limits that these arguments of `run` stand for."""
    if cores is None:
        return Limits(cutoff, memory, clock or "cpu", pinned=clock != "wall")
    check_count("cores", cores)
    if cores > 1 and clock == "cpu":
        raise ValueError(f"runs on {cores} cores go by the wall clock; leave the clock out")
    return Limits(cutoff, memory, clock or ("wall" if cores > 1 else "cpu"), cores)


class Workers(NamedTuple):
    """Where runs are made: ``jobs`` at a time, if that is known, and each under ``limits``.

    On this machine, ``slots`` says how many runs fit at a time for each number of cores.
    """

    dispatcher: Dispatcher
    limits: Limits
    jobs: int | None
    slots: Mapping[int, int] | None = None


@contextmanager
def workers_for(
    limits: Limits,
    jobs: int | None = None,
    executor: Executor | None = None,
    *,
    also_one_core: bool = False,
) -> Iterator[Workers]:
    """Yield an executor's workers, or threads that share out this machine's cores and memory.

    With ``also_one_core`` there are threads enough to use the same cores for runs of one each.
    """
    if jobs is not None:
        check_count("jobs", jobs)
    if executor is not None:
        yield Workers(Dispatcher(executor, jobs or _CLUSTER_WINDOW), limits, jobs)
        return
    jobs = jobs or max(free_cores() // limits.cores, 1)
    wanted, present = jobs * limits.cores, sum(map(len, usable_cores())) or free_cores()
    if limits.cores > 1 and wanted > present:
        _log.warning("the runs want %d cores at a time, and share %d", wanted, present)
    limits = replace(limits, memory=limits.memory or memory_share(jobs))
    slots = {1: min(wanted, free_cores()) if also_one_core else jobs, limits.cores: jobs}
    count = max(slots.values())
    try:
        with ThreadPoolExecutor(count, "votary") as threads:
            # A spare thread would start a queued run at once, on cores that are taken.
            window = jobs + _LOOKAHEAD if count == jobs else jobs
            yield Workers(Dispatcher(threads, window), limits, jobs, slots)
    finally:
        close_idle_supervisors()
        forget_instances()
        forget_translations()


def _show_nothing(done: int, total: int) -> None:
    pass


def by_instance(families: Mapping[str, str], paths: Mapping[str, Path]) -> dict[str, str]:
    """Return the families under the study's names for the instances."""
    from votary.scenario.names import match_names

    matched = match_names(families, paths, "families")
    if unknown := [name for name in families if name not in matched]:
        example = f"{unknown[0]!r} is no instance; they have names such as {next(iter(paths))!r}"
        if len(unknown) == len(families):
            raise ValueError(f"families: {example}")
        _log.warning("families: %s (%d such names)", example, len(unknown))
    return {matched.get(name, name): family for name, family in families.items()}


def measure_instances(
    log: Log,
    workers: Workers,
    show: Progress = _show_nothing,
    in_batches: Callable[[Files], Iterable[Files]] = batches,
) -> None:
    """Measure the instances that lack attributes, or those that ``in_batches`` yields of them."""
    names, done = log.unmeasured(VERSION, GROUPS), set()

    def keep(results: Sequence[tuple[None, Mapping[str, Measured], Host]]) -> None:
        each = [(*named, host) for _, batch, host in results for named in batch.items()]
        log.add_attributes(each)
        for name, measured, _ in each:
            done.add(name)
            for notice in measured.notices:
                _log.warning("%s", notice)
        show(len(done), len(names))

    groups = in_batches({name: log.files[name] for name in names})
    tasks = ((None, partial(measure_files, group, workers.limits)) for group in groups)
    workers.dispatcher.complete(tasks, keep)


def fill_grid(
    log: Log, workers: Workers, retry: Collection[str] = (), shows: Sequence[Progress] = ()
) -> None:
    """Make the runs that the study's instances, configurations and repeats still lack."""
    left, cells = log.pending(retry, workers.limits.memory)
    total = len(log.files) * len(log.configurations) * log.settings.repeats

    def keep(results: Sequence[tuple[Cell, Outcome, Host]]) -> None:
        nonlocal left
        log.append([LoggedRun(*cell[:2], outcome, host) for cell, outcome, host in results])
        left -= len(results)
        for show in shows:
            show(total - max(left, 0), total)

    def task(cell: Cell) -> partial[Outcome]:
        file, gap = log.files[cell.instance], log.settings.gap
        return partial(attempt, cell.configuration, file, workers.limits, cell.seed, gap=gap)

    keep([])
    workers.dispatcher.complete(((cell, task(cell)) for cell in cells), keep)
