"""The log keeps every run, and the grid picks those that count."""

import math
import os
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from runner.fakes import configuration, is_gone, recorded_pids, shell, write_instances
from votary import read_scenario
from votary.runner.hosts import Host
from votary.runner.limits import Limits
from votary.runner.process import Process
from votary.solvers import Outcome, instance_file, read_solvers
from votary.solvers.instance_file import list_files, locate
from votary.solvers.solvers_file import portfolios
from votary.study import Study, database, measuring, run
from votary.study.grid import counting_runs
from votary.study.log import Log, LoggedRun, Settings

HOST = Host("here", "fast", 1.0)
TEN = Limits(10, 1 << 30)
FAKE = configuration(shell("exit 10"))


def ended(status, seconds, limits=TEN, **more):
    return Outcome(limits=limits, status=status, seconds=seconds, cpu=seconds, wall=seconds, **more)


def files_of(instances):
    return list_files(locate(instances), {}, lambda *_: None)


def count(out, table):
    with closing(sqlite3.connect(out / "study.sqlite")) as connection:
        return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def counted(path, out, outcomes, settings):
    with Log.open(out) as log:
        log.describe(files_of(path), {"fake": FAKE}, settings)
        log.append([LoggedRun(path.name, FAKE, each, HOST) for each in outcomes])
    return list(Study(out).runs())


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ([ended("solved", 1), ended("solved", 2)], [2]),
        ([ended("solved", 1), ended("timeout", 0.5, Limits(0.5))], [1]),
        ([ended("solved", 1, Limits(2))], [1]),
        ([ended("timeout", 5, Limits(5))], []),
        ([ended("timeout", 1, cause="stopped")], []),
        ([ended("crash", 1), ended("timeout", 5, Limits(5))], []),
        ([ended("solved", 1, seed=1)], []),
        ([ended("solved", 1, replace(TEN, cores=2))], []),
        ([ended("solved", 1, gap=0.1, objective=4)], []),
        ([ended("solved", 1, gap=0.1)], [1]),
    ],
)
def test_the_last_run_that_fits_counts(cnf, out, outcomes, expected):
    assert [each.seconds for each in counted(cnf, out, outcomes, Settings(TEN))] == expected
    assert count(out, "runs") == len(outcomes)


@pytest.mark.parametrize(
    ("cutoff", "objective", "bound"), [(10, 3, 3), (5, 7, None), (0.5, None, None)]
)
def test_a_lower_cutoff_counts_the_objective_of_that_moment(
    optimisation, out, cutoff, objective, bound
):
    points = ((1.0, 9), (4.0, 7), (6.0, 3))
    proof = ended("solved", 8, answer="optimal", objective=3, bound=3, trajectory=points)
    (stored,) = counted(optimisation, out, [proof], Settings(Limits(cutoff)))
    assert (stored.objective, stored.bound) == (objective, bound)
    assert stored.trajectory == tuple(point for point in points if point[0] <= cutoff)
    with database.reading(out) as connection:
        (fast,) = counting_runs(connection)
    assert (fast.status, fast.objective) == (stored.status, objective)


def test_a_study_read_with_a_lower_cutoff_keeps_the_objectives_of_that_moment(optimisation, out):
    points = ((1.0, 9), (4.0, 7), (6.0, 3))
    proof = ended("solved", 8, answer="optimal", objective=3, trajectory=points)
    counted(optimisation, out, [proof], Settings(TEN))
    with closing(sqlite3.connect(out / "study.sqlite")) as connection, connection:
        connection.execute("UPDATE instances SET sense = 'minimize'")
    early = read_scenario(out, cutoff=5)
    assert (early.cutoff, early.objectives.tolist(), early.solved.any()) == (5, [[7]], False)
    assert read_scenario(out).objectives.tolist() == [[3]]
    with pytest.raises(ValueError, match="cannot be above the runs' own, 10"):
        read_scenario(out, cutoff=11)


