import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

pytest.importorskip("sklearn")

from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import minmax_scale
from sklearn.tree import DecisionTreeClassifier

import votary
from evaluation.worlds import learnable
from votary.selection.paper import members
from votary.selection.paper.discretising import find_edges
from votary.selection.paper.examples import Examples, information, purity
from votary.selection.paper.j48 import pessimistic_errors
from votary.testing import check_member

each_member = pytest.mark.parametrize("name", members("paper", 0))


def member(name):
    return members("paper", 0)[name]


def sample(seed, count=300, n_classes=2, noise=0.0):
    """The class is a band of the second attribute."""
    rng = np.random.default_rng(seed)
    values = rng.random((count, 3)).astype(np.float32).astype(float)
    labels = (values[:, 1] * n_classes).astype(int)
    return values, np.where(rng.random(count) < noise, rng.integers(n_classes, size=count), labels)


def test_the_panels_are_the_papers():
    assert len(members("paper", 0)) == 18
    assert list(members("paper3", 0)) == ["BayesNet", "MultilayerPerceptron", "J48"]


@each_member
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_member_learns_a_simple_rule(name, n_classes):
    (values, labels), (new, truth) = sample(0, 300, n_classes), sample(1, 300, n_classes)
    accuracy = (member(name).fit(values, labels + 5).predict(new) == truth + 5).mean()
    assert accuracy > (0.6 if (name, n_classes) == ("ConjunctiveRule", 3) else 0.85)


@each_member
def test_a_member_passes_the_public_battery(name):
    check_member(member(name))


@each_member
@pytest.mark.parametrize("heavy", [0, 1])
def test_weights_decide_between_equal_rows(name, heavy):
    values = np.repeat([[0.0, 1], [1, 0]], 60, axis=0)
    labels = (np.arange(120) % 3 == 0) * 1
    weights = np.where(labels == heavy, 12.0, 1.0)
    assert member(name).fit(values, labels, weights).predict(values).tolist() == [heavy] * 120


@each_member
def test_rows_of_no_weight_change_nothing(name):
    values, labels = sample(0, 90, noise=0.2)
    wild, weights = np.vstack([values, 1e9 * values]), np.repeat([1, 0], 90)
    fitted = member(name).fit(wild, np.append(labels, labels + 1), weights)
    new, _ = sample(1)
    np.testing.assert_array_equal(
        fitted.predict(new), member(name).fit(values, labels).predict(new)
    )


@pytest.mark.parametrize("name", ["BayesNet", "J48", "J48graft", "NBTree", "PART", "IBk"])
def test_a_weight_counts_as_repeats(name):
    values, labels = sample(0, 150, 3, noise=0.3)
    weights, (new, _) = np.arange(150) % 3 + 1, sample(1)
    repeated = member(name).fit(values.repeat(weights, axis=0), labels.repeat(weights))
    weighted = member(name).fit(values, labels, weights)
    np.testing.assert_array_equal(weighted.predict(new), repeated.predict(new))


@each_member
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=15)
@given(st.data())
def test_a_member_takes_any_values_and_few_rows(name, data):
    count = data.draw(st.integers(1, 12))
    values = data.draw(arrays(float, (2 * count, 2)))
    labels = data.draw(arrays(int, count, elements=st.integers(0, 3), fill=st.nothing()))
    weights = data.draw(arrays(float, count, elements=st.floats(1, 14)))
    assert set(member(name).fit(values[:count], labels, weights).predict(values)) <= set(labels)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_copied_models_predict_as_scikit_learns_do(n_classes):
    (values, labels), (new, _) = sample(0, 120, n_classes, noise=0.4), sample(1)
    cuts = {"criterion": "entropy", "max_features": 2}
    boosting = {"n_estimators": 10, "learning_rate": 0.5, "max_depth": 2, "init": "zero"}
    for name, oracle in {
        "RandomTree": DecisionTreeClassifier(**cuts),
        "RandomForest": RandomForestClassifier(10, **cuts),
        "LADTree": GradientBoostingClassifier(**boosting),
    }.items():
        expected = oracle.set_params(random_state=0).fit(values, labels, np.ones(120)).predict(new)
        np.testing.assert_array_equal(member(name).fit(values, labels).predict(new), expected)
    scaled = minmax_scale(values, (-1, 1)).round(3)
    units = (3 + n_classes) // 2
    network = MLPClassifier((units,), "logistic", solver="lbfgs", random_state=0)
    expected = network.fit(scaled, labels, np.ones(120)).predict(new)
    found = member("MultilayerPerceptron").fit(scaled, labels).predict(new)
    np.testing.assert_array_equal(found, expected)


@given(arrays(float, (12, 3), elements=st.integers(0, 4)), st.integers(0, 99))
def test_the_best_cuts_agree_with_brute_force(values, seed):
    rng = np.random.default_rng(seed)
    examples = Examples(values, rng.integers(3, size=12), rng.uniform(1, 3, 12), 3)
    cuts = examples.best_cuts(purity, 2.0)
    for column, merit in zip(values.T, cuts.merits, strict=True):
        sides = [[examples[(column > t) == up].totals for up in (False, True)] for t in range(4)]
        allowed = [pair for pair in sides if min(map(sum, pair)) >= 2]
        best = max((-sum(map(information, pair)) for pair in allowed), default=-np.inf)
        assert merit == pytest.approx(best)


def test_discretising_cuts_at_class_borders_and_not_in_noise():
    values, labels = sample(0, 600, 3, noise=0.1)
    edges = find_edges(Examples(values, labels, np.ones(600), 3))
    np.testing.assert_allclose(edges, [[np.inf] * 2, [1 / 3, 2 / 3], [np.inf] * 2], atol=0.02)


@pytest.mark.parametrize(("right", "rate"), [(6, 0.206), (9, 0.143), (1, 0.75)])
def test_pessimistic_errors_are_those_of_quinlans_example(right, rate):
    assert pessimistic_errors(np.array([right, 0.0])) / right == pytest.approx(rate, abs=1e-3)


@pytest.mark.parametrize("name", ["J48", "REPTree", "BFTree", "PART", "JRip"])
def test_pruning_beats_a_full_tree_on_noisy_labels(name):
    (values, labels), (new, truth) = sample(0, 400, noise=0.4), sample(1, 1000)
    full = DecisionTreeClassifier(random_state=0).fit(values, labels).score(new, truth)
    assert member(name).fit(values, labels).score(new, truth) > full + 0.1


def test_a_graft_relabels_an_empty_corner_of_a_leaf():
    rng = np.random.default_rng(0)
    few = rng.uniform([0, 0], [1, 1], (5, 2))
    many = rng.uniform([2, 0], [3, 9], (200, 2))
    values, labels = np.vstack([few, many]), np.repeat([0, 1], [5, 200])
    weights, corner = np.where(labels, 1, 6), [[0.5, 8], [0.5, 0.5]]
    assert member("J48").fit(values, labels, weights).predict(corner).tolist() == [0, 0]
    assert member("J48graft").fit(values, labels, weights).predict(corner).tolist() == [1, 0]


def test_the_whole_panel_survives_the_model_file(tmp_path):
    pytest.importorskip("skops")
    selector, new = votary.Selector("paper").fit(learnable()), learnable(seed=1)
    selector.save(tmp_path / "paper.votary")
    assert votary.load(tmp_path / "paper.votary").member_picks(new) == selector.member_picks(new)
    picks = list(map(new.algorithms.index, selector.select_many(new)))
    assert new.solved[np.arange(120), picks].mean() > 0.9
