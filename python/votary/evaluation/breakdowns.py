"""Where the gain comes from and where it is lost: by family, by algorithm and by instance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from votary.evaluation.outcomes import Outcome
from votary.evaluation.splits import family_codes
from votary.evaluation.trials import Trial
from votary.scenario import Scenario

_WRONG_PICKS = 10


@dataclass(frozen=True)
class FamilyResult:
    """The mean PAR10, or quality, of each way of choosing on one family."""

    family: str
    instances: int
    single_best: float
    pick: float
    scheduled: float | None
    fixed: float | None
    virtual_best: float


@dataclass(frozen=True)
class AlgorithmWorth:
    """One algorithm alone, and what it adds to the others.

    ``score`` is its mean PAR10 or quality, and ``marginal_worth`` how much worse the virtual
    best's would be without it.
    """

    algorithm: str
    score: float
    solved: int
    solved_alone: int
    best: int
    picked: int
    marginal_worth: float


@dataclass(frozen=True)
class WrongPick:
    """A pick that lost ``penalty``. The values are seconds or qualities; None if unsolved."""

    instance: str
    picked: str
    picked_value: float | None
    best: str
    best_value: float
    penalty: float


def by_family(
    scenario: Scenario, trial: Trial, baseline: Outcome, virtual_best: Outcome
) -> tuple[FamilyResult, ...]:
    """Return each family's results, those where choosing matters most first."""
    present, codes = np.unique(family_codes(scenario)[trial.rows], return_inverse=True)
    every_name = sorted(set(scenario.families))
    names = [every_name[code] for code in present]
    sizes = np.bincount(codes)

    def means(outcome: Outcome | None) -> list[Any]:
        if outcome is None:
            return [None] * len(names)
        return list(_as_given(scenario, np.bincount(codes, outcome.score) / sizes).tolist())

    columns = map(means, (baseline, trial.pick, trial.scheduled, trial.fixed, virtual_best))
    results = [FamilyResult(*row) for row in zip(names, sizes.tolist(), *columns, strict=True)]
    stakes = sum(
        np.abs(np.bincount(codes, outcome.score - baseline.score))
        for outcome in (trial.pick, trial.scheduled or trial.pick)
    )
    return tuple(results[family] for family in np.argsort(-stakes, kind="stable"))


def by_algorithm(scenario: Scenario, trial: Trial) -> tuple[AlgorithmWorth, ...]:
    """Return each algorithm's worth, the greatest first."""
    scores, solved = scenario.scores[trial.rows], scenario.solved[trial.rows]
    count = len(scenario.algorithms)
    leaders = np.sort(scores, axis=1)[:, :2]
    worth = np.bincount(scores.argmin(axis=1), leaders[:, -1] - leaders[:, 0], count) / len(scores)
    columns = (
        _as_given(scenario, scores.mean(axis=0)),
        solved.sum(axis=0),
        solved[solved.sum(axis=1) == 1].sum(axis=0),
        (solved & (scores == leaders[:, :1])).sum(axis=0),
        np.bincount(trial.picks, minlength=count),
        worth,
    )
    rows = zip(scenario.algorithms, *(column.tolist() for column in columns), strict=True)
    return tuple(sorted((AlgorithmWorth(*row) for row in rows), key=lambda a: -a.marginal_worth))


def costliest_picks(scenario: Scenario, trial: Trial) -> tuple[WrongPick, ...]:
    """Return the picks with the greatest penalties, at most one per instance."""
    found: dict[int, WrongPick] = {}
    bests = scenario.scores.argmin(axis=1)
    for test in np.argsort(-trial.pick.penalty, kind="stable"):
        if len(found) == _WRONG_PICKS or trial.pick.penalty[test] <= 0:
            break
        row, pick = int(trial.rows[test]), trial.picks[test]
        values = scenario.performance[row].tolist()
        wrong = WrongPick(
            instance=scenario.instances[row],
            picked=scenario.algorithms[pick],
            picked_value=values[pick] if scenario.solved[row, pick] else None,
            best=scenario.algorithms[bests[row]],
            best_value=values[bests[row]],
            penalty=float(trial.pick.penalty[test]),
        )
        found.setdefault(row, wrong)
    return tuple(found.values())


def _as_given(scenario: Scenario, scores: NDArray[np.float64]) -> NDArray[np.float64]:
    return -scores if scenario.maximize else scores
