"""Real solvers find the solutions of an instance in what is written for them."""

import itertools
import json
import shutil
import subprocess
from operator import mul
from random import Random

import pytest
from click.testing import CliRunner

from instances.test_meanings import cases, write
from votary import read_instance
from votary._core import instances as _core
from votary.cli import main
from votary.solvers import Configuration, InstanceFile, Limits, Solution, lowered, run_one, start

MORE = [
    "<circuit>w x y z</circuit>",
    "<not><circuit>x y z</circuit></not>",
    "<element><matrix>(1,2,3)(0,2,1)</matrix><index>p x</index><value>y</value></element>",
    "<intension>or(eq(a,0),eq(div(b,a),1))</intension>",
    "<intension>eq(p,and(gt(a,0),eq(mod(b,a),1)))</intension>",
    "<intension>eq(if(ne(a,0),div(b,a),2),x)</intension>",
    "<intension>eq(p,notin(a,set(-2,0,1)))</intension>",
    "<intension>eq(p,eq(add(x,y,z),3))</intension>",
    "<intension>eq(div(a,b),mod(c,d))</intension>",
    "<extension><list>a a b</list><supports>(-1,1,0)(1,1,2)(2,0,0)</supports></extension>",
    "<not><element><list>x y</list><index>a</index><value>z</value></element></not>",
    "<not><noOverlap><origins>x y</origins><lengths>i j</lengths></noOverlap></not>",
    "<cumulative><origins>a b c</origins><lengths>2 2 2</lengths><heights>2 1 1</heights>"
    "<condition>(le,3)</condition></cumulative>",
    "<cumulative><origins>x y</origins><lengths>w a</lengths><heights>i 2</heights>"
    "<condition>(le,b)</condition></cumulative>",
    "<noOverlap><origins>(x,p)(y,q)(z,r)</origins><lengths>(w,1)(2,1)(1,1)</lengths></noOverlap>",
    "<intension>eq(x,max(eq(p,-1),y))</intension>",
    "<intension>eq(x,div(y,0))</intension>",
    "<allDifferent>p q x</allDifferent>",
    "<not><binPacking><list>p q</list><sizes>1 2</sizes><condition>(ge,x)</condition>"
    "</binPacking></not>",
    "<regular><list>a b</list><transitions>(A,-1,B)(B,1,B)</transitions>"
    "<start>A</start><final>B</final></regular>",
    "<minimumArg><list>x y z</list><condition>(ne,w)</condition></minimumArg>",
]
STATED = [
    *(("xcsp3", text) for by in ("choco", "ace", "checker") for _, text in cases(f"xcsp3-{by}")),
    *(("xcsp3", text) for text in MORE),
    *((format, text) for format in ("minion", "flatzinc") for _, text in cases(format)),
]
PRESETS = {
    "cpsat": ("cpsat", {}),
    "gecode": ("gecode", {}),
    "choco": ("choco", {}),
    "pychoco": ("pychoco", {}),
    "pumpkin": ("cpmpy", {"solver": "pumpkin"}),
}


def installed(name, *formats):
    preset, parameters = PRESETS[name]
    configuration = Configuration(name=name, preset=preset, parameters=parameters)
    try:
        configuration.require(formats)
    except FileNotFoundError as error:
        pytest.skip(str(error))
    return configuration


@pytest.fixture(scope="module")
def solved_by_brute_force(tmp_path_factory):
    folder, solved = tmp_path_factory.mktemp("cases"), []
    for format, text in STATED:
        instance = read_instance(write(format, text, folder / "case"))
        domains = {name: list(itertools.chain(*each)) for name, each in instance.domains().items()}
        rows = itertools.product(*domains.values())
        is_valid = lambda row: instance.check(dict(zip(domains, row, strict=True)))[0] == "valid"  # noqa: B023, E731
        solved.append((text, instance, set(filter(is_valid, rows))))
    return solved


