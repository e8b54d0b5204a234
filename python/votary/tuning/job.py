"""``votary.tune``: from its arguments to the files that it leaves in the study."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from votary.atomic import write_atomically
from votary.runner.capacity import free_cores
from votary.scenario.names import in_one_case, infer_families
from votary.solvers.configuration import Configuration
from votary.solvers.instance_file import Instances, list_files, locate
from votary.solvers.preset import PRESETS
from votary.solvers.search import checked_gap
from votary.solvers.solvers_file import Solvers, read_solvers
from votary.solvers.space import Workload
from votary.solvers.writing import as_toml
from votary.study.collect import by_instance, run_limits, workers_for
from votary.study.log import Log, Settings
from votary.study.study import Study
from votary.study.trial import try_configurations, usable
from votary.tuning.campaign import Campaign, Standing
from votary.tuning.findings import Findings
from votary.tuning.lab import Lab, whole_if_told
from votary.tuning.page import render
from votary.tuning.sample import measure_sample
from votary.tuning.wording import as_text

# Fitting the selector and drawing the report come after the last run.
_SECONDS_TO_FINISH = 0.5
_MEASURING_SHARE, _TRIAL_SHARE = 0.1, 0.002


def tune(
    instances: Instances,
    solvers: Solvers = "cpsat",
    *,
    cutoff: float,
    budget: float,
    out: str | os.PathLike[str],
    cores: int | None = None,
    gap: float | None = None,
    jobs: int | None = None,
    memory: int | None = None,
    families: Mapping[str, str] | None = None,
    executor: Executor | None = None,
    progress: Callable[[Standing], None] | None = None,
) -> Study:
    """Search for settings that suit the instances, and test them against the solver's default.

    It leaves ``selector.votary``, ``report.html``, ``verdict.txt`` and ``tuned.toml`` in the study.
    Another call on the same study carries on from all the runs made so far.

    Parameters
    ----------
    instances : path, iterable of paths, or mapping of name to path
        Files and folders.
    solvers : str, path or mapping
        The name of a preset, a ``solvers.toml``, or a mapping like that file's table.
    cutoff : float
        The seconds that you give the solver in real use.
    budget : float
        Elapsed seconds for the whole call.
    out : path
        The study's folder.
    cores : int, optional
        The cores that the solver has in real use. By default all, or one with an ``executor``.
    gap, jobs, memory, families, executor
        As for `votary.run`.
    progress : callable, optional
        Called after each run with its ``stage``, the ``seconds`` used, the number of ``runs`` and
        the estimated ``gain``.
    """
    started = time.monotonic()
    cores = (1 if executor else free_cores()) if cores is None else cores
    limits, gap = run_limits(cutoff, memory, None, cores), checked_gap(gap)
    if not 0 < budget < math.inf:
        raise ValueError(f"the budget must be a positive number of seconds, not {budget}")
    configurations, paths = _read(solvers), locate(instances)
    given = families and by_instance(families, paths)
    inferred = zip(paths, in_one_case(infer_families(list(paths))), strict=True)
    family_of = {name: (given or {}).get(name) or family for name, family in inferred}

    # Idle threads of the linear algebra would spin on the cores that the runs are timed on.
    with (
        workers_for(limits, jobs, executor, also_one_core=True) as workers,
        Log.open(out) as log,
        threadpool_limits(1),
    ):
        files = list_files(paths, log.known_files(), lambda done, total: None)
        configurations = _with_a_default(usable(configurations, files))
        log.identify(configurations.values(), files, workers.dispatcher)
        seconds = min(cutoff, _TRIAL_SHARE * budget + 0.05)
        seconds = max(whole_if_told(each, seconds, cutoff) for each in configurations.values())
        brief = replace(workers.limits, cutoff=seconds)
        new = log.untried(configurations.values())
        trials = try_configurations(new, files, brief, gap, workers.dispatcher)
        settings = Settings(limits, 1, workers.jobs, gap)
        log.describe(files, configurations if new else None, settings, given)
        log.append(trials)
        searched = list(configurations.values())
        lab = Lab(log, workers, log.runs(searched[0].folder))
        sample = measure_sample(lab, family_of, time.monotonic() + _MEASURING_SHARE * budget)
        campaign = Campaign(lab, searched, sample, started, progress)
        findings = campaign.run(started + budget - _SECONDS_TO_FINISH)
        log.describe(files, findings.configurations, settings, given)
        _save(findings, Path(out))
    return Study(out)


def _read(solvers: Solvers) -> dict[str, Configuration]:
    if isinstance(solvers, str) and solvers in PRESETS and not Path(solvers).is_file():
        solvers = {solvers: {"preset": solvers}}
    configurations = read_solvers(solvers)
    if (
        len(configurations) == 1
        and not (only := next(iter(configurations.values()))).space_for(Workload()).choices
    ):
        raise ValueError(
            f"solver {only.name!r} has no ready space to search; declare one under "
            f"[solvers.{only.name}.space], such as name = [1, 2]"
        )
    return configurations


def _with_a_default(configurations: Mapping[str, Configuration]) -> dict[str, Configuration]:
    """Put first, and mark, what the user runs today: the one they marked, or else their first."""
    first, *others = sorted(configurations.values(), key=lambda each: not each.default)
    return {each.name: each for each in (replace(first, default=True), *others)}


def _save(findings: Findings, folder: Path) -> None:
    findings.selector.estimate = findings.summary()
    findings.selector.save(folder / "selector.votary")
    write_atomically(folder / "tuned.toml", [as_toml(findings.configurations.values()).encode()])
    write_atomically(folder / "verdict.txt", [f"{as_text(findings)}\n".encode()])
    write_atomically(folder / "report.html", [render(findings, folder.resolve().name).encode()])
