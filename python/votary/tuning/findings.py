"""What tuning has found, with its gain on runs that the search never saw."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from votary.evaluation.gains import Gain
from votary.evaluation.intervals import Bootstrap
from votary.runner.limits import Limits
from votary.scenario.score import SIGNS, Attempt, score_runs
from votary.selection import Selector
from votary.selection.outcomes import Replay
from votary.solvers.configuration import Configuration
from votary.solvers.outcome import Outcome
from votary.tuning.comparison import Pair, compare
from votary.tuning.culprits import Dropped
from votary.tuning.groups import Group
from votary.tuning.lab import Lab
from votary.tuning.portfolio import choose_members, fit_selector, savings_of
from votary.tuning.race import Race, Worth
from votary.tuning.sample import Sample


@dataclass(frozen=True)
class TunedMember:
    """One of the portfolio, with the groups that it serves and what its changes are worth."""

    configuration: Configuration
    groups: tuple[str, ...]
    worths: tuple[Worth, ...]


@dataclass(frozen=True, kw_only=True)
class Findings:
    """The result of tuning.

    Attributes
    ----------
    members : tuple of TunedMember
        Empty if nothing was clearly better than the default.
    pairs : tuple of Pair
        The test: the selector's pick, with its measuring charged, beside the default. With no
        members it is of the best settings that were found.
    gain : Gain or None
        Over those pairs, if there are any.
    progress : mapping
        For each group, the seconds into the budget at which the incumbent changed, with its gain.
    """

    default: Configuration
    members: tuple[TunedMember, ...]
    selector: Selector
    groups: tuple[Group, ...]
    pairs: tuple[Pair, ...]
    gain: Gain | None
    has_run_default: bool
    has_candidates: bool
    dropped: tuple[Dropped, ...]
    progress: Mapping[str, Sequence[tuple[float, float]]]
    limits: Limits
    optimising: bool
    instances: int
    runs: int
    seconds: float

    @property
    def configurations(self) -> dict[str, Configuration]:
        """The default and the members, by name."""
        return {x.name: x for x in (self.default, *(each.configuration for each in self.members))}

    def summary(self) -> dict[str, Any]:
        """Return the main figures, as JSON can hold them."""
        return {
            "tuned": [member.configuration.name for member in self.members],
            "gain": asdict(self.gain) if self.gain and self.members else None,
            "tested_on": sorted({pair.instance for pair in self.pairs}),
            "dropped": [each._asdict() for each in self.dropped],
            "runs": self.runs,
        }


def conclude(
    lab: Lab,
    default: Configuration,
    sample: Sample,
    groups: Sequence[Group],
    champions: Mapping[str, Configuration],
    races: Mapping[str, Sequence[Race]],
    started: float,
) -> Findings:
    """Keep those of each group's ``champions`` that have proved their worth, and sum up."""
    candidates = {each.name: each for each in champions.values()}
    hopes = {
        (group, race.best().definition): math.log(race.gain())
        for group, each in races.items()
        for race in each
    }
    comparisons = {
        group.name: {
            name: compare(lab, group, each, default, hopes.get((group.name, each.definition), 0))
            for name, each in candidates.items()
        }
        for group in groups
    }
    dropped = [x for each in races.values() for race in each for x in race.dropped.values()]
    for name, each in candidates.items():
        if fault := next(filter(None, (row[name].fault for row in comparisons.values())), None):
            dropped.append(Dropped(each.parameters, *fault))
            for row in comparisons.values():
                row[name] = row[name]._replace(is_clear=False)
    savings = savings_of(comparisons)
    chosen = {name: candidates[name] for name in choose_members(savings, groups)}
    portfolio = {default.name: default, **chosen}
    serving = {g.name: max(portfolio, key=lambda x: savings[g.name].get(x, 0)) for g in groups}
    worths = {
        race.best().definition: tuple(race.worths()) for each in races.values() for race in each
    }

    selector = fit_selector(portfolio, savings, groups, sample, lab.limits)
    held_out = [name for group in groups if not group.is_tested_by_seeds for name in group.held_out]
    tested = selector
    if selector.feature_names:
        tested = fit_selector(portfolio, savings, groups, sample, lab.limits, held_out)
    pairs = []
    for group in groups:
        for name, seed, rival in lab.full_runs(group.instances, default):
            if name in group.held_out:
                measured = sample.measured[name]
                values = {x: measured.values.get(x, np.nan) for x in tested.feature_names}
                pick = portfolio[tested.select(values)] if chosen else champions.get(group.name)
                ours = pick and lab.full_run(name, pick, seed)
                # A wrong pick that there was no time to run must not drop out of the test.
                if pick and not ours and chosen and pick.name != serving[group.name]:
                    ours = Outcome(limits=lab.limits, status="timeout", seconds=lab.limits.cutoff)
                if ours:
                    measuring = sum(measured.costs.get(x, 0) for x in tested.feature_groups)
                    pairs.append(Pair(name, replace(ours, seconds=ours.seconds + measuring), rival))
    gain = _gain(pairs, lab.limits.cutoff) if pairs else None
    if chosen and gain and _is_a_loss(gain):
        # Measuring and wrong picks have used up what the members save.
        chosen = {}
        selector = fit_selector({default.name: default}, savings, groups, sample, lab.limits)
    return Findings(
        default=default,
        members=tuple(
            TunedMember(
                each,
                tuple(group for group, member in serving.items() if member == name),
                worths.get(each.definition, ()),
            )
            for name, each in chosen.items()
        ),
        selector=selector,
        groups=tuple(groups),
        pairs=tuple(pairs),
        gain=gain,
        has_run_default=any(lab.full_runs(group.instances, default) for group in groups),
        has_candidates=bool(champions),
        dropped=tuple(dropped),
        progress={
            group: [(at - started, gain) for race in each for at, gain in race.progress()]
            for group, each in races.items()
        },
        limits=lab.limits,
        optimising=any(each.sense for each in sample.measured.values()),
        instances=len(lab.log.files),
        runs=lab.count,
        seconds=time.monotonic() - started,
    )


