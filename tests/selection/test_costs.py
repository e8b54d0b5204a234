import numpy as np
import pytest

from selection import toys
from votary.selection import costs

RUNS = [[1, 9, 5], [200, 36, 300], [500, 500, 500], [2, 2.5, 2]]


@pytest.fixture
def scenario():
    return toys.scenario(np.zeros((4, 1)), RUNS)


def test_a_timeout_is_penalised_up_to_the_cutoff(scenario):
    expected = [[0, 8, 4], [64, 0, 64], [0, 0, 0], [0, 0.5, 0]]
    assert costs.penalties(scenario).tolist() == expected


def test_a_weight_is_one_plus_the_logarithm_of_the_largest_penalty_and_at_least_one(scenario):
    assert costs.cost_weights(scenario).tolist() == [4, 7, 1, 1]


def test_labels_are_the_fastest_or_dont_know(scenario):
    assert costs.labels(scenario).tolist() == [0, 1, costs.DONT_KNOW, 0]


def test_ties_go_by_name_and_not_by_column():
    scenario = toys.scenario(np.zeros((1, 1)), [[2, 3, 2]], algorithms=("z", "a", "m"))
    assert costs.labels(scenario).tolist() == [2]
    assert costs.single_best(scenario) == 2


def test_nodes_break_only_ties():
    nodes = [[1, 99, 99], [1, 1, 99], [1, 2, 3], [np.nan, 99, 5]]
    scenario = toys.scenario(np.zeros((4, 1)), RUNS, nodes=nodes)
    assert costs.labels(scenario, "nodes").tolist() == [0, 1, costs.DONT_KNOW, 2]


def test_the_tie_break_by_nodes_needs_nodes(scenario):
    with pytest.raises(ValueError, match="node counts"):
        costs.labels(scenario, "nodes")


def test_a_quality_penalty_is_the_distance_from_the_best():
    scenario = toys.scenario([[0]], [[0.5, 0.75]], cutoff=None, maximize=True)
    assert costs.penalties(scenario).tolist() == [[0.25, 0]]
