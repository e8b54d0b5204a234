"""Feeding tasks to an executor a few at a time, and losing no result when that stops."""

from __future__ import annotations

import math
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from votary.runner.hosts import Host, this_host

Key = TypeVar("Key")
Result = TypeVar("Result")
# A task takes a function that tells whether its result is no longer wanted.
Task = Callable[[Callable[[], bool]], Result]

# One task that kills its worker must not hold up the rest, but a full disk fails them all.
_FAILURES_TO_STOP = 10
_abandoned: set[bytes] = set()


class Dispatcher:
    """Keeps up to ``window`` tasks in an executor, so that millions need no more memory.

    Tasks that have not ended by the ``deadline``, a time of `time.monotonic`, are given up.
    """

    def __init__(self, executor: Executor, window: int, deadline: float = math.inf) -> None:
        self.executor, self._window, self._deadline = executor, window, deadline

    def complete(
        self,
        tasks: Iterable[tuple[Key, Task[Result]]],
        keep: Callable[[Sequence[tuple[Key, Result, Host]]], None],
    ) -> None:
        """Do the tasks, and pass the results to ``keep`` as they come, possibly twice."""
        waiting, token = iter(tasks), os.urandom(8)
        running: dict[Future[tuple[Result, Host]], Key] = {}
        ended: SimpleQueue[Future[tuple[Result, Host]]] = SimpleQueue()
        failures: list[BaseException] = []

        def keep_results(futures: Sequence[Future[tuple[Result, Host]]]) -> None:
            keep([(running[each], *each.result()) for each in futures if not _failure(each)])

        try:
            while len(failures) < _FAILURES_TO_STOP:
                for key, task in islice(waiting, self._window - len(running)):
                    future = self._submit(task, token)
                    running[future] = key
                    future.add_done_callback(ended.put)
                if not running:
                    break
                left = max(self._deadline - time.monotonic(), 0)
                try:
                    batch = [ended.get(timeout=left if left < math.inf else None)]
                except Empty:
                    break
                batch += [ended.get() for _ in range(ended.qsize())]
                keep_results(batch)
                failures += filter(None, map(_failure, batch))
                for future in batch:
                    del running[future]
        finally:
            if running:
                _abandoned.add(token)
                finished = [future for future in running if future.done()]
                for future in running:
                    future.cancel()
                keep_results(finished)
        if failures:
            reason = " ".join(str(failures[0]).split()).rstrip(".") or repr(failures[0])
            raise OSError(
                f"some work could not be done: {reason}; "
                "the rest is kept, and the same command resumes"
            ) from failures[0]

    def _submit(self, task: Task[Result], token: bytes) -> Future[tuple[Result, Host]]:
        try:
            return self.executor.submit(_perform, task, token)
        except Exception as error:  # Each kind of executor has its own for being closed or broken.
            refused: Future[tuple[Result, Host]] = Future()
            refused.set_exception(error)
            return refused


def _failure(future: Future[Any]) -> BaseException | None:
    return CancelledError() if future.cancelled() else future.exception()


def _perform(task: Task[Result], token: bytes) -> tuple[Result, Host]:
    return task(lambda: token in _abandoned or _cancelled_by_dask()), this_host()


def _cancelled_by_dask() -> bool:
    """Dask cannot stop a thread, but it marks the task when its client cancels it or dies."""
    if (distributed := sys.modules.get("distributed")) is not None:
        with suppress(ValueError, KeyError, AttributeError):
            worker = distributed.get_worker()
            state: str = worker.state.tasks[worker.get_current_task()].state
            return state == "cancelled"
    return False
