import os
import random
import re
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise

import psutil
import pytest

import votary
from votary.selection.plans import in_turn
from votary.solving import solving
from votary.solving.portfolio import portfolio_of

cp_model = pytest.importorskip("ortools.sat.python.cp_model")

NO_LP = {"preset": "cpsat", "parameters": {"linearization_level": 0}}
SEEDED = {"preset": "cpsat", "parameters": {"random_seed": 7, "ignore_subsolvers": ["core"]}}


@pytest.fixture(scope="module")
def selector(selector_between):
    return selector_between(NO_LP, SEEDED)


def permutation(n, values=None):
    model = cp_model.CpModel()
    cells = [model.new_int_var(1, values or n, f"x{i}") for i in range(n)]
    model.add_all_different(cells)
    return model, cells


def hard_ruler():
    model, marks = permutation(16, 400)
    for left, right in pairwise(marks):
        model.add(left < right)
    model.add_all_different(right - left for left, right in combinations(marks, 2))
    model.minimize(marks[-1])
    return model


@pytest.mark.parametrize(("n", "algorithm"), [(5, "small"), (70, "large")])
def test_solve_runs_the_pick_and_leaves_the_model_unchanged(selector, n, algorithm):
    model, cells = permutation(n)
    before = str(model.proto)
    result = selector.solve(model, cores=1)
    assert (result.status, result.algorithm) == ("satisfiable", algorithm)
    assert sorted(map(result.value, cells)) == list(range(1, n + 1))
    assert str(model.proto) == before


@pytest.mark.parametrize("weight", [1, 0.5])
def test_an_optimum_comes_with_its_sense(selector, weight):
    model, cells = permutation(4)
    model.maximize(weight * (cells[0] + cells[1]))
    result = selector.solve(model)
    assert (result.status, result.objective, result.maximize) == ("optimal", 7 * weight, True)


def test_an_unsatisfiable_model_is_solved_but_false(selector):
    model, cells = permutation(4, values=3)
    result = selector.solve(model)
    assert result.solved
    assert not result
    with pytest.raises(ValueError, match="no solution"):
        result.value(cells[0])


def test_the_time_limit_ends_a_hard_search(selector):
    result = selector.solve(hard_ruler(), time_limit=0.5)
    assert not result.solved
    assert result.seconds < 20


def test_ctrl_c_stops_the_whole_schedule(selector):
    model, started = hard_ruler(), time.monotonic()
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        selector.solve(model)
    assert time.monotonic() - started < 30


def test_threads_solve_at_once(selector):
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(selector.solve, [permutation(n)[0] for n in range(3, 11)]))
    assert [result.status for result in results] == ["satisfiable"] * 8


@pytest.mark.parametrize("limit", [0, -1, float("nan"), float("inf")])
def test_a_senseless_time_limit_is_refused(selector, limit):
    with pytest.raises(ValueError, match="positive number of seconds"):
        selector.solve(permutation(3)[0], time_limit=limit)


