import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

import votary

cp = pytest.importorskip("cpmpy")

CPSAT = {"preset": "cpsat"}
PRESETS = [
    pytest.param(CPSAT, id="cpsat"),
    pytest.param({"preset": "pychoco", "parameters": {"lcg": True}}, id="pychoco"),
    pytest.param(
        {"preset": "ace"},
        id="through-a-file",
        marks=pytest.mark.skipif(not shutil.which("java"), reason="needs Java"),
    ),
]


@pytest.mark.parametrize("preset", PRESETS)
def test_the_optimum_is_left_in_the_variables(selector_between, preset):
    x, flag = cp.intvar(1, 4, shape=4, name="odd name"), cp.boolvar()
    gain = cp.sum(x * [4, 3, 2, 1]) + 100
    model = cp.Model(cp.AllDifferent(x), flag == (x[0] > x[1]), maximize=gain)
    before = str(model)
    result = selector_between(preset, CPSAT).solve(model, cores=1)
    assert (result.status, result.algorithm, result.objective) == ("optimal", "small", 130)
    assert x.value().tolist() == [4, 3, 2, 1]
    assert flag.value() is True
    assert (model.status().exitstatus.name, model.objective_value()) == ("OPTIMAL", 130)
    assert str(model) == before


@pytest.mark.parametrize("preset", PRESETS)
def test_no_old_solution_outlives_unsatisfiability(selector_between, preset):
    x = cp.intvar(1, 3, shape=3)
    model = cp.Model(cp.AllDifferent(x))
    assert model.solve()
    model += cp.sum(x) == 7
    result = selector_between(preset, CPSAT).solve(model, cores=1)
    assert (result.status, result.algorithm) == ("unsatisfiable", "small")
    assert x[0].value() is None
    assert model.status().exitstatus.name == "UNSATISFIABLE"


def test_a_model_beyond_one_solver_goes_to_another(selector_between, caplog):
    x = cp.intvar(0, 2**40)
    result = selector_between({"preset": "pychoco"}, CPSAT).solve(cp.Model(x == 2**39), cores=1)
    assert (result.algorithm, x.value()) == ("large", 2**39)
    assert "small failed" in caplog.text


def test_a_model_beyond_every_solver_is_a_value_error(selector_between):
    with pytest.raises(ValueError, match=r"no algorithm could run \(\w+, \w+: .*refuses the model"):
        selector_between(CPSAT, CPSAT).solve(cp.Model(cp.intvar(0, 2**62) > 5))


def test_the_result_gives_arrays_and_negations(selector_between):
    x, flag = cp.intvar(1, 4, shape=(2, 2)), cp.boolvar()
    result = selector_between(CPSAT, CPSAT).solve(cp.Model(cp.AllDifferent(x), flag))
    assert result.value(x).tolist() == x.value().tolist()
    assert result.value(~flag) is False
    with pytest.raises(ValueError, match="no variable of the model"):
        result.value(cp.sum(x))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
def test_ace_takes_products_with_zero_and_says_why_it_refuses_an_index(selector_between, caplog):
    selector, x = selector_between({"preset": "ace"}, CPSAT), cp.intvar(-2, 4, shape=3)
    zeros = cp.Model(x[0] * 0 == 0, cp.sum([0 * x[1], 0 * x[2]]) < 1)
    assert selector.solve(zeros, cores=1).algorithm == "small"
    assert (
        selector.solve(cp.Model(cp.Element([x[1], x[2], 1], x[0]) == 2), cores=1).algorithm
        == "large"
    )
    assert "unsupported instance: unimplemented case for element" in caplog.text


def test_a_solution_that_breaks_a_constraint_is_passed_over(selector_between, monkeypatch, caplog):
    from votary.adapters import cpmpy_model

    x, save = cp.intvar(1, 3, shape=3), cpmpy_model.save
    monkeypatch.setattr(cpmpy_model, "save", lambda _, to: save(cp.Model(cp.AllEqual(x)), to))
    selector = selector_between({"preset": "pychoco"}, CPSAT)
    assert selector.solve(cp.Model(cp.AllDifferent(x)), cores=1).algorithm == "large"
    assert sorted(x.value()) == [1, 2, 3]
    assert "breaks alldifferent" in caplog.text


@pytest.mark.parametrize("preset", PRESETS[:2])
def test_variables_of_one_name_all_get_its_value(selector_between, preset):
    first, second = (cp.intvar(0, 9, name="twin") for _ in range(2))
    result = selector_between(preset, preset).solve(cp.Model(first > 6, second < 8), cores=1)
    assert (result.status, first.value(), second.value()) == ("satisfiable", 7, 7)


def test_unnamed_variables_from_another_process_are_not_taken_for_new_ones():
    make = """import cpmpy as cp, pickle, sys
x, flag = cp.intvar(2, 9, shape=2), cp.boolvar(shape=2)
model = cp.Model((x[0] * x[1] == 35) | (x[0] > 20), ~flag[0], ~flag[1], x[0] < x[1])
sys.stdout.buffer.write(pickle.dumps((model, x)))"""
    solve = """import pickle, sys, votary
model, x = pickle.load(sys.stdin.buffer)
print(votary.solve(model).status, *x.value())"""
    made = subprocess.run([sys.executable, "-c", make], capture_output=True, check=True).stdout
    done = subprocess.run([sys.executable, "-c", solve], input=made, capture_output=True)
    assert done.stdout.split() == [b"satisfiable", b"5", b"7"], done.stderr


def test_a_callback_finds_each_solution_in_the_variables():
    x, seen = cp.intvar(1, 6, shape=6), []
    model = cp.Model(cp.AllDifferent(x), maximize=cp.sum(x * range(6)))
    votary.solve(model, on_solution=lambda r: seen.append((r.objective, x.value() @ range(6))))
    assert seen[-1] == (70, 70)
    assert all(objective == value for objective, value in seen)


def test_translating_ends_at_the_limit(monkeypatch):
    x, batches = cp.boolvar(shape=1000, name="x"), []
    model = cp.Model([a | b for a, b in zip(x[1:], x[:-1], strict=True)])

    def add_slowly(solver, constraints):
        batches.append(constraints)
        time.sleep(0.3)

    monkeypatch.setattr("cpmpy.solvers.ortools.CPM_ortools.add", add_slowly)
    assert votary.solve(model, time_limit=0.3, cores=1).status == "unknown"
    assert len(batches) <= 1


def test_ctrl_c_stops_choco_at_once(selector_between):
    pigeons = cp.intvar(1, 19, shape=20)
    model = cp.Model([a != b for at, a in enumerate(pigeons) for b in pigeons[:at]])
    selector = selector_between({"preset": "pychoco"}, CPSAT, cutoff=86_400.0)
    threading.Timer(2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        selector.solve(model, cores=1, schedule=False)
