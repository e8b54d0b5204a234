"""``votary solve``."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from votary.model_file import MAGIC

if TYPE_CHECKING:
    from votary.solving import Result

_say = partial(click.echo, nl=False)
_note = partial(click.echo, err=True)
_CPSAT_MODULES = ("votary.solvers.cpsat_process", "ortools.sat.python.cp_model_helper")


@dataclass(frozen=True)
class _MiniZincFlags:
    """What MiniZinc asks of a solver."""

    for_minizinc: bool
    every: bool
    improving: bool
    most: int | None
    statistics: bool


@click.command()
@click.argument(
    "paths",
    metavar="[MODEL] INSTANCE [DATA]...",
    nargs=-1,
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
)
@click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    help="For everything.  [default: the selector's cutoff; with no selector, none]",
)
@click.option("--cores", "-p", type=int, metavar="K", help="The cores to use.  [default: all]")
@click.option("--gap", type=float, help="Stop this near the bound, such as 0.01 for 1%.")
@click.option("--seed", "-r", type=int, default=0, help="For the solvers' random choices.")
@click.option("--log", "-v", is_flag=True, help="Print the solvers' logs on standard error.")
@click.option(
    "--solvers",
    metavar="FILE",
    help="The study's solvers.toml; needed where an algorithm is a command and not a preset.",
)
@click.option(
    "--schedule/--one-pick",
    default=True,
    help="Run the presolver and a schedule (the default), or give one algorithm all the time.",
)
@click.option("--for-minizinc", is_flag=True, hidden=True)
@click.option("--endless", is_flag=True, hidden=True)
@click.option("-t", "milliseconds", type=int, hidden=True)
@click.option("-a", "every", is_flag=True, hidden=True)
@click.option("-i", "improving", is_flag=True, hidden=True)
@click.option("-n", "most", type=int, hidden=True)
@click.option("-s", "statistics", is_flag=True, hidden=True)
@click.option("-f", is_flag=True, hidden=True, expose_value=False)
def command(
    for_minizinc: bool,
    every: bool,
    improving: bool,
    most: int | None,
    statistics: bool,
    **options: Any,
) -> None:
    """Solve an instance, by the selector in MODEL or with the solvers that are installed.

    The answer goes to standard output, and each better objective to standard error. DATA are the
    data files of a MiniZinc model. Ctrl-C gives the best solution so far. The exit status is 0
    with an answer or a solution, and 3 with neither.

    \b
    Example:
      votary solve model.mzn data.dzn
      votary solve study/selector.votary new.xml --time-limit 60
    """
    from votary.runner.supervision import start_supervisors

    # They get ready while this process imports the rest, and reads the instance.
    endings = {path.suffix.lower() for path in options["paths"]}
    start_supervisors(1, "cpsat", () if ".votary" in endings else _CPSAT_MODULES)
    if endings & {".mzn", ".dzn"}:
        start_supervisors(1)
    from votary.solving.minizinc_output import ERROR

    try:
        with _termination_interrupts():
            result = _solve(
                _MiniZincFlags(for_minizinc, every, improving, most, statistics), **options
            )
    except (ValueError, OSError):
        if for_minizinc:
            # MiniZinc does not pass our exit status on, so its callers would see no failure.
            _say(ERROR)
        raise
    if not for_minizinc:
        _sum_up(result)


def _solve(
    flags: _MiniZincFlags,
    paths: tuple[Path, ...],
    time_limit: float | None,
    milliseconds: int | None,
    endless: bool,
    solvers: str | None,
    schedule: bool,
    cores: int | None,
    gap: float | None,
    seed: int,
    log: bool,
) -> Result:
    from votary.selection.storage import load_selector
    from votary.solving import minizinc_output as printed
    from votary.solving import ready, solving
    from votary.solving.enumerating import enumerate_solutions
    from votary.solving.file_source import FileSource

    time_limit = milliseconds / 1000 if milliseconds else time_limit
    if _is_model_file(paths[0]):
        selector, paths = load_selector(paths[0]), paths[1:]
        if not paths:
            raise click.UsageError("give the instance to solve after the model file")
        time_limit = time_limit if endless else solving.limit_of(selector, time_limit)
        course = solving.course_of(selector, solvers, schedule)
    elif solvers or not schedule:
        raise click.UsageError("--solvers and --one-pick go with a selector's model file")
    else:
        course = ready.follow_ready
    terms = solving.terms_of(time_limit, cores, gap, seed, log=log and _note)
    source = FileSource(paths[0], paths[1:], terms.deadline)
    file = source.file

    def print_solution(result: Result) -> None:
        _say(printed.as_solution(result.text, file.format == "flatzinc"))

    def show(result: Result) -> None:
        if result.objective is not None and not flags.for_minizinc:
            _note(f"{result.seconds:.2f} s: {_objective(result)}, from {result.algorithm}")
        if file.is_flatzinc:
            print_solution(result)

    wants_more = flags.every or flags.most not in (None, 1)
    if wants_more and file.is_flatzinc and not source.optimises():
        result = enumerate_solutions(source, terms, print_solution, flags.most)
        _say(printed.COMPLETE if result and result.solved else printed.verdict(result))
        _say(printed.statistics(result) if flags.statistics else "")
        return result
    shows_each = flags.every or flags.improving or not flags.for_minizinc
    terms = replace(terms, on_solution=show if shows_each else None)
    result = solving.execute(source, terms, course, interruptible=True)
    if result and not shows_each:
        print_solution(result)
    _say(printed.verdict(result) if file.is_flatzinc else result.output)
    if flags.statistics:
        _say(printed.statistics(result))
    return result


def _is_model_file(path: Path) -> bool:
    if path.suffix == ".votary" or not path.is_file():
        return path.suffix == ".votary"
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


@contextmanager
def _termination_interrupts() -> Iterator[None]:
    """Take SIGTERM, by which MiniZinc and job schedulers end a solver, as Ctrl-C."""

    def interrupt(number: int, frame: Any) -> None:
        handler = signal.getsignal(signal.SIGINT)
        (handler if callable(handler) else signal.default_int_handler)(number, frame)

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _sum_up(result: Result) -> None:
    if result.algorithm is None:
        tried = ", ".join(dict.fromkeys(run.algorithm for run in result.runs))
        _note(f"No answer in {result.seconds:.2f} s{tried and ' from '}{tried}.")
        raise click.exceptions.Exit(3)
    objective = "" if result.objective is None else f", {_objective(result)}"
    _note(f"{result.algorithm}: {result.status}{objective}, after {result.seconds:.2f} s.")


def _objective(result: Result) -> str:
    is_open = result.bound is not None and result.status == "feasible"
    return f"objective {result.objective:.15g}" + (
        f", bound {result.bound:.15g}" if is_open else ""
    )
