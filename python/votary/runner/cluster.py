"""Executors on other machines: a running Dask scheduler, or Slurm through dask-jobqueue."""

from __future__ import annotations

import math
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from votary.extras import needs_extra
from votary.runner.dask_link import DaskExecutor
from votary.runner.launch import find_program

_LOOPBACK = "127.0.0.1:0"


def slots_of(executor: Executor) -> int:
    """Count the calls that an executor makes at a time, once it has any workers."""
    if isinstance(executor, DaskExecutor):
        return executor.threads()
    # The standard pools have no public name for this.
    return getattr(executor, "_max_workers", 1)


@contextmanager
def dask_executor(scheduler: Any) -> Iterator[DaskExecutor]:
    """Yield an executor on the workers of a Dask scheduler, given by address or as a cluster."""
    with needs_extra("cluster", "running on a cluster"):
        from distributed import Security

    address = scheduler if isinstance(scheduler, str) else scheduler.scheduler_address
    if address.startswith("tls:") or Security().require_encryption:
        from votary.runner import tls_repair  # noqa: F401

    with DaskExecutor(scheduler) as executor:
        yield executor


@contextmanager
def slurm_executor(
    jobs: int,
    *,
    cutoff: float,
    memory: int,
    folder: str | os.PathLike[str],
    cores_per_run: int = 1,
    **options: Any,
) -> Iterator[Executor]:
    """Yield an executor on ``jobs`` Slurm jobs of one run each, which are replaced as they end.

    Parameters
    ----------
    cutoff : float
        Seconds for one run. A job lasts an hour and ten cutoffs, since its last run is lost.
    memory : int
        Bytes for one run. Each job asks for a gigabyte more, for the worker itself.
    folder : path
        A folder that the nodes share, for the jobs' logs.
    cores_per_run : int
    **options
        Arguments of ``dask_jobqueue.SLURMCluster``, such as ``queue`` and ``walltime``.
    """
    sbatch = find_program("sbatch", "run this on a login node of the Slurm cluster")
    with needs_extra("cluster", "running on Slurm"):
        import cryptography  # noqa: F401 - Dask makes its keys with it
        import dask
        from dask_jobqueue import SLURMCluster

        from votary.runner.slurm_jobs import RefusableJob, watching

    logs = Path(folder).absolute()
    logs.mkdir(parents=True, exist_ok=True)

    def given(name: str) -> Any:
        return options.get(name, dask.config.get(f"jobqueue.slurm.{name}"))

    # dask-jobqueue quotes no path, so the logs go by a directive and the keys to the home folder.
    output = f"--output={shlex.quote(str(logs / '%j.log'))}"
    # Unless told otherwise, a worker serves web pages to the whole network, without TLS.
    private = ["--no-dashboard", "--dashboard-address", _LOOPBACK]
    settings = {
        "job_cls": RefusableJob,
        "cores": 1,
        "processes": 1,
        **({"job_cpu": cores_per_run * options.get("cores", 1)} if cores_per_run > 1 else {}),
        "memory": memory + (1 << 30),
        "walltime": str(60 + math.ceil(cutoff / 6)),
        "job_name": "votary",
        "python": given("python") or shlex.quote(sys.executable),
        # Without keys, anyone who can reach the scheduler could run code as the user.
        "security": True,
        "shared_temp_directory": "~",
        **options,
        "scheduler_options": {
            "dashboard": False,
            "dashboard_address": _LOOPBACK,
            **options.get("scheduler_options", {}),
        },
        "job_extra_directives": [output, *given("job_extra_directives")],
        "worker_extra_args": [*private, *given("worker_extra_args")],
    }
    try:
        # Even with no dashboard it would show its logs and tasks to all on the login node.
        with dask.config.set({"distributed.scheduler.http.routes": []}):
            cluster = SLURMCluster(**settings)
    except ValueError as error:
        raise ValueError(f"Slurm options: {str(error).partition('. ')[0]}") from error
    with cluster:
        _check_job(sbatch, cluster.job_script())
        cluster.adapt(minimum_jobs=jobs, maximum_jobs=jobs)
        with dask_executor(cluster) as executor, watching(cluster, executor.client, logs):
            yield executor


def _check_job(sbatch: str, script: str) -> None:
    """Raise if Slurm refuses the job; Dask would only log that, and wait for ever."""
    trial = subprocess.run([sbatch, "--test-only"], input=script, capture_output=True, text=True)
    if trial.returncode:
        raise OSError(f"Slurm refuses the job: {' '.join(trial.stderr.split())}")
