"""Panels of scikit-learn classifiers."""

import pickle

import numpy as np
import pytest

pytest.importorskip("skops")

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeClassifier
from skops import io

import votary
from selection import toys
from votary import Selector
from votary.selection import safe_loading
from votary.testing import check_member

ROW = {"x0": 0.0, "x1": 0.0, "x2": 0.0, "x3": 0.0}


def always(label):
    return DummyClassifier(strategy="constant", constant=label)


class Careless(ClassifierMixin, BaseEstimator):
    """Takes weights and ignores them."""

    def fit(self, inputs, labels, sample_weight=None):
        self.tree_ = DecisionTreeClassifier(random_state=0).fit(inputs, labels)
        return self

    def predict(self, inputs):
        return self.tree_.predict(inputs)


@pytest.mark.parametrize(
    ("labels", "winner"), [([2, 1, 2], "c"), ([2, 1], "b"), ([2, 1, 0, 1, 2], "b")]
)
def test_the_majority_wins_and_ties_go_by_name(labels, winner):
    assert Selector([always(label) for label in labels]).fit(toys.bands()).select(ROW) == winner


def test_dont_know_gives_the_single_best():
    runs = [[1, 2], [50, 1], [500, 500]]
    selector = Selector([always(2), always(2), always(0)]).fit(toys.scenario(np.eye(3, 4), runs))
    assert selector.select(ROW) == selector.single_best == "b"
    assert selector.explain(ROW).votes["DummyClassifier 3"] == "a"


def test_nodes_can_break_ties():
    scenario = toys.scenario(np.eye(4), [[1, 1]] * 4, nodes=[[5, 9]] * 4)
    picks = [
        Selector([GaussianNB()], tie_break=x).fit(scenario).select(ROW) for x in ("name", "nodes")
    ]
    assert picks == ["a", "b"]


def test_the_schedule_is_the_pick_for_all_the_time(unseen):
    selector = Selector({"mine": GaussianNB()}, exclude=["x1"]).fit(toys.bands())
    assert (selector.members, selector.presolve) == (("mine",), [])
    assert selector.feature_names == ("x0", "x2", "x3")
    assert selector.schedule_many(unseen) == [[(x, 100.0)] for x in selector.select_many(unseen)]
    assert selector.schedule(ROW, 3) == [("a", 3)]
    assert selector.explain(ROW | {"x0": 2.4}).attributes[0].attribute == "x0"


def test_a_panel_without_attributes_picks_the_single_best(tmp_path):
    selector = Selector([GaussianNB()], exclude=["all"]).fit(toys.bands())
    selector.save(tmp_path / "model")
    assert votary.load(tmp_path / "model").select({}) == selector.single_best


def test_the_given_classifiers_stay_as_they_were():
    tree = DecisionTreeClassifier()
    Selector([tree]).fit(toys.bands())
    assert vars(tree) == vars(DecisionTreeClassifier())


def test_a_regressor_is_refused():
    with pytest.raises(ValueError, match="is a regressor"):
        Selector([Ridge()]).fit(toys.bands())


@pytest.mark.parametrize(
    "member",
    [
        LogisticRegression(),
        KNeighborsClassifier(40),
        RandomForestClassifier(3),
        HistGradientBoostingClassifier(max_iter=10),
        MLPClassifier((8,), learning_rate_init=0.1, max_iter=40),
        make_pipeline(PolynomialFeatures(), DecisionTreeClassifier()),
        votary.BoostedClassifier(n_estimators=10),
    ],
    ids=lambda member: type(member).__name__,
)
@pytest.mark.filterwarnings("error")
def test_common_classifiers_pass_the_battery(member):
    check_member(member)


def test_the_battery_names_each_fault():
    with pytest.raises(AssertionError, match=r"checks:\n- follows the cost weights$"):
        check_member(Careless(), saved=False)
    with pytest.raises(AssertionError, match="learns a simple rule"):
        check_member(DummyClassifier())


@pytest.mark.parametrize("panel", ["paper", "paper3"])
def test_the_papers_panels_learn_and_are_saved(panel, unseen, tmp_path):
    saved = Selector(panel).fit(toys.bands(60))
    saved.save(tmp_path / "model")
    loaded = votary.load(tmp_path / "model")
    assert loaded.panel == panel
    assert loaded.member_picks(unseen) == saved.member_picks(unseen)
    assert toys.accuracy(loaded, unseen) >= 0.9


def test_a_class_of_the_users_pickles_but_is_not_saved(unseen, tmp_path):
    selector = Selector([Careless()]).fit(toys.bands())
    with pytest.raises(ValueError, match=r"cannot be saved.*Careless could run code"):
        selector.save(tmp_path / "model")
    assert not (tmp_path / "model").exists()
    assert pickle.loads(pickle.dumps(selector)).select_many(unseen) == selector.select_many(unseen)


@pytest.mark.parametrize("stored", [io.dumps({"members": print}), b"not an archive"])
def test_a_function_or_damage_in_a_file_is_refused(stored):
    with pytest.raises(ValueError, match=r"could run code|cannot be read"):
        safe_loading.loads(stored)


@pytest.mark.parametrize(
    ("field", "value"), [("left_child", 0), ("right_child", 9), ("feature", 1)]
)
def test_a_tree_that_points_outside_itself_is_refused(field, value):
    classifier = DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    state = classifier.tree_.__getstate__()
    state["nodes"][field][0] = value
    with pytest.raises(ValueError, match="points outside"):
        safe_loading.loads(io.dumps({"members": classifier}))
