import json
import sys
import threading
import tracemalloc

import psutil
import pytest
from click.testing import CliRunner

import votary
from votary._core import instances as _core
from votary.cli import main

ANSWER = "s SATISFIABLE\nv 1 -2 0"


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def commands(tmp_path, selector_between):
    """Save a selector between two commands, and return a function that defines them."""
    selector_between(None, None).save(tmp_path / "s.votary")
    (tmp_path / "one.cnf").write_text("p cnf 2 2\n1 0\n-2 0\n")

    def define(**scripts):
        lines = [
            f"{name}.command = {json.dumps([sys.executable, '-c', script, '{instance}'])}"
            for name, script in scripts.items()
        ]
        (tmp_path / "solvers.toml").write_text("\n".join(["[solvers]", *lines]))
        files = tmp_path / "s.votary", tmp_path / "one.cnf"
        return *files, "--solvers", tmp_path / "solvers.toml", "--cores", 1

    return define


def says(text):
    return f"print({text!r})"


def test_the_solvers_own_answer_is_printed(commands):
    answer = "c mine\ns SATISFIABLE\nv 1 -2 0"
    done = invoke("solve", *commands(small=says(answer), large=says("s UNSATISFIABLE")))
    assert (done.exit_code, done.stdout) == (0, answer + "\n")
    assert done.stderr.startswith("small: satisfiable")


def test_a_wrong_solution_is_passed_over(commands):
    wrong, right = says("s SATISFIABLE\nv 1 2 0"), says("s SATISFIABLE\nv 1 -2 0")
    done = invoke("solve", *commands(small=wrong, large=right))
    assert done.stdout.endswith("v 1 -2 0\n")
    assert "wrong solution" in done.stderr


def test_an_answer_that_only_says_solved_is_not_taken_for_a_solution(tmp_path, selector_between):
    (tmp_path / "none.cnf").write_text("p cnf 1 2\n1 0\n-1 0\n")
    table = {"command": [sys.executable, "-c", says("Done"), "{instance}"], "solved": "Done"}
    solvers = {"small": table, "large": table}
    result = selector_between(None, None).solve(tmp_path / "none.cnf", solvers=solvers, cores=1)
    assert (result.status, result.solved, bool(result)) == ("solved", True, False)


def test_running_out_of_time_has_its_own_exit_status(commands):
    sleep = "import time; time.sleep(100)"
    done = invoke("solve", *commands(small=sleep, large=sleep), "--time-limit", 0.3)
    assert (done.exit_code, done.stdout) == (3, "")


def test_commands_need_the_solvers_file(commands):
    done = invoke("solve", *commands()[:2])
    assert done.exit_code == 1
    assert "--solvers" in done.stderr


def test_a_missing_instance_is_named(commands):
    model, _, *solvers = commands(small="", large="")
    done = invoke("solve", model, "absent.cnf", *solvers)
    assert (done.exit_code, done.stderr) == (1, "Error: absent.cnf: No such file or directory\n")


def test_a_faulty_instance_is_named_with_its_line(commands):
    model, instance, *solvers = commands(small="exit(1)", large="exit(1)")
    instance.write_text("p cnf 2 2\n1 x 0\n")
    done = invoke("solve", model, instance, *solvers)
    assert done.exit_code == 1
    assert done.stderr.partition("Error:")[2].count("one.cnf, line 2") == 1


def test_a_second_instance_is_not_taken_for_data(commands):
    model, instance, *solvers = commands(small="exit(20)", large="exit(20)")
    assert "only a MiniZinc model" in invoke("solve", model, instance, instance, *solvers).stderr


def test_two_solvers_run_side_by_side_and_the_first_proof_ends_both(
    commands, tmp_path, selector_between
):
    here = f"import os, pathlib, time; mark = pathlib.Path({str(tmp_path / 'pid')!r})"
    waits = f"{here}; mark.write_text(str(os.getpid())); time.sleep(1000)"
    proves = f"{here}\nwhile not mark.exists(): time.sleep(0.01)\n{says(ANSWER)}"
    selector_between(None, None, exclude="size").save(tmp_path / "s.votary")
    done = invoke("solve", *commands(small=waits, large=proves), "--cores", 2, "--time-limit", 120)
    assert done.stderr.startswith("large: satisfiable")
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


@pytest.mark.parametrize("line", ["c " + "x" * 70, "v 1 -2 0\ns UNKNOWN"])
def test_a_flood_ends_at_the_limit_and_is_not_kept(commands, line):
    flood = f"while True: print(({line!r} + '\\n') * 10_000)"
    model, instance, _, solvers, *_ = commands(small=flood, large=flood)
    tracemalloc.start()
    result = votary.load(model).solve(
        instance, solvers=solvers, time_limit=1, schedule=False, on_solution=print
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.status, [run.status for run in result.runs]) == ("unknown", ["unknown"])
    assert peak < 100 << 20


def test_with_no_selector_a_file_needs_nothing_else(tmp_path):
    pytest.importorskip("ortools")
    (tmp_path / "a.pbtxt").write_text(
        "variables { name: 'x' domain: [2, 9] } objective { vars: 0 coeffs: 3 }"
    )
    done = invoke("solve", tmp_path / "a.pbtxt")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (0, "s OPTIMUM FOUND")
    assert " s: objective 6" in done.stderr
    assert votary.solve(tmp_path / "a.pbtxt").value("x") == 2


@pytest.mark.parametrize("step", ["read", "write"])
def test_the_limit_does_not_wait_for_reading_or_translating(tmp_path, monkeypatch, step):
    (tmp_path / "one.cnf").write_text("p cnf 2 2\n1 0\n-2 0\n")
    released, ended = threading.Event(), threading.Event()

    def stall(*arguments):
        released.wait(60)
        ended.set()

    monkeypatch.setattr(_core, step, stall)
    result = votary.solve(tmp_path / "one.cnf", time_limit=0.3, cores=1)
    assert (result.status, ended.is_set()) == ("unknown", False)
    released.set()


def test_a_model_file_is_known_by_its_content(commands):
    model, *rest = commands(small=says(ANSWER), large=says(ANSWER))
    assert invoke("solve", model.rename(model.with_name("tuned")), *rest).exit_code == 0
    assert "give the instance" in invoke("solve", model.with_name("tuned")).stderr
    assert invoke("solve", model, *rest).stderr.endswith("s.votary: No such file or directory\n")
