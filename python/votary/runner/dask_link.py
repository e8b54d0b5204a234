"""An executor on a Dask scheduler, whose calls outlive a broken connection to it."""

from __future__ import annotations

import asyncio
import logging
import socket
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import suppress
from functools import partial
from threading import Event, Lock, Thread
from typing import Any

_SECONDS_BETWEEN_LOOKS = 1
_SECONDS_TO_ANSWER = 3
_LONGEST_OUTAGE = 600

_log = logging.getLogger("votary")


class DaskExecutor(Executor):
    """Runs calls on the workers of a scheduler, given by its address or as a cluster.

    Dask drops a client's calls when its connection breaks. This connects to the address again, and
    sends once more every call that has no result yet.
    """

    def __init__(self, scheduler: Any) -> None:
        self._scheduler = scheduler
        self._calls: dict[Future[Any], Callable[[], Any]] = {}
        self._lock, self._ended, self._has_had_workers = Lock(), Event(), Event()
        self._threads = 1
        self._connect()
        Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Have a worker make the call. Cancelling the future withdraws it, even once it runs."""
        future: Future[Any] = Future()
        with self._lock:
            if self._ended.is_set():
                raise _lost()
            call = self._calls[future] = partial(function, *args, **kwargs)
            future.add_done_callback(self._calls.pop)
            self._send(future, call)
        return future

    def threads(self) -> int:
        """Count the workers' threads as last seen, once there have been any."""
        self._has_had_workers.wait()
        return self._threads

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Leave the scheduler. Calls that have no result yet fail."""
        with self._lock:
            self._ended.set()
        self._has_had_workers.set()
        for future in self._calls.copy():
            with suppress(InvalidStateError):
                future.set_exception(_lost())
        self._disconnect()

    def _connect(self) -> None:
        from distributed import Client

        client = Client(self._scheduler, set_as_default=False)
        with self._lock:
            self.client, self._stream, self._broken = client, client.scheduler_comm, Event()
            for future, call in self._calls.copy().items():
                self._send(future, call)

    def _disconnect(self) -> None:
        from distributed.utils import silence_logging_cmgr

        # A client that cannot reach its scheduler is slow to close, and logs a traceback.
        with silence_logging_cmgr(logging.CRITICAL), suppress(OSError, asyncio.TimeoutError):
            self.client.close(_SECONDS_TO_ANSWER)

    def _is_connected(self) -> bool:
        # Dask reconnects by itself, but the scheduler may then take the new stream for the old.
        is_same = self.client.status == "running" and self.client.scheduler_comm is self._stream
        return is_same and not self._broken.is_set()

    def _send(self, future: Future[Any], call: Callable[[], Any]) -> None:
        if not self._is_connected():
            return
        remote, broken = self.client.submit(call, pure=False), self._broken

        async def fetch() -> None:
            try:
                deliver = partial(future.set_result, await remote)
            except (Exception, asyncio.CancelledError) as error:
                dropped = isinstance(error, OSError | CancelledError | asyncio.CancelledError)
                if dropped and remote.status != "error":
                    if not future.done():
                        broken.set()
                    return
                deliver = partial(future.set_exception, error)
            finally:
                remote.release()
            with suppress(InvalidStateError):
                deliver()

        fetching = asyncio.run_coroutine_threadsafe(fetch(), self.client.loop.asyncio_loop)
        future.add_done_callback(lambda ended: ended.cancelled() and fetching.cancel())

    def _watch(self) -> None:
        """Keep count of the workers, and mend the connection."""
        has_told = not isinstance(self._scheduler, str)
        try:
            while not self._ended.is_set() and (self._is_connected() or self._reconnect()):
                threads = self._count_threads()
                if threads:
                    self._threads, has_told = threads, not isinstance(self._scheduler, str)
                    self._has_had_workers.set()
                elif threads == 0 and not has_told:
                    _log.warning("the scheduler at %s has no workers; waiting", self._scheduler)
                    has_told = True
                self._ended.wait(_SECONDS_BETWEEN_LOOKS)
        finally:
            if not self._ended.is_set():
                self.shutdown()

    def _count_threads(self) -> int | None:
        try:
            return int(sum(self.client.nthreads().values()))
        except Exception:  # Dask has several for a client that is cut off or closed meanwhile.
            self._broken.set()
            return None

    def _reconnect(self) -> bool:
        """Wait for the network to come back, but not for a scheduler that has ended."""
        from distributed.comm import get_address_host_port

        if not isinstance(self._scheduler, str):
            return False
        with self._lock:
            self._broken.set()
        self._disconnect()
        _log.warning("the connection to %s broke; trying again", self._scheduler)
        end = time.monotonic() + _LONGEST_OUTAGE
        while time.monotonic() < end and not self._ended.wait(_SECONDS_BETWEEN_LOOKS):
            try:
                place = get_address_host_port(self._scheduler)
                socket.create_connection(place, _SECONDS_TO_ANSWER).close()
                self._connect()
            except ConnectionRefusedError:
                return False
            except OSError:
                continue
            if self._ended.is_set():
                self._disconnect()
            return True
        return False


def _lost() -> ConnectionError:
    return ConnectionError("the connection to the Dask scheduler is lost")
