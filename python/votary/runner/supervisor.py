"""The process that runs programs one after another and holds each to its limits.

It reads requests on standard input and answers on standard output. When its caller dies or hangs
up, it kills the program, removes the scratch folder and exits. It has a guard as its parent, which
does so if the supervisor itself is killed.
"""

from __future__ import annotations

import os
import select
import shutil
import signal
import sys
import time
from contextlib import suppress
from importlib import import_module

from votary.runner.process_tree import FATAL_SIGNALS, ProcessTree, adopt_orphans, kill_adopted
from votary.runner.protocol import Channel, Ending, Groups, Request, Stop, StopRequest

_FINEST_SAMPLE, _USUAL_SAMPLE, _SLOWEST_SAMPLE = 0.002, 0.01, 0.1
# How long processes that outlive an answered command may take to pass on the rest of its output.
_LINGER = 0.05
# In elapsed seconds, for a grace by the CPU clock, and for output after the kill.
_LONGEST_WAIT = 2.0
_CHUNK = 1 << 16
# With this many bytes of events unread, the program has to wait. Its limits do not.
_MOST_UNSENT = 4 << 20


class _Watch:
    """Follows one request from its start until its last process is gone."""

    def __init__(self, request: Request, channel: Channel, wakeup: int) -> None:
        self._limits, self._reader = request.limits, request.reader
        self._channel, self._wakeup = channel, wakeup
        self._guard = os.getppid()
        self._asleep, self._grace, self._asked_to_stop = 0.0, request.limits.grace, False
        work = request.program() if callable(request.program) else request.program
        self._start = self._sampled_at = time.monotonic()
        self.tree = ProcessTree(work, request)

    def measure(self) -> Ending:
        self._channel.send(Groups(self.tree.groups))
        if stopped_for := self._follow():
            self._terminate(stopped_for)
        wall = time.monotonic() - self._start
        self.tree.kill()
        self._drain()
        exit_status = self.tree.exit_status or 0
        return Ending(
            summary=self._reader.close(exit_status),
            exit_status=exit_status,
            stopped_for=stopped_for,
            cpu=self.tree.cpu,
            asleep=self._asleep,
            wall=wall,
            memory=self.tree.memory,
        )

    def _follow(self) -> Stop | None:
        """Wait for the program to end, or return why it must be stopped."""
        limits, give_up = self._limits, float("inf")
        next_sample = self._start + self._pause(0.0, limits.cutoff)
        while self.tree.reap():
            now = time.monotonic()
            if self.tree.exit_status is not None:
                # A wrapper that ends well and says nothing has left the work to its children.
                if self.tree.exit_status or self._reader.answered:
                    give_up = min(give_up, now + _LINGER)
                if not self.tree.streams or now >= give_up:
                    return None
            if self._asked_to_stop or self._reader.satisfied:
                return "request"
            if now >= next_sample:
                self._sample()
                left = limits.cutoff - self._seconds()
                if limits.memory and self.tree.memory > limits.memory:
                    return "memory"
                if left <= 0:
                    return "time"
                if now - self._start >= limits.wall:
                    return "wall"
                next_sample = now + self._pause(now - self._start, left)
            self._listen(min(next_sample, give_up) - now)
        return None

    def _pause(self, wall: float, left: float) -> float:
        """Return the time until the next sample: seldom in a long run, and right at the cutoff."""
        usual = min(max(wall / 20, _USUAL_SAMPLE), _SLOWEST_SAMPLE)
        return max(min(usual, left), _FINEST_SAMPLE)

    def _terminate(self, reason: Stop) -> None:
        self.tree.signal(signal.SIGTERM)
        asked, deadline = self._seconds(), time.monotonic() + _LONGEST_WAIT
        while self.tree.reap() and self._seconds() < asked + self._grace:
            now, memory = time.monotonic(), self.tree.memory
            if now >= self._sampled_at + _USUAL_SAMPLE:
                self._sample()
            # A solver that goes on allocating could take the machine down within the grace.
            if now >= deadline or (reason == "memory" and self.tree.memory > memory):
                return
            self._listen(_USUAL_SAMPLE)

    def _drain(self) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT
        while self.tree.streams:
            pipe = next(iter(self.tree.streams))
            waiting = time.monotonic() < deadline and select.select([pipe], [], [], 0)[0]
            self._take(pipe, os.read(pipe, _CHUNK) if waiting else b"")

    def _seconds(self) -> float:
        cpu = self.tree.cpu_now() if self._limits.clock == "cpu" else 0.0
        return self._limits.seconds(cpu, self._asleep, time.monotonic() - self._start)

    def _sample(self) -> None:
        if os.getppid() != self._guard:
            raise SystemExit
        now, cpu, groups = time.monotonic(), self.tree.cpu, self.tree.groups
        # Output that waits for us may be what the program sleeps on.
        backlog = select.select(list(self.tree.streams), [], [], 0)[0]
        self.tree.sample(self._limits.memory or sys.maxsize)
        elapsed, busy = min(now - self._sampled_at, 2 * _SLOWEST_SAMPLE), self.tree.cpu - cpu
        if busy < elapsed / 2 and not backlog and self.tree.is_asleep():
            self._asleep += elapsed - busy
        self._sampled_at = now
        if self.tree.groups != groups:
            self._channel.send(Groups(self.tree.groups))

    def _listen(self, seconds: float) -> None:
        """Wait for output, the end of a process or a word from the handle."""
        channel = self._channel
        pipes = list(self.tree.streams) if len(channel.unsent) < _MOST_UNSENT else []
        outgoing = [channel.outgoing] if channel.unsent else []
        sources = [channel.incoming, self._wakeup, *pipes]
        for source in select.select(sources, outgoing, [], max(seconds, 0))[0]:
            if source == self._wakeup:
                os.read(source, _CHUNK)
            elif source != channel.incoming:
                self._take(source, os.read(source, _CHUNK))
            elif isinstance(message := channel.receive(), StopRequest):
                self._asked_to_stop, self._grace = True, message.grace
            else:
                raise SystemExit
        channel.flush()

    def _take(self, pipe: int, chunk: bytes) -> None:
        if events := self._reader.feed(self.tree.streams[pipe], chunk, self._seconds()):
            self._channel.send(list(events))
        if not chunk:
            del self.tree.streams[pipe]
            os.close(pipe)


