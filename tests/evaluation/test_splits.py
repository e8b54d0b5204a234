import numpy as np
import pytest
from hypothesis import assume, given

from evaluation.worlds import learnable
from votary.evaluation.splits import SPLITS, choose_split, stratified_folds
from votary.testing import scenarios


@pytest.mark.parametrize("split", ["family", "folds"])
@given(scenarios(min_instances=2))
def test_each_instance_is_tested_once_and_never_trained_on_then(split, scenario):
    assume(choose_split(scenario, split) == split)
    partitions = SPLITS[split](scenario, np.random.default_rng(0))
    rows, families = list(range(len(scenario.instances))), np.array(scenario.families)
    assert sorted(row for _, test in partitions for row in test) == rows
    for train, test in partitions:
        assert len(train)
        assert sorted([*train, *test]) == rows
        assert split != "family" or set(families[train]).isdisjoint(families[test])


def test_the_papers_split_holds_out_a_family_and_a_third_of_the_rest():
    scenario = learnable(count=240, n_families=12)
    families, unseen = np.array(scenario.families), []
    for train, test in SPLITS["paper"](scenario, np.random.default_rng(0)):
        assert (len(test), len({*train, *test})) == (20 + 220 // 3, 240)
        unseen += set(families) - set(families[train])
    assert len(set(unseen)) == len(unseen) == 10


def test_stratified_folds_spread_each_class():
    labels = np.repeat([0, 1], [80, 20])
    folds = stratified_folds(labels, np.random.default_rng(0))
    assert [labels[test].sum() for _, test in folds] == [2] * 10


@pytest.mark.parametrize(
    ("families", "asked", "used"),
    [(5, None, "family"), (4, None, "folds"), (2, "family", "family"), (1, "family", "folds")],
)
def test_families_are_held_out_where_there_are_enough(families, asked, used):
    assert choose_split(learnable(n_families=families), asked) == used
