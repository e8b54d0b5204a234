"""What the default panel learns."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from selection import toys
from votary import Selector

pytestmark = pytest.mark.filterwarnings("error")


def test_the_vote_and_every_member_learn_a_rule(selector, unseen):
    winners = np.array(unseen.algorithms)[unseen.scores.argmin(axis=1)]
    assert toys.accuracy(selector, unseen) >= 0.98
    members = selector.member_picks(unseen)
    assert len(members) >= 5
    assert "boosted trees" in members
    assert all(np.mean(winners == picks) >= 0.9 for picks in members.values())


def test_the_attribute_that_decides_is_the_most_important(selector):
    assert next(iter(selector.importances)) == "x0"
    assert sum(selector.importances.values()) == pytest.approx(1)


def test_attributes_that_matter_only_together_are_found():
    def parity(seed):
        attributes = np.random.default_rng(seed).uniform(-1, 1, (300, 5))
        odd = attributes[:, :2].prod(axis=1, keepdims=True) > 0
        return toys.scenario(attributes, np.where(odd, [2, 50], [50, 2]))

    assert toys.accuracy(Selector().fit(parity(0)), parity(1)) >= 0.85


@pytest.mark.parametrize("cutoff", [100.0, 1e6])
def test_gains_far_below_the_cutoff_are_taken(cutoff):
    training, test = (toys.bands(seed=seed, slow=10.0, cutoff=cutoff) for seed in (0, 1))
    assert toys.accuracy(Selector().fit(training), test) >= 0.95


def test_a_small_sure_gain_is_taken_beside_a_large_one():
    def halves(seed):
        attributes = np.random.default_rng(seed).uniform(0, 1, (200, 3))
        low = attributes[:, :1] < 0.5
        attributes[:, :1] += ~low
        return toys.scenario(attributes, np.where(low, [1, 2], [500, 1]))

    assert toys.accuracy(Selector().fit(halves(0)), halves(1)) >= 0.95


@pytest.mark.parametrize("loss", [25.0, 1000.0])
def test_equal_attributes_get_the_least_expected_cost_and_not_the_usual_winner(loss):
    # Where x0 is 0, "a" wins four times in five; where it is 1, always.
    runs = [[1, 5]] * 40 + [[loss, 5]] * 10 + [[1, 1000]] * 50
    selector = Selector().fit(toys.scenario([[0]] * 50 + [[1]] * 50, runs))
    assert [selector.select({"x0": x}) for x in (0, 1)] == ["b", "a"]


def test_being_unmeasured_is_learned_from():
    scenario = toys.bands(n_algorithms=2)
    attributes = scenario.features.copy()
    attributes[:, 0] = np.where(attributes[:, 0] < 1, np.nan, 7.0)
    scenario = replace(scenario, features=attributes)
    assert toys.accuracy(Selector().fit(scenario), scenario) == 1


def test_missing_constant_infinite_and_huge_attributes_do_no_harm(unseen):
    def with_awkward(scenario):
        count = len(scenario.instances)
        wild = np.resize([np.inf, -np.inf, 1e300, -1e300, 5e-324, 0, np.nan], count)
        extra = np.column_stack([wild, np.ones(count), np.full(count, np.nan)])
        return toys.scenario(np.hstack([scenario.features, extra]), scenario.performance)

    selector = Selector().fit(with_awkward(toys.bands()))
    assert toys.accuracy(selector, with_awkward(unseen)) >= 0.95


@pytest.mark.parametrize("unit", [2.0**-60, 2.0**60])
def test_the_unit_of_the_attributes_does_not_matter(selector, unseen, unit):
    scaled = Selector().fit(replace(toys.bands(), features=toys.bands().features * unit))
    assert scaled.schedule_many(unseen.features * unit) == selector.schedule_many(unseen)


def test_the_order_of_rows_and_columns_does_not_matter(selector, tmp_path):
    scenario = toys.bands().take(np.random.default_rng(0).permutation(150))
    scenario = replace(
        scenario,
        algorithms=scenario.algorithms[::-1],
        performance=scenario.performance[:, ::-1],
        solved=scenario.solved[:, ::-1],
        feature_names=scenario.feature_names[::-1],
        features=scenario.features[:, ::-1],
    )
    before = pickle.dumps(scenario)
    Selector().fit(scenario).save(tmp_path / "shuffled")
    selector.save(tmp_path / "sorted")
    assert (tmp_path / "shuffled").read_bytes() == (tmp_path / "sorted").read_bytes()
    assert pickle.dumps(scenario) == before


def test_the_seed_decides_the_model_and_the_threads_do_not(tmp_path):
    def fitted(**options):
        return Selector(**options).fit(toys.bands(900))._fitted.panel.to_bytes()

    assert fitted(n_jobs=1) == fitted(n_jobs=3) != fitted(random_state=1)


def test_more_instances_than_landmarks_are_learned_from():
    selector, test = Selector().fit(toys.bands(2500)), toys.bands(seed=1)
    winners = [test.algorithms[column] for column in test.scores.argmin(axis=1)]
    assert all(picks == winners for picks in selector.member_picks(test).values())


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e300])
def test_a_quality_measure_is_selected_for(maximize, unit, unseen):
    times = toys.bands(slow=10.0)
    quality = (-unit if maximize else unit) * times.performance
    selector = Selector().fit(
        toys.scenario(times.features, quality, cutoff=None, maximize=maximize)
    )
    assert toys.accuracy(selector, unseen) >= 0.95
    assert (selector.cutoff, selector.presolve) == (None, [])
    with pytest.raises(ValueError, match="quality measure"):
        selector.schedule(toys.rows(unseen)[0])


def test_an_algorithm_that_never_wins_is_never_picked(unseen):
    scenario = toys.bands()
    runs = np.column_stack([scenario.performance, 2 * scenario.performance.min(axis=1) + 90])
    assert "d" not in Selector().fit(toys.scenario(scenario.features, runs)).select_many(unseen)


@st.composite
def tiny_scenarios(draw):
    count, width, n_algorithms = draw(st.tuples(*map(st.integers, (1, 0, 1), (30, 3, 4))))
    attributes = draw(arrays(float, (count, width), elements=st.floats()))
    times = st.sampled_from([0, 1e-9, 1, 99, 100, np.inf]) | st.floats(0, 200)
    runs = draw(arrays(float, (count, n_algorithms), elements=times, fill=st.nothing()))
    cost = draw(st.sampled_from([0, 1, 1000]))
    return toys.scenario(attributes, runs, costs=cost, cutoff=draw(st.sampled_from([100.0, None])))


@given(tiny_scenarios())
def test_any_scenario_gives_picks_and_schedules_that_fill_the_cutoff(scenario):
    selector = Selector().fit(scenario)
    for row in toys.rows(scenario)[:3]:
        assert selector.select(row) == selector.explain(row).algorithm
        if scenario.cutoff:
            seconds = [time for _, time in selector.presolve + selector.schedule(row)]
            assert min(seconds) > 0
            assert sum(seconds) == pytest.approx(scenario.cutoff)
