import itertools
import random
import statistics

import pytest
from hypothesis import given

import votary
from votary.instances import InstanceBuilder
from votary.testing import instances

nx = pytest.importorskip("networkx")


def with_scopes(n, scopes):
    builder = InstanceBuilder()
    x = builder.array("x", n, range(2))
    for scope in scopes:
        builder.all_equal(x[i] for i in scope)
    return builder.build()


def random_instance(seed, n, m, arities):
    rng = random.Random(seed)
    return with_scopes(n, [rng.sample(range(n), rng.choice(arities)) for _ in range(m)])


def graph_of(instance):
    graph = nx.empty_graph(instance.n_variables)
    places = {name: place for place, name in enumerate(instance.variable_names())}
    for scope in instance.scopes():
        graph.add_edges_from(itertools.combinations(map(places.get, scope), 2))
    return graph


def sharing_pairs(instance):
    pairs = list(itertools.combinations(map(set, instance.scopes()), 2))
    return sum(len(a & b) > 1 for a, b in pairs) / max(len(pairs), 1)


def assert_agrees_with_networkx(instance):
    graph, n = graph_of(instance), instance.n_variables
    degrees = sorted(degree for _, degree in graph.degree)
    expected = {
        "edges": graph.number_of_edges(),
        "edge_density": nx.density(graph),
        "clustering_coefficient": nx.average_clustering(graph),
        "degree_min": degrees[0] / n,
        "degree_max": degrees[-1] / n,
        "degree_median": degrees[n // 2] / n,
        "degree_mean": statistics.mean(degrees) / n,
        "degree_std": statistics.pstdev(degrees) / n,
        "width_of_graph": max(nx.core_number(graph).values()) / n,
        "width_of_ordering": max(sum(u < v for u in graph[v]) for v in graph) / n,
        "multiple_shared_variables": sharing_pairs(instance),
    }
    assert votary.features(instance, names=expected) == pytest.approx(expected, abs=1e-12)


@given(instances(max_variables=25, max_constraints=25, max_arity=7))
def test_small_graphs_agree_with_networkx(instance):
    assert_agrees_with_networkx(instance)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("n", "m", "arities"),
    [
        (700, 500, [2, 3]),
        (5000, 250, [2, 4, 12, 25]),
        (12, 300, [2, 3, 4, 5]),
        (40, 200, [2, 5, 6, 9]),
        (150, 12, [2, 13, 40]),
        (200, 150, [2] * 30 + [14, 70]),
    ],
)
def test_mixes_of_short_and_long_scopes_agree_with_networkx(seed, n, m, arities):
    assert_agrees_with_networkx(random_instance(seed, n, m, arities))


@given(instances())
def test_the_primal_graph_has_the_edges_of_the_scopes(instance):
    names = dict(enumerate(instance.variable_names()))
    expected = nx.relabel_nodes(graph_of(instance), names)
    assert set(map(frozenset, instance.primal_graph().edges)) == set(map(frozenset, expected.edges))


def test_sampled_clustering_is_within_its_promise():
    side = 100
    rows = [range(row * side, (row + 1) * side) for row in range(side)]
    grid = with_scopes(side * side, [*rows, *zip(*rows, strict=True)])
    found = [votary.features(grid, groups="clustering", seed=seed) for seed in range(3)]
    found = [values["clustering_coefficient"] for values in found]
    assert found == pytest.approx([(side - 2) / (2 * side - 3)] * 3, abs=0.01)
    assert len(set(found)) > 1


@pytest.mark.slow
def test_sampled_overlap_is_close():
    # Every scope holds the hubs 0 and 1 or the hubs 2 and 3, and nothing else is shared.
    m = 80_000
    scopes = [[2 * (c % 2), 2 * (c % 2) + 1, *range(4 + 4 * c, 8 + 4 * c)] for c in range(m)]
    found = votary.features(with_scopes(4 + 4 * m, scopes), groups="overlap")
    assert found["multiple_shared_variables"] == pytest.approx((m / 2 - 1) / (m - 1), abs=0.01)


def test_the_width_of_the_ordering_follows_minions_search_order(tmp_path):
    star = "".join(f"diseq(hub, x[{i}])\n" for i in range(3))
    text = "MINION 3\n**VARIABLES**\nBOOL hub\nBOOL x[3]\n{}**CONSTRAINTS**\n" + star + "**EOF**\n"
    widths = []
    for search in "", "**SEARCH**\nVARORDER [x, hub]\n":
        (tmp_path / "star.minion").write_text(text.format(search))
        widths.append(votary.features(tmp_path / "star.minion")["width_of_ordering"])
        assert votary.read_instance(tmp_path / "star.minion").primal_graph().degree["hub"] == 3
    assert widths == [1 / 4, 3 / 4]