def test_a_huge_objective_stays_exact(optimisation, out):
    (stored,) = run(
        optimisation, {"a": shell(f"echo o {2**60 + 1}; exit 10")}, cutoff=9, out=out
    ).runs()
    assert stored.objective == stored.trajectory[0][1] == 2**60 + 1


def test_runs_of_an_unnamed_configuration_come_back_and_count_once_it_is_named(cnf, out, calls):
    tried = configuration(calls.solver("tried"))
    outcomes = [
        ended("timeout", 0.1, Limits(0.1, 1 << 30), seed=5, objective=4, trajectory=((0.05, 4),)),
        ended("solved", 0.2, answer="satisfiable", checked=True),
    ]
    with Log.open(out) as log:
        log.describe(files_of(cnf), {"fake": FAKE}, Settings(TEN))
        log.append([LoggedRun(cnf.name, tried, each, HOST) for each in outcomes])
    assert Study(out).summary().statuses == {"fake": {}}
    with Log.open(out) as log:
        log.describe(files_of(cnf), None, Settings(TEN))
        assert list(log.runs()) == [(cnf.name, tried, each, HOST) for each in outcomes]
    (stored,) = run(cnf, {"best": tried}, cutoff=10, out=out).runs()
    assert (stored.algorithm, stored.seconds, calls.take()) == ("best", 0.2, [])


def test_a_retry_keeps_the_old_run(cnf, out):
    for retry in ((), "timeout"):
        study = run(cnf, {"a": shell("echo s UNKNOWN")}, cutoff=4, out=out, retry=retry)
    assert (study.summary().done, count(out, "runs"), count(out, "logs")) == (1, 2, 2)