def cpsat_solutions(path):
    cp_model = pytest.importorskip("ortools.sat.python.cp_model")
    model, solver, found = cp_model.CpModel(), cp_model.CpSolver(), []
    assert model.proto.parse_text_format(path.read_text())

    class Collector(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            pairs = zip(model.proto.variables, self.response_proto.solution, strict=True)
            found.append({variable.name: value for variable, value in pairs if variable.name})

    solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1
    assert solver.solve(model, Collector()) in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    return found


def gecode_solutions(path):
    if shutil.which("fzn-gecode") is None:
        pytest.skip("Gecode is not installed")
    run = subprocess.run(["fzn-gecode", "-a", path], capture_output=True, text=True, check=True)
    return [block + "----------" for block in run.stdout.split("----------")[:-1]]


@pytest.mark.slow
def test_cpsat_finds_the_same_solutions(solved_by_brute_force, tmp_path):
    for text, instance, expected in solved_by_brute_force:
        instance.save(path := tmp_path / "case.pbtxt")
        assert {tuple(values.values()) for values in cpsat_solutions(path)} == expected, text


@pytest.mark.slow
@pytest.mark.parametrize("solver", [None, "gecode"])
def test_gecode_finds_the_same_solutions(solver, solved_by_brute_force, tmp_path):
    for text, instance, expected in solved_by_brute_force:
        instance.save(path := tmp_path / "case.fzn", solver=solver)
        printed = set(gecode_solutions(path))
        assert all(instance.check(each).verdict == "valid" for each in printed), text
        assert len(printed) == len(expected), text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("package", "target", "module", "parameters"),
    [
        ("pychoco", "pychoco", "choco", {}),
        ("pychoco", "pychoco-lcg", "choco", {"lcg": True}),
        ("pumpkin_solver", "pumpkin", "pumpkin", {}),
        ("cpmpy", "cpmpy", "cpmpy", {"solver": "ortools", "num_workers": 1}),
    ],
    ids=["choco", "learning", "pumpkin", "cpmpy"],
)
def test_a_solver_in_python_finds_the_best_of_those_solutions(
    package, target, module, parameters, solved_by_brute_force
):
    pytest.importorskip(package)
    random = Random(0)
    for text, instance, expected in solved_by_brute_force:
        if "set_" in text:
            continue  # The objective below would have to be stated on the sets' bits.
        model, lines = json.loads(_core.write(instance.core, target, "run")), []
        weights = random.choices([-7, -3, -1, 1, 2, 5], k=instance.n_variables)
        total = len(model["domains"])
        model["domains"].append([[-500, 500]])
        terms = [*range(len(weights)), total]
        model["constraints"].append(["linear", [*weights, -1], terms, "=", 0, None, False])
        model["objective"] = [total, False, 1, 0]
        answer = lowered.solve(model, module, parameters, lambda *shown: lines.append(shown[-1]))  # noqa: B023
        found = {tuple(map(int, line.split()[1:])) for line in lines}
        best = [min((sum(map(mul, weights, x)) for x in xs), default=0) for xs in (found, expected)]
        assert found <= expected, text
        assert (best[0], answer) == (
            best[1],
            "s OPTIMUM FOUND" if expected else "s UNSATISFIABLE",
        ), text


