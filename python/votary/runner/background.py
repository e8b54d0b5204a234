"""Waiting for work that cannot be interrupted, for only as long as its result is wanted."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from threading import Thread
from typing import TypeVar

Value = TypeVar("Value")

_GLANCE = 0.01


def in_background(work: Callable[[], Value], abandoned: Callable[[], bool]) -> tuple[Value, float]:
    """Return the result of ``work``, which should release the GIL, and its CPU seconds.

    Raises CancelledError once ``abandoned()``. The work then ends unheard, or with the process.
    """
    future: Future[tuple[Value, float]] = Future()

    def run() -> None:
        try:
            future.set_result((work(), time.thread_time()))
        except BaseException as error:
            future.set_exception(error)

    if abandoned():
        raise CancelledError
    Thread(target=run, name="votary-background", daemon=True).start()
    while not wait([future], _GLANCE).done:
        if abandoned():
            raise CancelledError
    return future.result()