def knapsack(n=40):
    rng, model = random.Random(1), cp_model.CpModel()
    taken = [model.new_bool_var(f"t{i}") for i in range(n)]
    for _ in range(8):
        weights = [rng.randint(20, 99) for _ in taken]
        model.add(cp_model.LinearExpr.weighted_sum(taken, weights) <= sum(weights) // 2)
    gain = cp_model.LinearExpr.weighted_sum(taken, [rng.randint(20, 99) for _ in taken])
    model.maximize(gain)
    return model, taken, gain


def test_the_callback_gets_each_better_solution_in_the_calling_thread(selector):
    (model, _, gain), seen = knapsack(16), []

    def note(result):
        assert threading.current_thread() is threading.main_thread()
        assert result.value(gain) == result.objective <= result.bound
        seen.append(result.objective)

    result = selector.solve(model, on_solution=note)
    assert seen == sorted(set(seen))
    assert (result.status, result.bound, seen[-1]) == ("optimal", *[result.objective] * 2)


def test_the_callback_can_stop_the_search(selector):
    result = selector.solve(knapsack(300)[0], time_limit=600, on_solution=lambda _: True)
    assert (result.status, result.solved) == ("feasible", False)


def test_a_gap_ends_the_search_and_is_no_proof(selector):
    result = selector.solve(knapsack(300)[0], gap=0.2, schedule=False)
    assert (result.status, result.solved) == ("feasible", True)
    assert result.objective < result.bound <= 1.2 * result.objective


@pytest.mark.parametrize("cores", [1, 3])
def test_the_log_shows_the_cores_and_the_picked_settings(selector, cores):
    log = []
    selector.solve(knapsack(12)[0], cores=cores, log=log.append, schedule=False)
    (settings,) = [line for line in log if line.startswith("Parameters:")]
    assert f"num_workers: {cores}" in settings
    assert "linearization_level: 0" in settings
    assert ('extra_subsolvers: "tuned"' in settings) == (cores > 1)


def test_the_users_hint_starts_the_first_run_and_the_best_solution_the_next(selector):
    model, taken, _ = knapsack(300)
    for at, each in enumerate(taken):
        model.add_hint(each, at < 3)
    before, log, passed = str(model.proto), [], []

    def hinted():
        found = re.findall(r"is feasible. Its objective value is (\d+)", " ".join(log))
        return list(map(int, found))

    def course(execution):
        while not (passed and passed[-1] in hinted() and passed[-1] > 300):
            passed.extend([execution.known.best.objective] if execution.known.best else [])
            execution.follow(portfolio_of(selector), in_turn([("small", 1)], 1), 0.3)
            assert execution.left

    terms = solving.terms_of(60, log=log.append)
    solving.execute(solving.source_of(model, (), terms), terms, course)
    assert hinted()[0] < 300 < hinted()[-1] == passed[-1]
    assert str(model.proto) == before


def test_with_no_selector_ctrl_c_gives_the_best_so_far():
    model, _, gain = knapsack(300)

    def press(result):
        if not pressed:
            pressed.append(result.objective)
            os.kill(os.getpid(), signal.SIGINT)

    pressed = []
    result = votary.solve(model, on_solution=press)
    assert (result.status, result.interrupted) == ("feasible", True)
    assert result.value(gain) == result.objective >= pressed[0]


def test_an_error_in_the_callers_function_ends_the_search(selector):
    def leave(line):
        if not line.startswith("Votary"):
            raise RuntimeError("mine")

    with pytest.raises(RuntimeError, match="mine"):
        selector.solve(hard_ruler(), time_limit=600, log=leave)


def test_a_selector_that_needs_no_attributes_measures_nothing(selector_between, monkeypatch):
    from votary.adapters import cpsat_model

    selector = selector_between(NO_LP, SEEDED, exclude="size")
    monkeypatch.delattr(cpsat_model, "to_instance")
    assert selector.solve(permutation(4)[0])
    assert selector.configure(cp_model.CpSolver(), permutation(4)[0]) in selector.algorithms


def test_another_solver_gets_the_model_as_a_file(selector_between):
    pytest.importorskip("pychoco")
    model = cp_model.CpModel()
    x, y, flag = model.new_int_var(-9, 9, ""), model.new_int_var(-9, 9, ""), model.new_bool_var("")
    model.add(x + y == -3)
    model.add(flag == 0)
    model.maximize(2 * x + 5)
    result = selector_between({"preset": "pychoco"}, NO_LP).solve(model, cores=1, schedule=False)
    assert (result.status, result.algorithm, result.objective) == ("optimal", "small", 17)
    assert [result.value(each) for each in (x, y, x - y, ~flag)] == [6, -9, 15, 1]


def test_cpsat_runs_pinned_beside_another_solver_and_leaves_the_caller_free(selector_between):
    pytest.importorskip("pychoco")
    selector, log = selector_between({"preset": "pychoco"}, NO_LP, exclude="size"), []
    cpus = psutil.Process().cpu_affinity() if sys.platform == "linux" else None
    result = selector.solve(permutation(5)[0], cores=2, time_limit=120, log=log.append)
    assert result.status == "satisfiable"
    assert {"Votary starts small; cores: 1", "Votary starts large; cores: 1"} <= set(log)
    assert cpus is None or psutil.Process().cpu_affinity() == cpus
