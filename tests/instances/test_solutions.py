"""Solutions as solvers print them."""

import pytest

FLATZINC = """var 1..3: x :: output_var;
var 1..3: y;
var int: product :: var_is_introduced;
var bool: small :: var_is_introduced;
array [1..3] of var int: all :: output_array([1..1, 1..3]) = [x, 2, y];
constraint int_times(x, y, product);
constraint int_le_reif(product, 4, small);
constraint bool_clause([small], []);
solve maximize product;
"""


@pytest.fixture
def ordered(xcsp3):
    return xcsp3(
        '<array id="x" size="[4]"><domain for="x[0..2]">0..9</domain></array>'
        '<var id="free">0 1</var>',
        "<ordered><list>x[]</list><operator>le</operator></ordered>",
        '<objectives><minimize type="sum">x[]</minimize></objectives>',
    )


def printed(names, values):
    return f"v <instantiation id='s'>\nv <list> {names} </list>\nv <values> {values} </values>\n"


@pytest.mark.parametrize("values", ["1x2 5 * *", "1 1 5 0"])
def test_the_last_instantiation_counts(ordered, values):
    output = f"{printed('x[0..2]', '3 2 1')}o 7\n{printed('x[] free', values)}s OPTIMUM FOUND"
    assert ordered.check(output) == ("valid", "", 7)
    assert ordered.values(output).items() >= {"x[0]": 1, "x[1]": 1, "x[2]": 5}.items()


@pytest.mark.parametrize(
    ("output", "verdict", "reason"),
    [
        (printed("x[]", "2 1 5"), "violated", "constraint 1 (ordered) fails for"),
        (printed("x[]", "1 1 10"), "violated", "x[2] = 10 is outside its domain"),
        (printed("x[0] x[1]", "1 1"), "undecided", "x[2] has no value"),
        (printed("x[]", "1 1"), "undecided", "cannot be read: expected 3 values"),
        (printed("y", "1"), "undecided", 'no variable "y"'),
        (printed("x[]", "1 1 1")[:-14], "undecided", "cannot be read"),
        ("s UNSATISFIABLE", "undecided", "no solution"),
    ],
)
def test_a_doubtful_solution_is_never_called_valid(ordered, output, verdict, reason):
    check = ordered.check(output)
    assert check.verdict == verdict
    assert reason in check.reason


@pytest.mark.parametrize(("y", "verdict", "objective"), [(2, "valid", 4), (3, "violated", None)])
def test_unprinted_flatzinc_variables_are_worked_out(read, y, verdict, objective):
    earlier = "x = 1;\nall = array2d(1..1, 1..3, [1, 2, 1]);\n----------\n"
    last = f"% a = b;\nx = 2;\nall = array2d(1..1, 1..3, [2, 2, {y}]);\n----------\n==========\n"
    check = read(FLATZINC, "a.fzn").check(earlier + last)
    assert (check.verdict, check.objective) == (verdict, objective)


def test_an_unbounded_integer_may_be_large(read):
    instance = read("var int: x :: output_var;\nsolve satisfy;", "a.fzn")
    assert instance.check(f"x = {2**40};\n----------").verdict == "valid"


def test_dimacs_values_may_span_lines(read):
    instance = read("p cnf 3 2\n1 2 0\n-1 -3 0\n", "a.cnf")
    assert instance.check("s SATISFIABLE\nv 1 -2\nv -3 0\n").verdict == "valid"
    assert instance.check("version 2\nv 1 -2 3 0\n").reason.startswith("constraint 2 (clause)")


def test_an_unknown_kind_leaves_the_verdict_open(xcsp3):
    instance = xcsp3('<var id="x">0 1</var>', "<mystery>x</mystery>")
    assert instance.check({"x": 1}).verdict == "undecided"