def _answer(request: Request, channel: Channel, wakeup: int) -> Ending | OSError:
    try:
        watch = _Watch(request, channel, wakeup)
    except OSError as error:
        return error
    try:
        return watch.measure()
    finally:
        watch.tree.kill()
        watch.tree.close()


def _serve() -> None:
    adopt_orphans()
    # Whatever a library prints must not get into the channel.
    channel = Channel(0, os.dup(1))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    wakeup, wakeup_writer = os.pipe()
    for pipe in (wakeup_writer, channel.outgoing):
        os.set_blocking(pipe, False)
    signal.set_wakeup_fd(wakeup_writer, warn_on_full_buffer=False)
    with suppress(EOFError, BrokenPipeError):
        while (message := channel.receive()) is not None:
            # A request to stop may come just after the end.
            if isinstance(message, Request):
                channel.send(_answer(message, channel, wakeup))
            while channel.unsent:
                select.select([], [channel.outgoing], [])
                channel.flush()


def _guard(supervisor: int, caller: int) -> None:
    """Wait for the supervisor to end, and kill whatever it leaves."""

    def check_on_caller(*_: object) -> None:
        # Its end of the pipe may live on in a process that it has forked.
        if os.getppid() != caller:
            raise SystemExit

    signal.signal(signal.SIGALRM, check_on_caller)
    signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
    try:
        os.waitpid(supervisor, 0)
    finally:
        for number in (signal.SIGALRM, *FATAL_SIGNALS):
            signal.signal(number, signal.SIG_IGN)
        kill_adopted()


def main() -> None:
    """Serve requests until told to end. The arguments are its folder, and modules to import."""
    caller = os.getppid()
    adopt_orphans()
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.signal(signal.SIGCHLD, lambda *_: None)
    for number in FATAL_SIGNALS:
        signal.signal(number, lambda *_: sys.exit())
    try:
        with suppress(SystemExit):
            if supervisor := os.fork():
                _guard(supervisor, caller)
            else:
                for module in sys.argv[2:]:
                    # The run that needs it will say what is wrong.
                    with suppress(Exception):
                        import_module(module)
                _serve()
    finally:
        shutil.rmtree(sys.argv[1], ignore_errors=True)
    os._exit(0)
