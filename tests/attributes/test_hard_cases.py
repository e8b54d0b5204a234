import math
import subprocess
import sys

import pytest

import votary
from votary.instances import InstanceBuilder


def xcsp3(tmp_path, variables, constraints):
    path = tmp_path / "instance.xml"
    path.write_text(
        f'<instance format="XCSP3" type="CSP"><variables>{variables}</variables>'
        f"<constraints>{constraints}</constraints></instance>"
    )
    return path


def test_one_variable_and_no_constraints_give_defined_values():
    builder = InstanceBuilder()
    builder.variable("x", range(3))
    values = votary.features(builder.build())
    assert all(map(math.isfinite, values.values()))
    assert values["edge_density"] == values["tightness_max"] == values["sac_literals"] == 0


def test_an_unused_variable_counts_and_a_repeated_one_counts_once():
    builder = InstanceBuilder()
    x = builder.array("x", 3, range(4))
    builder.add(x[0] * x[0] == x[1])
    values = votary.features(builder.build())
    assert (values["edge_density"], values["arity_max"], values["degree_min"]) == (1 / 3, 2, 0)
    assert values["tightness_mean"] == 14 / 16


def test_an_empty_clause_or_domain_refutes(tmp_path):
    (tmp_path / "false.cnf").write_text("p cnf 2 2\n1 2 0\n0\n")
    values = votary.features(tmp_path / "false.cnf")
    assert (values["sac_literals"], values["tightness_max"]) == (1, 1)
    (tmp_path / "empty.fzn").write_text("var 1..0: x; constraint int_le(x, 3); solve satisfy;")
    assert votary.features(tmp_path / "empty.fzn")["sac_literals"] == 1


def test_division_by_zero_and_overflow_disallow_the_tuple():
    builder = InstanceBuilder()
    x, huge = builder.variable("x", range(4)), builder.variable("huge", [1, 2**62])
    builder.add(8 // x >= 0, huge * huge > 0)
    values = votary.features(builder.build())
    assert (values["tightness_min"], values["tightness_max"]) == (1 / 4, 1 / 2)
    assert values["sac_literals"] == pytest.approx(2 / 6)


def test_the_widest_domains_and_coefficients_are_measured():
    builder, most = InstanceBuilder(), 2**63 - 1
    x = builder.array("x", 3, range(-most, most))
    builder.linear([most, -most, 1], x, "<=", most)
    builder.all_different([x[0] + most, x[1] - most, x[2]])
    builder.minimize(most * x[0] + most * x[1] - most * x[2])
    values = votary.features(builder.build())
    assert all(map(math.isfinite, values.values()))
    assert values["tightness_min"] == pytest.approx(0.5, abs=0.06)


def test_an_unknown_constraint_is_in_the_graph_but_not_in_tightness(tmp_path):
    path = tmp_path / "odd.fzn"
    path.write_text(
        "var 1..4: x; var 1..4: y; var 1..4: z;"
        "constraint exotic(x, y, z); constraint int_ne(x, y); solve satisfy;"
    )
    values = votary.features(path)
    assert (values["edges"], values["share_unknown"]) == (3, 0.5)
    assert values["tightness_min"] == values["tightness_max"] == 0.25


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.slow
def test_a_clique_of_100_000_huge_domains_stays_implicit(tmp_path):
    n = 100_000
    path = xcsp3(
        tmp_path,
        f'<array id="x" size="[{n}]">1..{2**40}</array><array id="y" size="[{n}]">0 1</array>',
        "<allDifferent>x[]</allDifferent>"
        "<slide><list>y[]</list><intension>ne(%0,%1)</intension></slide>"
        "<slide><list>x[]</list><intension>ne(%0,add(%1,1))</intension></slide>",
    )
    script = (
        "import sys, votary; v = votary.features(sys.argv[1]);"
        "print(v['edges'], v['width_of_graph'], v['clustering_coefficient'], v['tightness_q1'],"
        "v['variable_classes'], v['sac_literals'],"
        "open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    *values, kilobytes = map(float, printed.split())
    assert values == pytest.approx(
        [math.comb(n, 2) + n - 1, (n - 1) / 2 / n, 0.5, 0, 0.75, 0], abs=1e-4
    )
    assert kilobytes < 400_000
    with pytest.raises(ValueError, match="too large to list"):
        votary.read_instance(path).primal_graph()


def test_a_graph_over_its_budget_is_not_measured_but_the_rest_is(tmp_path):
    path = xcsp3(
        tmp_path,
        '<array id="x" size="[400][400]">1..400</array>',
        "<allDifferent><matrix>x[][]</matrix></allDifferent>",
    )
    values = votary.features(path, groups=["graph", "alldifferent"])
    assert math.isnan(values["edge_density"])
    assert values["alldifferent_permutations"] == 1
