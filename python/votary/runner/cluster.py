"""Executors on other machines: a running Dask scheduler, or Slurm through dask-jobqueue."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager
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
    jobs: int, cutoff: float, memory: int, options: Mapping[str, Any]
) -> Iterator[Executor]:
    """Yield an executor on ``jobs`` Slurm jobs of one core each, which are replaced as they end.

    Parameters
    ----------
    cutoff : float
        Seconds for one run. A job lasts an hour and ten cutoffs, since its last run is lost.
    memory : int
        Bytes for one run. Each job asks for a little more, for the worker itself.
    options : mapping
        Arguments of ``dask_jobqueue.SLURMCluster``, such as ``queue`` and ``walltime``.
    """
    find_program("sbatch", "run this on a login node of the Slurm cluster")
    with needs_extra("cluster", "running on Slurm"):
        from dask_jobqueue import SLURMCluster

    settings = {
        "cores": 1,
        "processes": 1,
        "memory": memory + (1 << 30),
        "walltime": str(60 + math.ceil(cutoff / 6)),
        "job_name": "votary",
        "scheduler_options": {"dashboard": False},
        **options,
    }
    with SLURMCluster(**settings) as cluster:
        cluster.adapt(minimum_jobs=jobs, maximum_jobs=jobs)
        with dask_executor(cluster) as executor:
            yield executor
