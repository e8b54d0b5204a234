import itertools
import pickle
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

import votary
from votary.instances import InstanceBuilder

cp = pytest.importorskip("cpmpy")

from votary.adapters.cpmpy_model import save, to_instance  # noqa: E402

WORDS = [("a", 0, "b"), ("b", 1, "a"), ("b", 2, "b")]
LAYERS = [("r", 0, "p"), ("r", 1, "q"), ("p", 1, "t"), ("q", 2, "t"), ("q", 0, "t")]

# Each with the kind that it must keep, where it has one.
CONSTRAINTS = {
    "x[0] + 1 != x[1]": "comparison",
    "2 * x[0] - x[1] + 3 * ~b[0] < x[2] - np.int64(1)": "linear",
    "sum(x) + sum(b) == 3": "linear",
    "b[0] | ~b[1] | b[2]": "clause",
    "b[0].implies(x[0] - x[1] > 1)": "reified",
    "[b[0], [~b[1], True], (x[0] > 0) & cp.AllDifferent(x)]": "alldifferent",
    "[x[0] > 0, False]": None,
    "cp.Xor(b) | cp.IfThenElse(b[0], x[0] > 1, ~b[1])": "logic",
    "x[0] * x[1] + abs(x[2]) ** 2 >= 3": "arithmetic",
    "x[0] // x[1] == x[2] % 2": "arithmetic",
    "b[0] | (x[0] // x[1] == 1)": None,
    "~cp.InDomain(x[0] + x[1], [0, 3])": "linear",
    "b[0] | cp.InDomain(x[0], [])": None,
    "cp.max(x[0] - x[1], 0) == x[2]": "extremum",
    "cp.max(x[0], x[1] + 1) <= x[2]": "extremum",
    "cp.min(x) + 1 > x[2]": "extremum",
    "x[x[0]] == x[1] + 1": "element",
    "cp.cpm_array([2, 0, 1])[x[0]] + x[x[1]] < 2": "element",
    "b[0] != (x[x[0]] == 1)": "element",
    "cp.cpm_array([[2, 0], [1, 1]])[x[0], x[2]] == x[1]": "element",
    "cp.Count(x, 1) >= x[0]": "count",
    "b[0] == (cp.Among(x, [0, 2]) == 2)": "count",
    "2 == cp.NValue(x)": "nvalues",
    "cp.NValueExcept(x, 0) > 1": "nvalues",
    "cp.AllDifferent(x[0], x[1] + 1, -x[2], 2)": "alldifferent",
    "cp.AllDifferentExcept0(x)": "alldifferent",
    "cp.AllDifferentExceptN(x, [0, 1])": "alldifferent",
    "b[0].implies(cp.AllDifferent(x))": None,
    "cp.AllEqual(x)": "allequal",
    "cp.AllEqualExceptN(x, [0])": None,
    "cp.Circuit(x)": "circuit",
    "cp.Inverse(x[:2], x[1:])": "channel",
    "cp.Precedence(x, [1, 2])": "precedence",
    "cp.Table(x[:2], [[0, 1], [2, 0], [9, 9]])": "table",
    "cp.ShortTable(x, [[0, '*', 1], [2, 0, '*']])": "table",
    "cp.NegativeTable([x[0], x[1] + 1], [[0, 1], [2, 0]])": "table",
    "cp.Regular(x, WORDS, 'a', ['b'])": "automaton",
    "cp.MDD(x[:2], LAYERS)": "automaton",
    "cp.GlobalCardinalityCount(x, [0, 1], [b[0], 2], closed=True)": "cardinality",
    "cp.Increasing(x)": "ordered",
    "cp.DecreasingStrict(x)": "ordered",
    "cp.LexLess(x[:2], b[:2])": "lex",
    "cp.LexChainLessEq([x[:2], b[:2], b[1:]])": "lex",
    "cp.NoOverlap(x[:2], [1, 2], [x[2], x[1] + 2])": "nooverlap",
    "cp.NoOverlap(x[:2], [b[0], 2])": None,
    "cp.NoOverlap([x[1], cp.Element([3, x[1], 1], x[1])], [x[0], 2])": None,
    "cp.NoOverlapOptional(x[:2], [1, 2], [x[2], x[1] + 2], is_present=b[:2])": "cumulative",
    "cp.Cumulative(x, [1, 2, 2], demand=[2, 1, b[0]], capacity=b[1] + 1)": "cumulative",
    "cp.CumulativeOptional(x, [1, 2, 2], demand=[2, 1, 2], capacity=2, is_present=b)": "cumulative",
}


def small_model(text):
    x, b = cp.intvar(-1, 2, shape=3, name="x"), cp.boolvar(shape=3, name="b")
    return cp.Model(eval(text, globals(), {"x": x, "b": b}))


def solutions_by_evaluation(model, variables):
    found = set()
    for row in itertools.product(*(range(v.lb, v.ub + 1) for v in variables)):
        for variable, value in zip(variables, row, strict=True):
            variable._value = bool(value) if variable.is_bool() else value
        if all(cp.expressions.utils.argvals(cp.expressions.utils.flatlist(model.constraints))):
            found.add(row)
    return found


@pytest.mark.parametrize("text", CONSTRAINTS)
def test_each_constraint_keeps_its_meaning_and_its_kind(tmp_path, text):
    model = small_model(text)
    before = pickle.dumps(model)
    names = save(model, tmp_path / "model.xml")
    instance = votary.read_instance(tmp_path / "model.xml")
    assert votary.features(model) == votary.features(instance)
    assert repr(pickle.loads(before)) == repr(model)
    assert CONSTRAINTS[text] in {None, *instance.kinds()}

    own = {name: v for name, v in names.items() if v.name[0] in "xb"}
    domains = instance.domains()
    everything = itertools.product(*(itertools.chain(*values) for values in domains.values()))
    rows = (dict(zip(domains, row, strict=True)) for row in everything)
    valid = (row for row in rows if instance.check(row).verdict == "valid")
    allowed = {tuple(row[name] for name in own) for row in valid}
    assert allowed == solutions_by_evaluation(model, list(own.values()))


