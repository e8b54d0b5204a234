"""A real Dask scheduler and workers, on the loopback interface."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from runner.fakes import is_gone, recorded_pids, shell, wait_until, write_solvers
from votary.runner.cluster import dask_executor
from votary.study import Study, run

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    contact = folder / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", contact]
    worker = ["worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder]
    with ExitStack() as stack:
        for role in (["scheduler", "--port", "0"], worker, worker):
            dask = [sys.executable, "-m", "dask", *role, *local]
            process = stack.enter_context(subprocess.Popen(dask, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        yield json.loads(contact.read_text())["address"]


@pytest.fixture
def started(scheduler, instances, out, tmp_path):
    """``votary run`` on the cluster, and the solver that hangs on its first go at one instance."""
    pids = tmp_path / "pids"
    script = f'case "$0" in *p002*) [ -e {pids} ] || {{ echo $$ > {pids}; exec sleep 100; }};; esac'
    solvers = write_solvers(tmp_path / "s.toml", a=shell(f"{script}; echo v 1 -2 0; exit 10"))
    options = ["--solvers", solvers, "--cutoff", "100", "--out", out, "--scheduler", scheduler]
    with subprocess.Popen([sys.executable, "-m", "votary", "run", instances, *options]) as client:
        try:
            yield client, *wait_until(lambda: recorded_pids(pids))
        finally:
            client.kill()


def test_a_killed_command_leaves_no_solver_on_the_workers(started):
    client, solver = started
    client.kill()
    wait_until(lambda: is_gone(solver))


def test_a_call_that_is_stopped_ends_its_solvers(scheduler, instances, out, tmp_path):
    pids = tmp_path / "pids"
    solver = shell(f'case "$0" in *p002*) echo $$ > {pids}; exec sleep 100;; esac; exit 10')

    def interrupt(done, total):
        if done == 2:
            wait_until(lambda: recorded_pids(pids))
            raise KeyboardInterrupt

    with dask_executor(scheduler) as executor:
        with pytest.raises(KeyboardInterrupt):
            run(instances, {"a": solver}, cutoff=99, out=out, executor=executor, progress=interrupt)
        wait_until(lambda: is_gone(*recorded_pids(pids)))


def test_a_result_that_cannot_be_fetched_is_an_error(scheduler):
    class Unreadable:
        def __reduce__(self):
            return int, ("no number",)

    with dask_executor(scheduler) as executor:
        assert executor.submit(lambda: Unreadable()).exception(60)


def test_tornado_is_left_alone_without_tls():
    code = """import sys, distributed
from votary.runner.cluster import dask_executor
local = {"processes": False, "dashboard_address": "127.0.0.1:0"}
with distributed.LocalCluster(n_workers=0, **local) as cluster:
    with dask_executor(cluster):
        print("votary.runner.tls_repair" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False"]


def test_a_broken_tls_connection_spares_the_others():
    pytest.importorskip("cryptography")
    from tornado.iostream import IOStream, StreamClosedError

    from votary.runner import tls_repair  # noqa: F401

    keys = distributed.Security.temporary()
    listening = keys.get_listen_args("scheduler")["ssl_context"]
    calling = keys.get_connection_args("worker")["ssl_context"]

    async def connection():
        near, far = map(IOStream, socket.socketpair())
        return await asyncio.gather(near.start_tls(True, listening), far.start_tls(False, calling))

    async def talk():
        (broken, gone), (sound, peer) = await connection(), await connection()
        gone.close()
        with pytest.raises(StreamClosedError):
            await broken.write(b"lost")
        heard = sound.read_bytes(2)
        await peer.write(b"ok")
        assert await heard == b"ok"
        sound.close()
        peer.close()

    asyncio.run(talk())


def test_losing_the_scheduler_ends_the_call_and_keeps_the_runs(instances, out):
    local = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1"}
    pages = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    with (
        distributed.LocalCluster(n_workers=1, **local, **pages) as cluster,
        dask_executor(cluster.scheduler_address) as executor,
    ):

        def cut_off(done, total):
            if done == 2:
                cluster.close()

        settings = {"cutoff": 9, "out": out, "jobs": 1, "executor": executor, "progress": cut_off}
        with pytest.raises(OSError, match="the same command resumes"):
            run(instances, {"a": shell("exit 10")}, **settings)
    assert Study(out).summary().done == 2


def test_calls_outlive_a_broken_connection(scheduler, tmp_path):
    def wait_for(path):
        while not path.exists():
            time.sleep(0.01)
        return path.read_text()

    with dask_executor(scheduler) as executor:
        first, before = executor.client, executor.submit(wait_for, tmp_path / "go")
        first.loop.add_callback(first.scheduler_comm.comm.abort)
        wait_until(lambda: first.status != "running")
        meanwhile = executor.submit(abs, -3)
        wait_until(lambda: executor.client is not first)
        (tmp_path / "ready").write_text("kept")
        (tmp_path / "ready").rename(tmp_path / "go")
        assert (before.result(60), meanwhile.result(60)) == ("kept", 3)


def test_a_calls_own_failure_is_not_taken_for_a_broken_connection(scheduler, tmp_path):
    with dask_executor(scheduler) as executor:
        assert isinstance(executor.submit(open, tmp_path / "absent").exception(60), OSError)


def test_the_run_of_a_killed_worker_is_made_by_another(started, out):
    client, solver = started
    worker = psutil.Process(solver).parents()[2]
    assert worker.ppid() == os.getpid()
    assert "worker" in worker.cmdline()
    worker.send_signal(signal.SIGKILL)
    assert client.wait(90) == 0
    assert is_gone(solver)
    assert [(run.status, run.checked) for run in Study(out).runs()] == [("solved", True)] * 3
    assert Study(out).summary().measured == 3
