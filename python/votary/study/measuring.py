"""Measuring instance files in a process of their own, held to limits as a run is."""

from __future__ import annotations

import json
import logging
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, Literal

from votary.attributes import GROUPS, VERSION, measure
from votary.instances import read_instance
from votary.runner.limits import Limits
from votary.runner.process import Process
from votary.runner.protocol import Ending
from votary.solvers.instance_file import InstanceFile, reading_limits

_SMALL_FILE, _BATCH = 64 << 10, 16
# These only count, so they come first, and are kept if the others pass the limits.
_QUICK_GROUPS = ("size", "kinds", "terms", "alldifferent")


@dataclass(frozen=True, kw_only=True)
class Measured:
    """An instance's attributes and each group's seconds, or the reason why there are none.

    ``was_read`` tells whether it got as far as ``sense``, and ``stopped_for`` what ended it.
    """

    version: int = VERSION
    values: Mapping[str, float] = field(default_factory=dict)
    costs: Mapping[str, float] = field(default_factory=dict)
    was_read: bool = False
    sense: str | None = None
    error: str = ""
    stopped_for: Literal["time", "memory"] | None = None
    notices: Sequence[str] = ()

    def marked(self, file: InstanceFile) -> InstanceFile:
        """Return the file as runs are to get it, so that none reads it if it is too large."""
        return file if self.was_read else replace(file, too_large_for=self.stopped_for)


def batches(files: Mapping[str, InstanceFile]) -> Iterator[dict[str, InstanceFile]]:
    """Group small files, for each of which a process would cost more than the measuring."""
    batch: dict[str, InstanceFile] = {}
    for name, file in files.items():
        if file.size > _SMALL_FILE or file.format == "minizinc":
            yield {name: file}
            continue
        batch[name] = file
        if len(batch) == _BATCH:
            yield batch
            batch = {}
    if batch:
        yield batch


def measure_files(
    files: Mapping[str, InstanceFile], limits: Limits, abandoned: Callable[[], bool]
) -> dict[str, Measured]:
    """Measure every attribute of each file on one core."""
    limits, found = reading_limits(limits), dict[str, Measured]()
    while left := {name: file for name, file in files.items() if name not in found}:
        with Process("measuring") as process:
            process.start(partial(partial, _measure_here, left), limits)
            ending = process.wait(abandoned)
        said: dict[str, dict[str, Any]] = {name: {} for name in left}
        # What follows the last line feed was cut off.
        for name, fields in map(json.loads, ending.summary.stdout.split("\n")[:-1]):
            if "fault" in fields:
                raise OSError(fields["fault"])
            said[name] |= fields
            if "error" in fields or fields.get("costs", {}).keys() == GROUPS.keys():
                found[name] = Measured(**said[name])
        # Only the first has had the limits to itself.
        if (first := next(iter(left))) not in found:
            found[first] = _stopped(Measured(**said[first]), left[first], ending, limits)
    return found


def _stopped(so_far: Measured, file: InstanceFile, ending: Ending, limits: Limits) -> Measured:
    """Return what is known of an instance whose process did not finish it."""
    reason = f"{file.files[-1]}: {_reason(ending, limits)}"
    # A process that dies by itself has nearly always been refused memory.
    timed_out = ending.stopped_for in ("time", "wall")
    so_far = replace(so_far, stopped_for="time" if timed_out else "memory")
    if not so_far.values:
        return replace(so_far, error=reason)
    # No selector must take the missing groups for free.
    costs = {**dict.fromkeys(GROUPS, limits.cutoff), **so_far.costs}
    notice = f"{reason}, so it has only the groups {', '.join(_QUICK_GROUPS)}"
    return replace(so_far, costs=costs, notices=[*so_far.notices, notice])


def _reason(ending: Ending, limits: Limits) -> str:
    if ending.stopped_for == "memory":
        return "measuring it takes more memory than a run may have"
    if ending.stopped_for:
        return f"measuring it takes more than {limits.cutoff:g} s"
    last_words = "".join(ending.summary.stderr.splitlines()[-1:])
    return f"measuring it ended with status {ending.exit_status} {last_words}".strip()


def _measure_here(files: Mapping[str, InstanceFile]) -> None:
    """Print each file's name with the fields of `Measured`, as they become known."""
    # The working folder is removed even after a kill.
    tempfile.tempdir = str(Path.cwd())
    notices = BufferingHandler(capacity=1000)
    logging.getLogger("votary").addHandler(notices)
    for name, file in files.items():
        for fields in _findings(file):
            fields["notices"] = [record.getMessage() for record in notices.buffer]
            print(json.dumps([name, fields]), flush=True)
        notices.flush()


def _start_supervisor() -> None:
    """Have the one that will watch MiniZinc ready, since its start is no cost of an instance."""
    with Process() as process:
        process.start(["/bin/sh", "-c", ":"], Limits(60, pinned=False))
        process.wait()


def _findings(file: InstanceFile) -> Iterator[dict[str, Any]]:
    if file.format == "minizinc":
        _start_supervisor()
    start, busy_before = time.perf_counter(), time.thread_time()
    try:
        instance = read_instance(file.files[0], data=file.files[1:])
        reading = time.perf_counter() - start
        yield {"was_read": True, "sense": None if instance.goal == "satisfy" else instance.goal}
        values, costs = dict[str, float](), {"read": reading}
        for groups in _QUICK_GROUPS, [x for x in GROUPS if x not in (*costs, *_QUICK_GROUPS)]:
            part = measure(instance, groups=groups, n_jobs=1)
            values, costs = values | part.values, part.costs | costs
            # Waiting for a core is no cost of the instance. MiniZinc works outside this thread.
            busy = min((time.thread_time() - busy_before) / sum(costs.values()), 1)
            share = 1 if file.format == "minizinc" else busy
            yield {"values": values, "costs": {name: x * share for name, x in costs.items()}}
    except (ValueError, OSError) as error:
        yield {"error" if isinstance(error, ValueError) else "fault": str(error), "values": {}}
