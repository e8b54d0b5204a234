"""Comparing two configurations on runs that the search has not seen.

A configuration wins if a one-sided t-test confirms its saving, and it also saves on the held-out
instances. Half of the saving that the search expects counts as one more instance in that test.
"""

from __future__ import annotations

import math
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from votary.selection.evidence import student_t
from votary.solvers.configuration import Configuration
from votary.solvers.outcome import Outcome
from votary.tuning.costs import Gaps, Observation, time_cost
from votary.tuning.faults import find_faults
from votary.tuning.groups import Group
from votary.tuning.lab import Lab, observed

# How far two runs' savings usually differ, and the number of runs that this belief is worth.
_USUAL_SPREAD, _SPREAD_WEIGHT = 0.4, 1
# Taking settings that are only as good as the default costs nothing, so the test is a mild one.
_CHANCE = 0.08
_LEAST_SAVING, _LEAST_HOPE = 0.04, 0.3


class Pair(NamedTuple):
    """Two runs on one instance with one seed."""

    instance: str
    ours: Outcome
    default: Outcome


class Comparison(NamedTuple):
    """The mean ``saving`` in the logarithm of the cost, and the reason for any wrong answer."""

    saving: float
    is_clear: bool
    fault: tuple[str, str] | None = None


def compare(
    lab: Lab, group: Group, ours: Configuration, default: Configuration, hope: float = 0.0
) -> Comparison:
    """Compare a configuration with the default, wherever both have had the full limits.

    ``hope`` is the saving that the search expects, which counts for a little.
    """
    pairs = [
        Pair(name, run, rival)
        for name, seed, rival in lab.full_runs(group.instances, default)
        if (run := lab.full_run(name, ours, seed))
    ]
    if not pairs:
        return Comparison(0.0, False)
    cutoff = lab.limits.cutoff
    results = [[observed(pair.instance, run, cutoff) for run in pair[1:]] for pair in pairs]
    gaps = Gaps([result for both in results for result in both])
    savings = [_saving(mine, theirs, gaps) for mine, theirs in results]
    by_instance = defaultdict(list)
    for pair, saving in zip(pairs, savings, strict=True):
        by_instance[pair.instance].append(saving)
    # Seeds are the only witnesses where there are too few instances.
    witnesses = savings if group.is_tested_by_seeds else list(map(fmean, by_instance.values()))
    unseen = [fmean(by_instance[name]) for name in group.held_out if name in by_instance]
    fault = _fault(lab, pairs, default)
    is_clear = _is_clear(witnesses, hope) and bool(unseen) and fmean(unseen) > 0 and not fault
    return Comparison(fmean(witnesses), is_clear, fault)


def _saving(ours: Observation, default: Observation, gaps: Gaps) -> float:
    if ours.proved or default.proved:
        # A run with no proof would have needed more than the cutoff: say twice as much.
        mine, theirs = (x.value + math.log(2) * x.capped for x in map(time_cost, (ours, default)))
        return theirs - mine
    return gaps.cost(default, default.cap).value - gaps.cost(ours, ours.cap).value


def _is_clear(savings: list[float], hope: float) -> bool:
    # One great saving should not look like noise. The search has picked what it was lucky with.
    savings = [max(min(each, 1), -1) for each in (*savings, *[hope / 2] * (hope > _LEAST_HOPE))]
    mean, freedom = fmean(savings), len(savings) - 1 + _SPREAD_WEIGHT
    squares = sum((saving - mean) ** 2 for saving in savings) + _SPREAD_WEIGHT * _USUAL_SPREAD**2
    error = math.sqrt(squares / freedom / len(savings))
    return mean > max(_LEAST_SAVING, student_t(freedom, _CHANCE) * error)


def _fault(lab: Lab, pairs: list[Pair], default: Configuration) -> tuple[str, str] | None:
    """Return an instance on which we go wrong and the default does not, and how."""
    for name in dict.fromkeys(pair.instance for pair in pairs):
        reasons = {id(run.outcome): why for run, why in find_faults(lab.runs[name], default)}
        for pair in pairs:
            if id(pair.ours) in reasons and id(pair.default) not in reasons:
                return name, reasons[id(pair.ours)]
    return None
