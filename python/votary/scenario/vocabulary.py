"""The words that people use in tables of runs: for columns, outcomes and missing values."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence

# Each list is in order of preference, and is compared with the `key` of a cell.
INSTANCE = ("instance", "instanceid", "instancename")
INSTANCE_FALLBACKS = ("file", "filename", "path", "name", "problem", "benchmark", "model", "id")
ALGORITHM = ("algorithm", "algo", "configuration", "config", "solver", "algorithmname")
STATUS = ("status", "runstatus", "solved", "result", "outcome")
FAMILY = ("family", "problemclass", "problem")
FOLD = ("fold",)
CUTOFF = ("cutoff", "timelimit")
NODES = ("nodes",)
REPEAT = ("repetition", "repeat", "rep", "run", "runid", "trial", "iteration", "seed", "randomseed")
MEASURING_TIME = ("measuringtime",)
RUNTIME = tuple(
    name + unit
    for name in ("runtime", "cputime", "time", "solvetime", "walltime", "seconds", "par10")
    for unit in ("", "s", "sec", "secs", "seconds")
)
QUALITY = ("quality", "objective", "score", "performance", "value")

OPTIMAL = {"optimal", "optimum", "optimumfound", "opt", "optimalsolution"}
SATISFIED = {"sat", "satisfiable", "satisfied", "feasible"}
SOLVED = {
    *("ok", "solved", "success", "complete", "completed", "done", "finished", "true", "yes"),
    *("unsat", "unsatisfiable", "infeasible", *OPTIMAL, *SATISFIED),
}
TIMED_OUT = {"timeout", "timedout", "to", "tle", "timelimit", "cutoff"}
UNSOLVED = {
    *("memout", "memoryout", "outofmemory", "oom", "mo", "crash", "crashed", "error", "fail"),
    *("failed", "failure", "killed", "abort", "aborted", "wrong", "unsolved", "unknown", "dnf"),
    *("notapplicable", "other", "false", "no", *TIMED_OUT),
}
NO_VALUE = {"", "na", "nan", "null", "none"}
SUMMARY = {
    *("total", "totals", "grandtotal", "sum", "mean", "average", "avg", "median", "min", "max"),
    *("best", "besttime", "vbs", "virtualbest", "virtualbestsolver", "oracle"),
}
TOTALS = {
    *("totaltime", "meantime", "averagetime", "avgtime", "geomean", "geometricmean", "stdev"),
    *("solved", "totalsolved", "unsolved", "timeouts", "wins", "par2", "par10", *SUMMARY),
}
# Columns of numbers that people keep beside the times in a wide table.
NOT_ALGORITHMS = {
    *("no", "nr", "number", "index", "id", "row", "vars", "variables", "constraints", "clauses"),
    *("speedup", "difference", "timeout"),
}


def key(cell: object) -> str:
    """Return the letters and digits of a cell, in lower case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", str(cell)).casefold()))


def find(header: Iterable[str], words: Sequence[str]) -> str | None:
    """Return the column that is named by the earliest of ``words``."""
    by_key = {key(name): name for name in reversed(list(header))}
    return next((by_key[word] for word in words if word in by_key), None)
