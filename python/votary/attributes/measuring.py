"""Measuring one instance."""

from __future__ import annotations

import math
import operator
import time
from collections.abc import Iterable
from concurrent.futures import CancelledError
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from votary._core import features as _core
from votary.adapters.sources import InstanceSource, as_instance
from votary.arguments import thread_count
from votary.attributes.groups import GROUPS, READ, chosen_names, groups_for
from votary.extras import needs_extra
from votary.instances import Instance
from votary.runner.background import in_background

if TYPE_CHECKING:
    import networkx
    import numpy as np
    from numpy.typing import NDArray

_MOST_LISTED_EDGES = 100_000_000


class Measurement(NamedTuple):
    """The attributes of an instance, and what they cost.

    Attributes
    ----------
    values : dict of str to float
        Each attribute asked for; NaN where it was over its budget.
    costs : dict of str to float
        The wall seconds of each group that ran, starting with "read".
    """

    values: dict[str, float]
    costs: dict[str, float]


def features(
    source: InstanceSource,
    *,
    names: Iterable[str] | None = None,
    groups: Iterable[str] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    time_limit: float = math.inf,
) -> dict[str, float]:
    """Measure the attributes of a constraint instance.

    Parameters
    ----------
    source
        A path, an `Instance`, a ``cpmpy.Model`` or a CP-SAT ``CpModel``.
    names, groups
        The attributes to return, singly or by the groups in `votary.attributes.GROUPS`. Only the
        groups that they need are computed. The default is every attribute.
    seed
        Fixes the sampled attributes. Nothing else does: no value depends on threads or load.
    n_jobs
        The most threads to use; None or -1 for one per core. A small instance uses only the
        calling thread.
    time_limit
        The seconds after which to give up. Reading a file or a model counts, but is not cut short.

    Returns
    -------
    dict of str to float
        Each attribute's value, or NaN where it was over its budget.

    Raises
    ------
    ValueError
        If a name is not known, or a file is not a valid instance.
    TimeoutError
        At the time limit.
    """
    return measure(
        source, names=names, groups=groups, seed=seed, n_jobs=n_jobs, time_limit=time_limit
    ).values


def measure(
    source: InstanceSource,
    *,
    names: Iterable[str] | None = None,
    groups: Iterable[str] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    time_limit: float = math.inf,
) -> Measurement:
    """Measure as `features` does, and also return the seconds that each group took."""
    chosen = chosen_names(names, groups)
    threads = thread_count(n_jobs)
    start = time.perf_counter()
    instance, seed = as_instance(source), operator.index(seed) % 2**64

    def left() -> float:
        return start + time_limit - time.perf_counter()

    try:
        core = instance.core_for_attributes(lambda: left() <= 0)
        costs = {READ: time.perf_counter() - start}
        work = partial(_core.measure, core, groups_for(chosen), seed, threads, left())
        measured = work() if time_limit == math.inf else in_background(work, lambda: left() <= 0)[0]
    except (CancelledError, TimeoutError):
        raise TimeoutError(f"measuring takes more than {max(time_limit, 0):.3g} s") from None
    values: dict[str, float] = {}
    for group, found, seconds in measured:
        values.update(zip(GROUPS[group], found, strict=True))
        costs[group] = seconds
    return Measurement({name: values[name] for name in chosen}, costs)


def primal_edges(instance: Instance) -> NDArray[np.uint32]:
    """Return each pair of variables that share a scope once, as a row of two indices."""
    return _core.primal_edges(instance.core, _MOST_LISTED_EDGES).reshape(-1, 2)


def primal_graph(instance: Instance) -> networkx.Graph:
    """Build the graph that joins two variables, by name, if they share a constraint."""
    with needs_extra("graph", "The primal graph"):
        import networkx

    names = instance.variable_names()
    graph = networkx.Graph()
    graph.add_nodes_from(names)
    graph.add_edges_from((names[a], names[b]) for a, b in primal_edges(instance).tolist())
    return graph
