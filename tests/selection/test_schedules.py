import itertools

import numpy as np
import pytest

from selection import toys
from votary import Selector
from votary.selection import fixed_schedule


def complementary(seed, count=200):
    """Each instance is quick for one of a, b and c, and the attributes do not say which."""
    random = np.random.default_rng(seed)
    quick = np.eye(4)[random.choice(3, count, p=[0.5, 0.3, 0.2])]
    runs = np.where(quick, random.uniform(1, 15, (count, 4)), 1000)
    return toys.scenario(random.normal(size=(count, 2)), runs)


def test_a_fixed_schedule_gains_nearly_as_much_as_the_best_of_a_grid():
    scenario = complementary(0)
    grid = [
        list(zip(order, (first, second, 100 - first - second), strict=True))
        for order in itertools.permutations("abc")
        for first, second in itertools.product((10, 15, 25, 40), repeat=2)
    ]
    best = min(toys.par10(scenario, [slices] * 200) for slices in grid)
    schedule = fixed_schedule(scenario)
    assert set(dict(schedule)) == {"a", "b", "c"}
    # It allows for harder instances than these, so its slices are longer than they need.
    alone = scenario.scores.mean(axis=0).min()
    assert alone - toys.par10(scenario, [schedule] * 200) > 0.95 * (alone - best)


def test_a_schedule_hedges_only_among_the_algorithms_that_may_win():
    def halves(seed):
        random = np.random.default_rng(seed)
        half = random.integers(2, size=200)
        runs = np.where(np.eye(4)[2 * half + random.integers(2, size=200)], 35.0, 1000)
        return toys.scenario(half[:, None] + random.uniform(0, 0.5, (200, 1)), runs)

    selector, test = Selector().fit(halves(0)), halves(1)
    assert toys.par10(test, selector.schedule_many(test)) < toys.CUTOFF
    assert toys.par10(test, [fixed_schedule(halves(0))] * 200) > 2 * toys.CUTOFF


def test_a_clear_winner_gets_most_of_the_time(selector, unseen):
    schedules = selector.schedule_many(unseen)
    picks = selector.select_many(unseen)
    assert all(dict(x)[pick] > toys.CUTOFF / 2 for x, pick in zip(schedules, picks, strict=True))
    assert toys.par10(unseen, schedules) < 1.5 * unseen.scores.min(axis=1).mean()


def test_a_presolver_catches_easy_instances_and_is_not_the_pick():
    scenario = toys.bands(n_algorithms=2, costs=3.0)
    easy = np.random.default_rng(0).random(150) < 0.3
    runs = np.column_stack([scenario.performance, np.where(easy, 0.2, 1000)])
    selector = Selector().fit(toys.scenario(scenario.features, runs, costs=3.0))
    [(algorithm, seconds)] = selector.presolve
    assert algorithm == "c"
    assert 0.2 <= seconds <= toys.CUTOFF / 100
    assert set(selector.select_many(scenario)) == {"a", "b"}


@pytest.mark.parametrize("time_left", [1e-6, 7.0, 1e9])
def test_slices_add_up_to_the_time_left(selector, unseen, time_left):
    slices = selector.schedule(toys.rows(unseen)[0], time_left)
    assert sum(seconds for _, seconds in slices) == pytest.approx(time_left)


def test_little_time_goes_to_the_algorithm_that_can_use_it():
    runs = [[50, 4]] * 60 + [[50, 1000]] * 40
    selector = Selector().fit(toys.scenario(np.zeros((100, 1)), runs))
    assert selector.single_best == "a"
    assert selector.schedule({}, time_left=8) == [("b", 8)]
    batch = selector.schedule_many(np.empty((3, 0)), [8, 100, 8])
    assert batch == [[("b", 8)], selector.schedule({}), [("b", 8)]]


@pytest.mark.parametrize("time_left", [0, -1])
def test_no_time_gives_no_runs(selector, unseen, time_left):
    assert selector.schedule(toys.rows(unseen)[0], time_left) == []


def test_an_endless_time_is_refused(selector, unseen):
    with pytest.raises(ValueError, match="time_left"):
        selector.schedule(toys.rows(unseen)[0], float("inf"))


def test_a_batch_equals_its_rows(selector, unseen):
    rows, times = toys.rows(unseen), np.linspace(1, 100, 100)
    assert selector.select_many(unseen) == [selector.select(row) for row in rows]
    assert selector.schedule_many(unseen, times) == list(map(selector.schedule, rows, times))
    assert selector.schedule_many(unseen.features[:0]) == []
