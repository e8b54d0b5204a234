"""The sharing of time and cores, on a clock that only the scripted runs advance."""

import math
from types import SimpleNamespace

import pytest

from votary.solvers import Configuration, Outcome
from votary.solving import best_known, courses, execution, solving
from votary.solving.portfolio import Portfolio
from votary.solving.result import Assignment

NEVER = (math.inf, {})
SOLVED = {"status": "solved", "answer": "satisfiable"}
CRASH = (1, {"status": "crash", "cause": "boom"})


def found(objective, **more):
    return {"answer": "satisfiable", "objective": objective, "sense": "minimize", **more}


class Scripted:
    """A source whose runs each need some seconds, and then end as their script says."""

    def __init__(self, scripts, load, maximize):
        self.scripts, self.load, self.maximize = scripts, load, maximize
        self.now, self.given, self.hints, self.live = 0.0, [], [], []
        self.explain_failure = self.close = lambda: None
        self.show = lambda result: None

    def start(self, order):
        name, limits = order.configuration.name, order.limits
        self.given.append((name, round(limits.cutoff, 6)))
        self.hints.append(order.best and order.best.objective)
        needs, record = self.scripts.get(name, NEVER)
        record = {} if needs > limits.cutoff and "status" in record else record
        search = SimpleNamespace(done=False, end=self.now + min(needs, limits.cutoff))
        search.outcome = lambda: Outcome(**{"limits": limits, "status": "timeout", **record})
        search.close = lambda: self.live.remove(search)

        def poll(timeout):
            if search.end <= min(other.end for other in self.live):
                self.now, search.done = search.end, True
                search.close()
            return []

        search.poll = poll
        self.live.append(search)
        return search

    def assignment(self, text, objective, check):
        return Assignment(objective, self.maximize, str, dict)


@pytest.fixture
def run(monkeypatch):
    def run(scripts, *, presolve=(), plan=(), limit=100.0, cores=1, gap=None, **more):
        source = Scripted(scripts, more.get("load", dict), more.get("maximize", False))
        for module in courses, best_known, execution:
            monkeypatch.setattr(module, "monotonic", lambda: source.now)

        def measure(instance, time_limit, n_jobs):
            assert (time_limit <= limit / 2, n_jobs) == (True, cores)
            source.now += 10
            return {"x": 1}

        selector = SimpleNamespace(
            single_best="c",
            cutoff=100.0,
            feature_names=("x",),
            presolve=list(presolve),
            measure=measure,
            select=lambda values: "b",
            schedule=lambda values, left: list(plan),
        )
        known = {name: Configuration(name=name, command=("x", "{instance}")) for name in "cab"}

        def course(each):
            scheduled = more.get("scheduled", True)
            courses.follow_selector(each, selector, Portfolio(known, 1), limit, scheduled)

        terms = execution.Terms(started=0.0, deadline=limit, cores=cores, gap=gap)
        result = solving.execute(source, terms, course)
        assert not source.live
        return result, source

    return run


def test_a_presolved_instance_is_not_measured(run):
    result, source = run({"a": (0.5, SOLVED)}, presolve=[("a", 1)], plan=[("b", 99)])
    assert source.given == [("a", 1)]
    assert (result.algorithm, result.seconds, result.measuring) == ("a", 0.5, 0)


def test_presolver_measuring_and_schedule_share_the_limit(run):
    result, source = run({}, presolve=[("c", 10)], plan=[("a", 30), ("b", 10)])
    assert source.given == [("c", 10), ("a", 60), ("b", 20)]
    assert (result.status, result.seconds, result.measuring) == ("unknown", 100, 10)
    assert not result
    assert result.algorithm is None


def test_the_presolver_shrinks_with_the_limit(run):
    assert run({}, presolve=[("c", 10)], plan=[("a", 1)], limit=20)[1].given == [("c", 2), ("a", 8)]


def test_one_pick_gets_all_the_time_and_no_presolver(run):
    assert run({}, presolve=[("c", 10)], scheduled=False)[1].given == [("b", 90)]


def test_with_no_limit_the_pick_goes_on_after_one_cutoff(run):
    result, source = run({"b": (5000, SOLVED)}, plan=[("a", 1), ("b", 1)], limit=math.inf)
    assert source.given == [("a", 45), ("b", 45), ("b", execution.LONGEST_RUN)]
    assert result.solved


def test_a_crash_leaves_its_time_to_the_next(run, caplog):
    result, source = run({"a": CRASH, "b": (80, SOLVED)}, plan=[("a", 45), ("b", 45)])
    assert source.given == [("a", 45), ("b", 89)]
    assert [each.status for each in result.runs] == ["failed", "satisfiable"]
    assert "boom" in caplog.text


def test_the_single_best_stands_in_for_a_last_run_that_crashes(run):
    assert run({"a": CRASH, "c": (50, SOLVED)}, plan=[("a", 90)])[0].algorithm == "c"


def test_it_raises_if_nothing_can_run(run):
    with pytest.raises(ValueError, match=r"no algorithm could run \(a, c, b: boom"):
        run(dict.fromkeys("abc", CRASH), plan=[("a", 90)])


@pytest.mark.parametrize(("maximize", "winner", "passed"), [(False, "b", 3), (True, "a", 7)])
def test_the_best_solution_is_passed_on_and_survives_later_runs(run, maximize, winner, passed):
    scripts = {"a": (1000, found(7)), "b": (1000, found(3))}
    result, source = run(scripts, plan=[("a", 1), ("b", 1), ("c", 1)], maximize=maximize)
    assert (result.status, result.algorithm, result.solved) == ("feasible", winner, False)
    assert source.hints == [None, 7, passed]


def test_one_runs_bound_and_anothers_solution_reach_the_gap(run):
    scripts = {"a": (1000, found(150, bound=95)), "b": (1000, found(100, bound=20))}
    result, source = run(scripts, plan=[("a", 1), ("b", 1), ("c", 1)], gap=0.1)
    assert (result.objective, result.bound, result.solved, len(source.given)) == (100, 95, True, 2)


@pytest.mark.parametrize(
    "claim", [{"answer": "unsatisfiable"}, found(9, answer="optimal", bound=9)]
)
def test_a_proof_that_a_solution_refutes_is_a_failure(run, claim, caplog):
    scripts = {"a": (1000, found(7)), "b": (1, {**claim, "status": "solved"})}
    result, _ = run(scripts, plan=[("a", 1), ("b", 1)])
    assert (result.status, result.objective, result.bound) == ("feasible", 7, None)
    assert "refuted by a's solution" in caplog.text


def test_lanes_run_at_once_and_the_first_proof_ends_them(run):
    result, source = run({"c": (5, SOLVED)}, plan=[("a", 60), ("b", 20), ("c", 10)], cores=2)
    assert source.given == [("a", 90), ("b", 60), ("c", 30)]
    assert (result.algorithm, result.seconds) == ("c", 75)
    assert [each.status for each in result.runs] == ["unknown", "satisfiable", "unknown"]


def test_a_stand_in_is_not_one_that_runs_in_another_lane(run):
    assert run({"a": CRASH}, plan=[("c", 2), ("a", 1)], cores=2)[1].given[-1] == ("b", 89)


def test_the_single_best_runs_if_measuring_fails(run, caplog):
    def unreadable():
        raise ValueError("line 3")

    assert run({}, plan=[("a", 90)], load=unreadable)[1].given == [("c", 100)]
    assert "line 3" in caplog.text