def _is_a_loss(gain: Gain) -> bool:
    is_faster = gain.speed and gain.speed.value > 1
    is_better = (gain.objective and gain.objective.value > 0) or gain.extra_answered > 0
    return not (is_faster or is_better or gain.wins > gain.losses)


def replays(pairs: Sequence[Pair], cutoff: float) -> tuple[Replay, Replay]:
    """Return the results of our runs, and those of the default's."""
    sides: tuple[list[tuple[float, ...]], ...] = [], []
    for _, *runs in pairs:
        sense = runs[0].sense or runs[1].sense
        attempts = [Attempt(x.solved, x.seconds, x.objective, x.trajectory) for x in runs]
        for side, run, scored in zip(sides, runs, score_runs(attempts, sense, cutoff), strict=True):
            solved = run.solved and run.seconds <= cutoff
            objective = (
                np.nan if run.objective is None else (SIGNS[sense] or np.nan) * run.objective
            )
            side.append((scored.score, run.seconds if solved else cutoff, solved, 0, objective))
    ours, default = (
        Replay(score, seconds, solved > 0, penalty, objective)
        for score, seconds, solved, penalty, objective in (np.array(side).T for side in sides)
    )
    return ours, default


def _gain(pairs: Sequence[Pair], cutoff: float) -> Gain:
    """Compare the two sides, resampling the instances or, if there are very few, the runs."""
    units = np.unique([pair.instance for pair in pairs], return_inverse=True)[1]
    units = units if units.max() > 1 else np.arange(len(pairs))
    bootstrap = Bootstrap(units, np.random.default_rng(0)) if len(units) > 1 else None
    return Gain.of(*replays(pairs, cutoff), bootstrap)