def test_reading_runs_takes_steps_in_proportion_to_their_number(tmp_path, monkeypatch):
    steps, connect = [], sqlite3.connect

    def counting(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(lambda: steps.append(1), 100)
        return connection

    def cost(size):
        files = files_of(write_instances(tmp_path / f"in{size}", size))
        with Log.open(tmp_path / str(size)) as log:
            log.describe(files, {"fake": FAKE}, Settings(TEN))
            log.append([LoggedRun(name, FAKE, ended("solved", 1), HOST) for name in files])
        steps.clear()
        assert len(list(Study(tmp_path / str(size)).runs())) == size
        return len(steps)

    monkeypatch.setattr(sqlite3, "connect", counting)
    assert cost(1000) < 12 * cost(100)


def test_more_cores_or_another_gap_make_new_runs_and_keep_the_old(optimisation, out, calls):
    solvers = {"a": calls.solver("a", "echo c {cores}; echo o 3; echo s OPTIMUM FOUND")}
    for options, made in (({}, 1), ({"cores": 2}, 1), ({"gap": 0.1}, 1), ({"cores": 2}, 0)):
        study = run(optimisation, solvers, cutoff=9, out=out, **options)
        assert len(calls.take()) == made
    (stored,), summary = study.runs(), study.summary()
    assert (stored.cores, stored.log[:3], summary.clock, summary.cores) == (2, "c 2", "wall", 2)


@pytest.mark.skipif(sys.platform != "linux", reason="needs pinning")
def test_the_wall_clock_alone_leaves_a_solver_its_threads(cnf, out):
    (stored,) = run(cnf, {"a": shell("nproc; exit 10")}, cutoff=9, out=out, clock="wall").runs()
    assert int(stored.log) == len(os.sched_getaffinity(0))


def default_of(solvers, cnf, out):
    with Log.open(out) as log:
        log.describe(files_of(cnf), read_solvers(solvers), Settings(TEN))
    return Study(out).summary().default


@pytest.mark.parametrize("name", portfolios())
def test_each_portfolio_holds_an_untouched_default(cnf, out, name):
    try:
        default = default_of(name, cnf, out)
    except (FileNotFoundError, ImportError) as error:
        pytest.skip(str(error))
    assert not read_solvers(name)[default].parameters


def test_a_user_marks_their_own_default(cnf, out):
    solvers = {"a": shell("exit 10"), "b": shell("exit 20")}
    assert default_of(solvers, cnf, out) is None
    solvers["b"]["default"] = True
    assert default_of(solvers, cnf, out) == "b"
    solvers["a"]["default"] = True
    with pytest.raises(ValueError, match="only one solver can be the default"):
        read_solvers(solvers)


def test_a_link_that_leads_nowhere_is_named_and_skipped(instances, out, caplog):
    (instances / "gone.cnf").symlink_to("nowhere.cnf")
    assert run(instances, {"a": shell("exit 10")}, cutoff=9, out=out).summary().done == 3
    assert "gone.cnf" in caplog.text


def test_an_instance_too_large_to_measure_is_named_and_still_run(instances, out, monkeypatch):
    monkeypatch.setattr(instance_file, "LEAST_MEMORY", 0)
    (instances / "wide.xml").write_text(
        """<instance format="XCSP3" type="CSP"><variables><array id="x" size="[2000000]">0..9
        </array></variables><constraints><allDifferent>x[]</allDifferent></constraints></instance>"""
    )
    summary = run(instances, {"a": shell("exit 20")}, cutoff=30, out=out, memory=40 << 20).summary()
    assert (summary.done, list(summary.unreadable), summary.damaged) == (4, ["wide.xml"], ())
    assert "wide.xml: measuring it takes more memory" in summary.unreadable["wide.xml"]


class StoppedBeforeItsLastLine(Process):
    def wait(self, abandoned):
        ending = super().wait(abandoned)
        printed = ending.summary._replace(stdout=ending.summary.stdout[:-20])
        return replace(ending, summary=printed, stopped_for="time")


def test_an_instance_that_is_slow_to_measure_keeps_its_quick_attributes(
    instances, out, monkeypatch, caplog
):
    def measured():
        table = run(instances, {"a": shell("exit 10")}, cutoff=5, out=out).scenario()
        cost = table.feature_costs[0, list(table.feature_groups).index("sac")]
        return dict(zip(table.feature_names, table.features[0], strict=True)), cost

    with monkeypatch.context() as patch:
        patch.setattr(measuring, "Process", StoppedBeforeItsLastLine)
        patch.setattr(measuring, "_BATCH", 1)
        values, cost = measured()
    assert (values["variables"], math.isnan(values["edges"]), cost) == (2, True, 5)
    assert "measuring it takes more than 5 s, so it has only" in caplog.text
    assert measured()[0]["edges"] == 1


@pytest.mark.parametrize("others", [0, 2])
def test_flattening_is_held_to_the_cutoff(out, tmp_path, monkeypatch, others):
    instances = write_instances(tmp_path / "instances", others)
    monkeypatch.setattr(instance_file, "LEAST_SECONDS", 0)
    (instances / "slow.mzn").write_text("var 1..2: x; solve satisfy;")
    (endless := tmp_path / "minizinc").write_text(
        f"#!/bin/sh\necho $$ >> {tmp_path}/pids; sleep 99"
    )
    endless.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    summary = run(instances, {"a": shell("exit 10")}, cutoff=1, out=out).summary()
    assert summary.statuses == {"a": {"solved": others + 1}}
    assert "slow.mzn: measuring it takes more than 1 s" in summary.unreadable["slow.mzn"]
    assert all(map(is_gone, recorded_pids(tmp_path / "pids")))


def test_a_run_that_lacked_the_memory_to_read_its_instance_is_made_again(
    out, tmp_path, monkeypatch
):
    pytest.importorskip("ortools")
    monkeypatch.setattr(instance_file, "LEAST_MEMORY", 0)
    (path := tmp_path / "long.cnf").write_text("p cnf 2 1500000\n" + "1 -2 0\n" * 1_500_000)
    (stored,) = run(path, {"a": {"preset": "cpsat"}}, cutoff=30, out=out, memory=32 << 20).runs()
    assert stored.status == "memout"
    with Log.open(out) as log:
        log.describe(files_of(path), read_solvers({"a": {"preset": "cpsat"}}), Settings(TEN))
        assert log.pending((), TEN.memory)[0] == 1
