"""Whether a study and a tuning job survive a broken network, on a Dask cluster of four hosts.

    python benches/network.py [study] [tune] [tune_cut_at_the_end] [--cuts HOST:SECONDS ...]

Needs Linux, root, `ip` and `openssl`. The command, the scheduler and two workers each get a network
namespace, joined by a bridge in a fifth, and are set up as docs/clusters.md says. A cut drops all
of one host's packets in silence. The solver only sleeps, so the jobs can share one core.
"""

import argparse
import os
import shlex
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psutil

import votary
from votary.solvers import read_solvers
from votary.study import Study

HOSTS = ("scheduler", "command", "worker1", "worker2")
SCHEDULER = "tls://192.0.2.1:8786"
# Dask gives a connection up after 30 s of silence.
CUTS = ("worker1:5", "command:5", "worker1:45", "command:75", "scheduler:45")
RUNS_BETWEEN_CUTS = 8
SOLVER = """[solvers.toy]
command = ["sh", "-c", "sleep $1; echo v 1 -2 0; exit 10", "{instance}", "{seconds}"]
"""
TLS = """distributed:
  comm:
    require-encryption: true
    tls:
      ca-file: &key KEY
      scheduler: {cert: *key}
      worker: {cert: *key}
      client: {cert: *key}
"""


def ip(arguments):
    subprocess.run(["ip", *arguments.split()], check=True)


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.out = folder, stack, folder / "study"
        self.name = f"votary-{folder.name}"
        for host in ("switch", *HOSTS):
            ip(f"netns add {self.name}-{host}")
            stack.callback(self.remove, f"{self.name}-{host}")
        ip(f"-n {self.name}-switch link add switch up type bridge")
        for number, host in enumerate(HOSTS, 1):
            peer = f"peer name eth0 netns {self.name}-{host}"
            ip(f"-n {self.name}-switch link add {host} up master switch type veth {peer}")
            ip(f"-n {self.name}-{host} address add 192.0.2.{number}/24 dev eth0")
            for device in ("lo", "eth0"):
                ip(f"-n {self.name}-{host} link set {device} up")
        key = folder / "dask.pem"
        request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=dask -keyout {key} -out {key}"
        subprocess.run(["openssl", *request.split()], check=True, capture_output=True)
        (folder / "tls.yaml").write_text(TLS.replace("KEY", str(key)))
        dask = f"{shlex.quote(sys.executable)} -m dask"
        private = "--no-dashboard --dashboard-address 127.0.0.1:0"
        repair = "--preload votary.runner.tls_repair"
        self.start("scheduler", f"{dask} scheduler --host {SCHEDULER} {private} {repair}")
        for host in HOSTS[2:]:
            worker = f"{dask} worker {SCHEDULER} --nthreads 1 {private} --local-directory {host}"
            self.start(host, f"while sleep 1; do {worker}; done")
        end = time.monotonic() + 300
        while not all("Registered to" in (folder / f"{x}.log").read_text() for x in HOSTS[2:]):
            assert time.monotonic() < end, "the workers have not started"
            time.sleep(0.5)

    def remove(self, namespace):
        while pids := subprocess.check_output(["ip", "netns", "pids", namespace]).split():
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGKILL)
        ip(f"netns delete {namespace}")

    def start(self, host, script):
        inside = ["ip", "netns", "exec", f"{self.name}-{host}", "unshare", "--uts"]
        with (self.folder / f"{host}.log").open("a") as log:
            return psutil.Popen(
                [*inside, "sh", "-c", f"hostname {host}; {script}"],
                cwd=self.folder,
                env={**os.environ, "DASK_CONFIG": str(self.folder / "tls.yaml")},
                stdout=log,
                stderr=log,
            )

    def votary(self, arguments, instances, table):
        (self.folder / "instances").mkdir()
        for number in range(instances):
            text = f"c {number}\np cnf 2 2\n1 0\n-1 -2 0\n"
            (self.folder / "instances" / f"p{number:03}.cnf").write_text(text)
        (self.folder / "solvers.toml").write_text(SOLVER + table)
        options = f"--solvers solvers.toml --cutoff 5 --out study --scheduler {SCHEDULER}"
        python = shlex.quote(sys.executable)
        return self.start("command", f"exec {python} -m votary {arguments} instances {options}")

    @contextmanager
    def cut(self, host):
        ip(f"-n {self.name}-switch link set {host} nomaster")
        yield
        ip(f"-n {self.name}-switch link set {host} master switch")

    def runs(self):
        """Return the instance, configuration, seed, status and host of each stored run."""
        address = f"file:{self.out}/study.sqlite?mode=ro"
        query = "SELECT instance, configuration, seed, status, host FROM runs ORDER BY number"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            return database.execute(query).fetchall()
        return []

    def wait_for_both_workers(self, command):
        before, end = len(self.runs()), time.monotonic() + 120
        while len(new := self.runs()[before:]) < RUNS_BETWEEN_CUTS or len({x[4] for x in new}) < 2:
            assert command.poll() is None, "the command has ended"
            assert time.monotonic() < end, "the work has not gone on"
            time.sleep(0.5)

    def endure(self, command, cuts):
        self.wait_for_both_workers(command)
        for host, seconds in (cut.split(":") for cut in cuts):
            with self.cut(host):
                time.sleep(float(seconds))
            restored = time.monotonic()
            self.wait_for_both_workers(command)
            yield (
                f"{host} cut for {seconds} s: both workers had delivered again "
                f"{time.monotonic() - restored:.0f} s later"
            )


