"""Executors on other machines: a running Dask scheduler, or Slurm through dask-jobqueue."""

from __future__ import annotations

import logging
import math
import os
import shlex
import subprocess
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from votary.extras import needs_extra
from votary.runner.launch import find_program

_log = logging.getLogger("votary")


@contextmanager
def dask_executor(scheduler: Any) -> Iterator[Executor]:
    """Yield an executor on the workers of a Dask scheduler, given by address or as a cluster."""
    with needs_extra("cluster", "running on a cluster"):
        from distributed import Client

    with Client(scheduler, set_as_default=False) as client:
        if isinstance(scheduler, str) and not client.nthreads():
            _log.warning("the scheduler at %s has no workers yet; waiting for them", scheduler)
        executor: Executor = client.get_executor(pure=False)
        yield executor


@contextmanager
def slurm_executor(
    jobs: int, *, cutoff: float, memory: int, folder: str | os.PathLike[str], **options: Any
) -> Iterator[Executor]:
    """Yield an executor on ``jobs`` Slurm jobs of one core each, which are replaced as they end.

    Parameters
    ----------
    cutoff : float
        Seconds for one run. A job lasts an hour and ten cutoffs, since its last run is lost.
    memory : int
        Bytes for one run. Each job asks for a gigabyte more, for the worker itself.
    folder : path
        A folder that the nodes share, for the jobs' logs.
    **options
        Arguments of ``dask_jobqueue.SLURMCluster``, such as ``queue`` and ``walltime``.
    """
    sbatch = find_program("sbatch", "run this on a login node of the Slurm cluster")
    with needs_extra("cluster", "running on Slurm"):
        import cryptography  # noqa: F401 - Dask makes its keys with it
        from dask_jobqueue import SLURMCluster

    logs = Path(folder).absolute()
    logs.mkdir(parents=True, exist_ok=True)
    # dask-jobqueue quotes no path, so the logs go by a directive and the keys to the home folder.
    output = f"--output={shlex.quote(str(logs / '%j.log'))}"
    settings = {
        "cores": 1,
        "processes": 1,
        "memory": memory + (1 << 30),
        "walltime": str(60 + math.ceil(cutoff / 6)),
        "job_name": "votary",
        # Without keys, anyone who can reach the scheduler could run code as the user.
        "security": True,
        "shared_temp_directory": str(Path.home()),
        "scheduler_options": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **options,
        "job_extra_directives": [output, *options.get("job_extra_directives", ())],
    }
    try:
        cluster = SLURMCluster(**settings)
    except ValueError as error:
        raise ValueError(f"Slurm options: {str(error).partition('. ')[0]}") from error
    with cluster:
        _check_job(sbatch, cluster.job_script())
        cluster.adapt(minimum_jobs=jobs, maximum_jobs=jobs)
        with dask_executor(cluster) as executor:
            yield executor


def _check_job(sbatch: str, script: str) -> None:
    """Raise if Slurm refuses the job; Dask would only log that, and wait for ever."""
    trial = subprocess.run([sbatch, "--test-only"], input=script, capture_output=True, text=True)
    if trial.returncode:
        raise OSError(f"Slurm refuses the job: {' '.join(trial.stderr.split())}")