def test_repeated_constraints_measure_as_their_saved_file_does(tmp_path):
    model = cp.Model()
    for copy in range(3):
        x, b = cp.intvar(-1, 2, shape=3, name=f"x{copy}"), cp.boolvar(shape=3, name=f"b{copy}")
        model.add([eval(text, globals(), {"x": x, "b": b}) for text in CONSTRAINTS])
    save(model, tmp_path / "model.xml")
    assert votary.features(model) == votary.features(tmp_path / "model.xml")


@pytest.mark.slow
def test_another_reader_finds_the_same_solutions_in_the_files(tmp_path):
    if not find_spec("pycsp3"):  # Once imported, it prints at exit.
        pytest.skip("pycsp3 is not installed")
    expected = []
    for number, text in enumerate(CONSTRAINTS):
        model = small_model(text)
        own = {
            n: v for n, v in save(model, tmp_path / f"{number}.xml").items() if v.name[0] in "xb"
        }
        (tmp_path / f"{number}.txt").write_text(" ".join(own))
        expected.append(f"{number} {len(solutions_by_evaluation(model, list(own.values())))}")
    script = f"""
from cpmpy.tools.io import load
from cpmpy.transformations.get_variables import get_variables_model
for number in range({len(CONSTRAINTS)}):
    model, found = load(f"{{number}}.xml", "xcsp3"), set()
    names = open(f"{{number}}.txt").read().split()
    shown = [v for v in get_variables_model(model) if v.name in names]
    note = lambda: found.add(tuple(v.value() for v in shown))
    model.solveAll("ortools", display=note, num_workers=1)
    print("count", number, len(found))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert [line[6:] for line in printed.splitlines() if line.startswith("count")] == expected


def test_a_model_measures_as_the_same_constraints_do_in_xcsp3():
    model, file = cp.Model(), InstanceBuilder()
    b, x = cp.boolvar(shape=3, name="b"), cp.intvar(0, 39, shape=12, name="x")
    c, y = file.array("b", 3, range(2)), file.array("x", 12, range(40))
    for state, v, w in (model.add, x, b), (file.add, y, c):
        for i in range(11):
            state(v[11] != v[i])
        state(v[4] + 3 <= v[2])
        state(2 * v[5] - 3 * v[1] + v[0] >= 7)
        state(abs(v[0] - v[3]) == v[5])
        state(~w[2] | w[0] | w[1])
        state(w[0].implies(v[0] + v[1] == 9))
    model.add([cp.AllDifferent(x[:5]), cp.sum([3, 1, 4, 2] * x[:4]) <= 150, x[x[3]] == x[4]])
    file.all_different(y[:5])
    file.linear([3, 1, 4, 2], y[:4], "<=", 150)
    file.element(y, y[3], y[4])
    model.add([cp.Table(x[3:5], [(1, 2), (4, 3)]), cp.Count(x, 2) < 2, cp.NoOverlap(x[:2], [2, 3])])
    file.table(y[3:5], [(1, 2), (4, 3)])
    file.count(y, 2, "<", 2)
    file.no_overlap(y[:2], [2, 3])
    model.maximize(x[0] + 2 * x[1])
    file.maximize(y[0] + 2 * y[1])
    assert votary.features(model) == votary.features(file.build())


@pytest.mark.parametrize(
    "text",
    [
        "x[0]",
        "3 * x[0] - x[1] * x[2]",
        "cp.max(x)",
        "cp.min(x[0], 1)",
        "abs(x[0] - 1)",
        "x[abs(x[0])] + x[2]",
        "x[0] + 100",
        "3 * x[0] - 2 * x[1] - 7",
        "cp.max(x) * 2 + x[1] + 5",
    ],
)
def test_the_objective_keeps_its_value(tmp_path, text):
    x = cp.intvar(-1, 2, shape=3, name="x")
    model = cp.Model(cp.AllDifferent(x), maximize=eval(text))
    names = save(model, tmp_path / "model.xml")
    assert model.solve("ortools", num_workers=1)
    instance = votary.read_instance(tmp_path / "model.xml")
    check = instance.check({name: int(variable.value()) for name, variable in names.items()})
    assert (instance.goal, check.objective) == ("maximize", model.objective_value())


def test_a_solvers_own_constraint_is_measured_by_its_scope_but_not_saved(tmp_path, caplog):
    model = small_model("cp.DirectConstraint('add_all_different', x)")
    values = votary.features(model)
    assert (values["edges"], values["share_unknown"]) == (3, 1)
    assert "add_all_different" in caplog.text
    with pytest.raises(ValueError, match="cannot state add_all_different"):
        save(model, tmp_path / "model.xml")
    assert not list(tmp_path.iterdir())


def test_an_empty_model_has_defined_values():
    values = votary.features(cp.Model())
    assert [name for name, value in values.items() if value != 0] == ["sac_exact"]


def test_deep_nesting_is_read_up_to_a_limit():
    def nested(depth):
        term = cp.intvar(0, 1)
        for _ in range(depth):
            term = cp.expressions.core.Operator("-", [term])
        return cp.Model(np.array([term != 0]))

    assert votary.features(nested(440))["tightness_mean"] == 0.5
    with pytest.raises(ValueError, match="nesting deeper"):
        to_instance(nested(5000))
