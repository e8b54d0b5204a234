"""Small scenarios whose right answers are known."""

import numpy as np

from votary.scenario import Scenario

CUTOFF = 100.0


def scenario(attributes, performance, *, groups=None, costs=None, **changes):
    """Attributes are x0, x1, ... and algorithms a, b, ...; a run past the cutoff is unsolved."""
    attributes, performance = np.asarray(attributes, float), np.asarray(performance, float)
    count = len(performance)
    names = tuple(f"x{column}" for column in range(attributes.shape[1]))
    groups = {"all": names} if groups is None else groups
    cutoff = changes.get("cutoff", CUTOFF)
    fields = {
        "name": "toy",
        "instances": tuple(f"i{row:05}" for row in range(count)),
        "algorithms": tuple("abcdefgh"[: performance.shape[1]]),
        "families": tuple(f"f{row % 7}" for row in range(count)),
        "performance": performance,
        "solved": np.isfinite(performance) if cutoff is None else performance <= cutoff,
        "cutoff": cutoff,
        "feature_names": names,
        "features": attributes,
        "feature_groups": groups,
        "feature_costs": np.broadcast_to(0.0 if costs is None else costs, (count, len(groups))),
        "presolved": np.zeros((count, len(groups)), bool),
    }
    return Scenario(**fields | changes)


def bands(count=150, *, seed=0, n_algorithms=3, n_attributes=4, slow=1000.0, **changes):
    """The band that x0 lies in tells the winner; the other attributes are noise."""
    random = np.random.default_rng(seed)
    winners = random.integers(n_algorithms, size=count)
    attributes = random.uniform(0, 0.8, (count, n_attributes))
    attributes[:, 0] += winners
    times = np.where(np.eye(n_algorithms)[winners], 5.0, slow)
    return scenario(attributes, times * random.uniform(0.8, 1.2, times.shape), **changes)


def rows(scenario):
    return [dict(zip(scenario.feature_names, x, strict=True)) for x in scenario.features.tolist()]


def accuracy(selector, scenario):
    winners = np.array(scenario.algorithms)[scenario.scores.argmin(axis=1)]
    return np.mean(winners == selector.select_many(scenario))


def par10(scenario, schedules):
    """Run each instance's schedule in turn, as a user would."""
    total = 0.0
    for times, solved, slices in zip(scenario.performance, scenario.solved, schedules, strict=True):
        elapsed, score = 0.0, 10 * scenario.cutoff
        for algorithm, seconds in slices:
            column = scenario.algorithms.index(algorithm)
            if solved[column] and times[column] <= min(seconds, scenario.cutoff - elapsed):
                score = elapsed + times[column]
                break
            elapsed += seconds
        total += score
    return total / len(schedules)
