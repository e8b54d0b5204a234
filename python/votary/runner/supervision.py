"""Starting supervisor processes, and keeping them for later runs, as starting one is slow."""

from __future__ import annotations

import atexit
import os
import selectors
import shutil
import signal
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from votary.runner.launch import python_command
from votary.runner.protocol import Channel


class Supervisor:
    """One supervisor process, with a scratch folder that it removes when it ends.

    ``busy`` is true from a request until its last reply.
    """

    def __init__(self, preload: Sequence[str] = ()) -> None:
        if sys.platform == "win32":
            raise OSError("running solvers needs Linux or macOS; on Windows, use WSL")
        self.scratch = Path(tempfile.mkdtemp(prefix="votary-"))
        (requests, outgoing), (incoming, replies) = os.pipe(), os.pipe()
        self.channel, self.busy = Channel(incoming, outgoing), False
        command = python_command("votary.runner.supervisor", str(self.scratch), *preload)
        pipes = [(os.POSIX_SPAWN_DUP2, requests, 0), (os.POSIX_SPAWN_DUP2, replies, 1)]
        try:
            # In its own process group it outlives a signal to ours, and can clean up. A session
            # would do too, but Linux schedules sessions apart, and `nice` would lose its effect.
            self._pid = os.posix_spawn(
                command[0], command, environment(), file_actions=pipes, setpgroup=0
            )
        finally:
            os.close(requests)
            os.close(replies)
        self._selector = selectors.PollSelector()
        self._selector.register(incoming, selectors.EVENT_READ)

    def has_spoken(self, timeout: float | None) -> bool:
        """Wait for a message, or for the supervisor's end, and return whether either came."""
        return bool(self._selector.select(timeout))

    def close(self) -> None:
        """End the process, and with it any program that is running."""
        # Closing the pipe is not enough, since a forked process may hold a copy of it.
        with suppress(BrokenPipeError):
            self.channel.send(None)
        os.close(self.channel.outgoing)
        # Its end of this pipe closes when it exits.
        while (answers := self.has_spoken(5)) and os.read(self.channel.incoming, 1 << 16):
            pass
        os.close(self.channel.incoming)
        # A host that ignores SIGCHLD has no child to wait for.
        with suppress(ProcessLookupError, ChildProcessError):
            if not answers:
                os.killpg(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
        shutil.rmtree(self.scratch, ignore_errors=True)


def environment() -> dict[str, str]:
    """Return ours, but for what Dask sets for its workers, which makes large allocations slow."""
    return dict(each for each in os.environ.items() if each != ("MALLOC_TRIM_THRESHOLD_", "65536"))


_idle: defaultdict[str, list[Supervisor]] = defaultdict(list)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


@contextmanager
def borrowed_supervisor(pool: str) -> Iterator[Supervisor]:
    """Yield a supervisor with an empty scratch folder. One that is left busy is ended."""
    supervisor, is_reusable = _take(pool), False
    try:
        yield supervisor
        if not supervisor.busy:
            with suppress(OSError):
                if any(supervisor.scratch.iterdir()):
                    shutil.rmtree(supervisor.scratch)
                    supervisor.scratch.mkdir(mode=0o700)
                is_reusable = True
    finally:
        if is_reusable:
            _idle[pool].append(supervisor)
        else:
            supervisor.close()


def _take(pool: str) -> Supervisor:
    with suppress(IndexError):
        # An idle one has nothing to say, so it has been killed.
        while (supervisor := _idle[pool].pop()).has_spoken(0):
            supervisor.close()
        return supervisor
    return Supervisor()


def start_supervisors(count: int, pool: str = "", preload: Sequence[str] = ()) -> None:
    """Have supervisors start and import modules, while the caller prepares the first runs."""
    _idle[pool].extend([Supervisor(preload) for _ in range(count - len(_idle[pool]))])


@atexit.register
def close_idle_supervisors() -> None:
    """End the supervisors that are kept for later runs."""
    for supervisors in list(_idle.values()):
        with suppress(IndexError):
            while True:
                supervisors.pop().close()