# Each file, with its optimum.
FILES = {
    "a.xml": (
        '<instance format="XCSP3" type="COP"><variables><array id="v" size="[2]">0..2</array>'
        "</variables><constraints><intension>ge(add(v[0],v[1]),3)</intension>"
        "<allDifferent>v[]</allDifferent></constraints><objectives><minimize type='sum'>"
        "<list>v[]</list><coeffs>3 2</coeffs></minimize></objectives></instance>",
        7,
    ),
    "sets.xml": (
        '<instance format="XCSP3" type="COP"><variables><array id="v" size="[2][1]">0..2</array>'
        "</variables><constraints><regular><list>v[][]</list><transitions>(a,{1,2},b)(b,≠0,c)"
        "</transitions><start>a</start><final>c</final></regular></constraints><objectives>"
        "<minimize type='sum'>v[][]</minimize></objectives></instance>",
        2,
    ),
    "a.minion": (
        "MINION 3\n**VARIABLES**\nDISCRETE x {0..2}\nDISCRETE y {0..2}\nDISCRETE t {0..20}\n"
        "**SEARCH**\nMINIMISING t\n**CONSTRAINTS**\nsumgeq([x,y],3)\ndiseq(x,y)\n"
        "weightedsumleq([3,2],[x,y],t)\n**EOF**",
        7,
    ),
    "a.fzn": (
        "var 0..2: x :: output_var;\nvar 0..2: y;\nvar int: t;\n"
        "constraint votary_table_int([x,y],[1,2,2,1]);\n"
        "constraint int_lin_eq([3,2,-1],[x,y,t],0);\nsolve minimize t;\n",
        7,
    ),
    "a.mzn": (
        'include "globals.mzn";\nvar 0..2: x; var 0..2: y; var set of 1..40: s;\n'
        "constraint x + y >= 3 /\\ alldifferent([x, y]) /\\ 38 + x in s /\\ card(s) = y;\n"
        'solve minimize 3 * x + 2 * y;\noutput ["x is \\(x)"];\n',
        7,
    ),
    "a.pbtxt": (
        "variables { domain: [0, 2] } variables { domain: [0, 2] }\n"
        "constraints { linear { vars: [0, 1] coeffs: [1, 1] domain: [3, 3] } }\n"
        "objective { vars: [0, 1] coeffs: [3, 2] offset: 1 scaling_factor: 2.5 }\n",
        20,
    ),
    "a.wcnf": ("h 1 2 0\n3 -1 0\n2 -2 0\n", 2),
    "a.opb": ("min: +3 x1 +2 x2 ;\n+1 x1 +1 x2 >= 1 ;\n", 2),
    "a.cnf": ("p cnf 2 2\n1 2 0\n-1 0\n", None),
}


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("solver", PRESETS)
def test_each_preset_solves_each_format_and_answers_in_its_terms(solver, file, tmp_path):
    (path := tmp_path / file).write_text(FILES[file][0], "utf-8")
    outcome = run_one(installed(solver, InstanceFile.at(path).format), path, cutoff=100)
    assert (outcome.status, outcome.checked) == ("solved", True), outcome.log
    assert outcome.objective == FILES[file][1]
    assert read_instance(path).check(outcome.output).verdict == "valid"


@pytest.mark.slow
def test_a_solution_names_symbols_and_unconstrained_variables(tmp_path):
    path = tmp_path / "lights.xml"
    path.write_text(
        '<instance format="XCSP3" type="CSP"><variables><var id="n">4..7</var>'
        '<array id="light" size="[2]" type="symbolic">red green</array></variables><constraints>'
        "<intension>eq(light[0],green)</intension><allDifferent>light[]</allDifferent>"
        "</constraints></instance>"
    )
    outcome = run_one(installed("cpsat"), path, cutoff=60)
    assert outcome.checked
    assert "<list> n light[0] light[1] </list> <values> 4 green red </values>" in outcome.solution


@pytest.mark.slow
def test_an_instance_is_translated_once_and_each_run_is_charged_for_it(tmp_path, monkeypatch):
    (path := tmp_path / "a.xml").write_text(FILES["a.xml"][0])
    file, configuration, reads = InstanceFile.at(path), installed("cpsat"), []

    def read_slowly(file, *_):
        reads.append(file)
        return read_instance(path), 50.0

    monkeypatch.setattr("votary.solvers.translation.read_timed", read_slowly)
    for _ in range(2):
        with start(configuration, file, Limits(100)) as search:
            solutions = [event for event in search if isinstance(event, Solution)]
            assert search.outcome().seconds > solutions[-1].seconds - 1 > 49
            assert file.values(solutions[-1].text) == {"v[0]": 1, "v[1]": 2}
    assert run_one(configuration, path, cutoff=40).status == "timeout"
    with start(configuration, file, Limits(40), as_if_first=False) as search:
        assert search.outcome().solved
    assert len(reads) == 1