def study(cluster, cuts):
    count = 25 + 12 * len(cuts)
    command = cluster.votary("run", count, "grid.seconds = [1.5, 2]")
    yield from cluster.endure(command, cuts)
    assert command.wait(600) == 0
    runs = cluster.runs()
    assert len(runs) == len({run[:3] for run in runs}) == 2 * count
    assert {run[3] for run in runs} == {"solved"}
    assert Study(cluster.out).summary().measured == count
    yield f"all {len(runs)} runs are stored once, and solved"


def tuning(cluster, budget):
    space = "space.seconds = [2, 3, 1.5, 0.5]"
    return cluster.votary(f"tune --budget {budget}", 12, space), time.monotonic()


def tune(cluster, cuts):
    budget = 90 + sum(25 + int(cut.split(":")[1]) for cut in cuts)
    command, start = tuning(cluster, budget)
    yield from cluster.endure(command, cuts)
    assert command.wait(budget) == 0
    yield f"ended after {time.monotonic() - start:.0f} s of a budget of {budget} s"
    runs = cluster.runs()
    assert {run[3] for run in runs} <= {"solved", "timeout"}
    assert votary.load(cluster.out / "selector.votary").estimate["runs"] == len(runs)
    assert read_solvers(cluster.out / "tuned.toml")["toy-tuned"].parameters["seconds"] == 0.5
    yield f"all {len(runs)} runs are stored, and the best setting was found"


def tune_cut_at_the_end(cluster, cuts):
    command, start = tuning(cluster, 90)
    cluster.wait_for_both_workers(command)
    time.sleep(max(start + 80 - time.monotonic(), 0))
    with cluster.cut("command"):
        assert command.wait(120) == 0
    assert (cluster.out / "report.html").exists()
    yield f"command cut at 80 s for good: reported after {time.monotonic() - start:.0f} s of 90 s"


def perform(job, cuts):
    with ExitStack() as stack:
        cluster = Cluster(Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
        try:
            for line in job(cluster, cuts):
                print(f"{job.__name__}: {line}", flush=True)
        finally:
            said = (cluster.folder / "command.log").read_text()
            print(f"## {job.__name__} printed:\n{said}", flush=True)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (study, tune, tune_cut_at_the_end)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=list(jobs))
    parser.add_argument("--cuts", nargs="+", default=CUTS)
    chosen = parser.parse_args()
    with ThreadPoolExecutor() as threads:
        for done in [threads.submit(perform, jobs[name], chosen.cuts) for name in chosen.jobs]:
            done.result()
