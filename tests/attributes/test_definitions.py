import collections
import csv
import dataclasses
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import votary
from votary.attributes import GROUPS
from votary.instances import InstanceBuilder
from votary.testing.instance_strategies import Problem, problems


def test_a_worked_example():
    builder = InstanceBuilder()
    x = builder.array("x", 3, range(1, 5))
    y = builder.variable("y", [0, 9])
    b = builder.array("b", 2, range(2), auxiliary=True)
    builder.all_different([*x, y])
    builder.all_different(x[:2])
    builder.linear([1, 4], b, "==", 4)
    builder.add(~b[0] | b[1])
    builder.table([y, b[0], x[2]], [(0, 0, 1), (9, 0, 2)])
    builder.minimize(2 * y + x[0])
    expected = {
        "domain_min": 2,
        "domain_q1": 2,
        "domain_median": 4,
        "domain_mean": 3,
        "arity_min": 2 / 5,
        "arity_q3": 3 / 5,
        "arity_max": 4 / 5,
        "arity_mean": 13 / 5 / 5,
        "constraints_per_variable": 13 / 6 / 5,
        "auxiliary_ratio": 2 / 4,
        "search_space_bits": 9,
        "boolean_variables": 2 / 6,
        "sparse_domains": 1 / 6,
        "binary_constraints": 3 / 5,
        "objective_variables": 2 / 6,
        "objective_bits": math.log2(22),
        "share_alldifferent": 2 / 5,
        "share_clause": 1 / 5,
        "global_occurrences": 6 / 13,
        "horn_clauses": 1,
        "sum_equalities": 1,
        "unit_sums": 0,
        "boolean_sums": 1,
        "coefficient_bits": 2,
        "table_rows": 2,
        "table_cells": 6,
        "literals": 18,
        "nonlinear_literals": 14 + 8 + 8,
        "alldifferent_min": 6 / 4,
        "alldifferent_max": 4 / 2,
        "alldifferent_scope_max": 4 / 6,
        "alldifferent_domain_fill": (14 / 24 + 1) / 2,
        "alldifferent_coverage": 4 / 6,
        "alldifferent_crossing": 6 / 4,
        "multiple_shared_variables": 3 / 10,
        "symmetric_variables": 1 / 15,
        "variable_classes": 5 / 6,
    }
    assert votary.features(builder.build(), names=expected) == pytest.approx(expected)


@settings(max_examples=100)
@given(problems(), st.data())
def test_renaming_and_reordering_change_no_exact_attribute(problem, data):
    places = data.draw(st.permutations(range(len(problem.domains))))
    domains = [problem.domains[places.index(place)] for place in range(len(places))]
    reordered = data.draw(st.permutations(problem.constraints))
    moved = [
        dataclasses.replace(constraint, arguments=tuple(places[i] for i in constraint.arguments))
        for constraint in reordered
    ]
    original = votary.features(problem.build())
    assert votary.features(Problem(problem.domains, tuple(reordered)).build()) == original
    renamed = votary.features(Problem(tuple(domains), tuple(moved)).build())
    assert {name for name in original if renamed[name] != original[name]} <= {
        "width_of_ordering",
        "probe_reach",
    }


def refined_classes(domains, arcs):
    """Colour refinement, a round at a time, where an arc is ordered unless its kind is 0."""
    colours = list(domains)
    for _ in colours:
        seen = [[] for _ in colours]
        for a, b, kind in arcs:
            seen[a].append((kind, colours[b]))
            seen[b].append((-kind, colours[a]))
        signatures = [(colour, *sorted(it)) for colour, it in zip(colours, seen, strict=True)]
        colours = [signatures.index(signature) for signature in signatures]
    return collections.Counter(colours).values()


@settings(max_examples=100)
@given(st.lists(st.sampled_from([3, 3, 3, 4]), min_size=2, max_size=30), st.data())
def test_symmetry_equals_plain_colour_refinement(domains, data):
    ends = st.lists(st.integers(0, len(domains) - 1), min_size=2, max_size=2, unique=True)
    arcs = data.draw(st.lists(st.builds(lambda e, kind: (*e, kind), ends, st.integers(0, 1))))
    if data.draw(st.booleans()):
        arcs += [(i, i + 1, 0) for i in range(len(domains) - 1)]
    builder = InstanceBuilder()
    x = [builder.variable(f"x{i}", range(size)) for i, size in enumerate(domains)]
    builder.add(*(x[a] < x[b] if kind else x[a] != x[b] for a, b, kind in arcs))
    pairs = sum(math.comb(size, 2) for size in refined_classes(domains, arcs))
    found = votary.features(builder.build(), groups="symmetry")["symmetric_variables"]
    assert found == pytest.approx(pairs / math.comb(len(domains), 2))


def read_table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_real_instances_agree_with_other_tools(shared):
    folder, groups = shared / "data" / "instances", [g for g in GROUPS if g != "sac"]
    for row in read_table(folder / "reference.csv"):
        values = votary.features(folder / row["file"], groups=groups)
        assert not any(map(math.isnan, values.values())), row["file"]
        if "alias" in row["note"] or "!x" in row["note"]:
            continue
        for column, value, tolerance in [
            ("edges", values["edges"], 0),
            ("total_arity", values["total_arity"], 0),
            ("degeneracy", values["width_of_graph"] * values["variables"], 1e-6),
            ("mean_clustering", values["clustering_coefficient"], 0.01),
        ]:
            if row[column]:
                assert value == pytest.approx(float(row[column]), abs=tolerance), row["file"]