@pytest.mark.parametrize(
    ("constraint", "solver", "reason"),
    [
        ("<novel><list>x y</list></novel>", None, r"constraint 1 \(unknown\).*novel"),
        (
            "<intension>gt(mul(x,y,z),w)</intension>",
            "gecode",
            r"constraint 1 \(arithmetic\).*limit",
        ),
    ],
)
def test_what_cannot_be_stated_is_refused_by_name(constraint, solver, reason, tmp_path):
    path = write("xcsp3", constraint, tmp_path / "case")
    path.write_text(path.read_text().replace("0..3", "0..100000"))
    with pytest.raises(ValueError, match=reason):
        read_instance(path).save(tmp_path / "case.fzn", solver=solver)
    assert not (tmp_path / "case.fzn").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("constraint", "least"),
    [
        ("int_le(3000000000,x)", 3 * 10**9),
        ("int_lin_eq([1,-100000],[x,y],0)", 10**10),
        ("int_times(y,y,x)", 10**10),
    ],
)
def test_an_integer_without_bounds_may_pass_32_bits(constraint, least, tmp_path):
    declarations = "var int: x :: output_var;\nvar 100000..200000: y;"
    (path := tmp_path / "a.fzn").write_text(
        f"{declarations}\nconstraint {constraint};\nsolve minimize x;\n"
    )
    outcome = run_one(installed("cpsat"), path, cutoff=60)
    assert (outcome.answer, outcome.objective, outcome.checked) == ("optimal", least, True)
    with pytest.raises(ValueError, match="limit"):
        read_instance(path).save(tmp_path / "b.fzn", solver="gecode")


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["cpsat", "gecode"])
def test_an_objective_that_reaches_a_solvers_own_bound_is_not_optimal(solver, tmp_path):
    (path := tmp_path / "a.fzn").write_text(
        "var int: x :: output_var;\n"
        "solve :: int_search([x],input_order,indomain_max,complete) maximize x;\n"
    )
    outcome = run_one(installed(solver), path, cutoff=60)
    assert (outcome.answer, outcome.solved, outcome.bound) == ("satisfiable", False, None)


def test_a_decomposition_is_held_to_the_memory_of_the_run(tmp_path):
    (path := tmp_path / "tour.xml").write_text(
        '<instance format="XCSP3" type="CSP"><variables><array id="x" size="[2000]">0..1999'
        "</array></variables><constraints><circuit>x[]</circuit></constraints></instance>"
    )
    with pytest.raises(ValueError, match="needs more than 300 MB") as refused:
        start(installed("cpsat"), InstanceFile.at(path), Limits(100, 300 << 20))
    assert refused.value.status == "memout"


def convert(*arguments):
    return CliRunner().invoke(main, ["convert", *map(str, arguments)])


def test_converting_keeps_the_search_the_hints_and_the_objective(tmp_path):
    (source := tmp_path / "a.pbtxt").write_text(
        FILES["a.pbtxt"][0].replace("variables { ", 'variables { name: "caf\\303\\251 \\"1\\"" ', 1)
        + "search_strategy { variables: [1, 0] domain_reduction_strategy: SELECT_MAX_VALUE }\n"
        "solution_hint { vars: [1] values: [2] }\n"
    )
    for name in ("b.pb", "c.pbtxt"):
        assert convert(source, source := tmp_path / name).exit_code == 0
    assert read_instance(source).check({'café "1"': 1, "#1": 2}) == ("valid", "", 20)
    assert convert(source, tmp_path / "d.fzn").exit_code == 0
    text = (tmp_path / "d.fzn").read_text()
    assert "int_search([x1,caf_1],input_order,indomain_max,complete)" in text
    assert "warm_start([x1],[2])" in text


def test_flatzinc_has_the_arrays_of_the_instance(tmp_path):
    (path := tmp_path / "a.xml").write_text(
        FILES["a.xml"][0]
        .replace('"[2]"', '"[2][1]"')
        .replace("v[]", "v[][]")
        .replace("v[0]", "v[0][0]")
        .replace("v[1]", "v[1][0]")
    )
    instance = read_instance(path)
    instance.save(tmp_path / "a.fzn")
    assert "v :: output_array([0..1,0..0])" in (tmp_path / "a.fzn").read_text()
    printed = "v = array2d(0..1, 0..0, [{}, 2]);\n----------\n"
    assert instance.check(printed.format(1)) == ("valid", "", 7)
    assert instance.check(printed.format(2)).verdict == "violated"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["b.xml"], "must end in one of .pb, .pbtxt, .fzn"),
        (["b.pb", "--solver", "gecode"], "must end in .fzn"),
        (["a.fzn"], "is the instance itself"),
    ],
)
def test_converting_to_a_wrong_file_is_refused(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.fzn").write_text(FILES["a.fzn"][0])
    result = convert("a.fzn", *arguments)
    assert result.exit_code == 1
    assert message in result.output
