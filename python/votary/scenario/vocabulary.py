"""The words that people use in tables, for columns and for outcomes, in order of preference."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable


def _list(*lines: str) -> tuple[str, ...]:
    return tuple(" ".join(lines).split())


INSTANCE = _list("instance instanceid instancename instanz instancia istanza")
NAME = _list("file filename path name problem benchmark model id")
# An instance may be named by two neighbours: its kind, and then its data.
KIND = (*NAME, *_list("domain class category kind set folder"))
DATA = (*INSTANCE, *NAME, *_list("data datafile dataset dzn param params input task case size"))
FAMILY = _list("family familie famille familia problemclass problem")
ALGORITHM = _list("algorithm algo configuration config solver algorithmname solvername")
METHOD = _list("method tool engine planner approach encoding heuristic strategy variant setting")
REPEAT = _list("repetition repeat rep run runid trial iteration seed randomseed")
CUTOFF = _list("cutoff timelimit cutofftime timeout")
OBJECTIVE = _list("objective obj objectivevalue objval bestobjective bestobj cost makespan profit")
DIRECTION = _list("direction sense objectivesense")
QUALITY = _list("quality objective score performance value")
STATUS = _list("status runstatus result outcome state verdict answer termination")
EXIT = _list("exit exitcode returncode retcode rc return signal")
NOTES = _list("note notes comment comments remark remarks")
RECORD = _list("no nr index idx row id job host hostname node date timestamp log command")
SETTING = _list("machine worker cores threads version commit opt optimal")
PEDIGREE = _list("language author vendor licence license paradigm type kind backend")

TIME = _list("time runtime cputime walltime solvetime elapsed duration seconds par10 par2")
TIME += _list("zeit laufzeit temps tiempo tempo")
CLOCK = _list("cpu wall clock wallclock real user run solve solving total whole in")
PHASE = _list("parse parsing read load build compile flatten init setup presolve first best start")
SECONDS_IN = dict.fromkeys(_list("ns nanos nanoseconds"), 1e-9) | {"centiseconds": 1e-2}
SECONDS_IN |= dict.fromkeys(_list("us \u03bcs usec micros microseconds"), 1e-6)
SECONDS_IN |= dict.fromkeys(_list("ms msec msecs millis milliseconds millisekunden"), 1e-3)
SECONDS_IN |= dict.fromkeys(_list("s sec secs second seconds sekunden secondes segundos"), 1.0)
SECONDS_IN |= dict.fromkeys(_list("m min mins minute minutes minuten minutos"), 60.0)
SECONDS_IN |= dict.fromkeys(_list("h hr hrs hour hours stunden heures horas"), 3600.0)
OF_TIME = (*TIME, *CLOCK, *SECONDS_IN)

RESULT = (*OBJECTIVE, *_list("nodes memory mem rss ram kb mb gb mib bytes gap"))
MEASURE = RESULT + _list(
    "quality score value bound lb ub optimum bks known conflicts decisions propagations restarts",
    "failures fails backtracks branches iterations solutions count ratio percent integral rank",
    "diff difference gain improvement",
)
# These may stand for a summary of the others, and also name problems and heuristics.
SUMMARY = _list("min max minimum maximum median best fastest worst oracle std stdev")
MEAN = _list("mean average avg mittelwert moyenne promedio sum subtotal ergebnis zwischensumme")
TOTAL = _list(
    "total totals grandtotal totaltime totalsolved summe gesamt somme suma totale meantime wins",
    "averagetime avgtime geomean geometricmean solved unsolved timeouts par2 par10 speedup overall",
)
DERIVED = (*_list("vbs sbs virtualbest virtualbestsolver singlebest besttime winner"), *TOTAL)
DESCRIPTIVE = re.compile(
    "n|density|tightness|year|(n|nb|no|num|number|numberof|problem|instance|file|domain|max)?"
    "(size|vars?|variables|cons|constraints|clauses|literals|edges|vertices)(count|kb|mb|bytes)?"
)

# Of a run's outcomes the highest counts. From TIMED_OUT on it is unsolved, and FAILED is no result.
SOLVED, SATISFIED, FEASIBLE, OPTIMAL, TIMED_OUT, UNSOLVED, FAILED = range(1, 8)
_SPELLINGS = (
    "ok solved success complete completed done finished correct valid verified allsolutions "
    "unsat unsatisfiable infeasible",
    "sat satisfiable satisfied",
    "feasible suboptimal",
    "optimal optimum optimumfound opt optimalsolution proved proven",
    "timeout timedout to tle timelimit timelimitexceeded cutoff",
    "memout memoryout outofmemory oom mo mle killed unsolved unknown dnf other notapplicable",
    "crash crashed error fail failed failure abort aborted wrong invalid segfault exception "
    "segmentationfault sigsegv modelinvalid",
)
_OUTCOMES = {word: at for at, text in enumerate(_SPELLINGS, 1) for word in text.split()}
BOOLEANS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
FLAGS = {**BOOLEANS, "1": 1.0, "0": 0.0, "y": 1.0, "n": 0.0}
NO_VALUE = ("", *_list("na nv nan null none"))
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])\d*|[^\W_][^\W_A-Z]*")


def key(cell: object) -> str:
    """Return the letters and digits of a cell, in lower case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", str(cell)).casefold()))


def words(heading: str) -> tuple[str, ...]:
    """Return the `key` of each word, parting "peakMemory" as well as "peak_memory"."""
    return tuple(map(key, _WORD.findall(heading)))


def mentions(heading: str, *lists: Collection[str]) -> bool:
    """Tell whether a heading, or one of its words, is in one of the ``lists``."""
    return any(word in each for word in (key(heading), *words(heading)) for each in lists)


def find(header: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """Return the headings that are ``wanted``, but for a unit, in that order."""
    keys = {name: key(without(name, SECONDS_IN)) for name in header}
    return [name for word in wanted for name in keys if keys[name] == word]


def without(heading: str, unwanted: Collection[str]) -> str:
    """Return a heading without the ``unwanted`` words at either end."""
    kept = [word for word in _WORD.finditer(heading) if key(word[0]) not in unwanted]
    inner = heading[kept[0].start() : kept[-1].end()] if kept else ""
    return inner + ")" * (inner.count("(") - inner.count(")"))


def unit(heading: str) -> str | None:
    """Return the unit of time that ends a heading, or a plain one anywhere in it."""
    plain = (word for word in words(heading) if word in ("ms", "milliseconds", "minutes", "hours"))
    return next((word for word in (*words(heading)[1:][-1:], *plain) if word in SECONDS_IN), None)


def outcome(cell: str) -> int:
    """Return the outcome that a word names, or 0. It may have a remark, as in "TO (600)"."""
    return _OUTCOMES.get(key(re.split("[(:]", cell)[0]).removeprefix("is"), 0)


def is_status(heading: str) -> bool:
    """Tell whether a heading speaks of how runs ended."""
    return mentions(heading, STATUS, EXIT) or outcome(heading) not in (0, SATISFIED)
