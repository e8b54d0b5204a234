"""``votary tune``."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from votary.cli.run import refuse_damaged, study_options, working

if TYPE_CHECKING:
    from votary.tuning.campaign import Standing


@contextmanager
def _shown(budget: float) -> Iterator[Callable[[Standing], None]]:
    """Yield a callback that shows the best gain so far: in a bar, or else in ten lines."""

    def describe(standing: Standing) -> str:
        gain = f", time or gap about {standing.gain:.1f}x smaller" if standing.gain else ""
        return f"{standing.stage}: {standing.runs:,} runs{gain}"

    if not sys.stderr.isatty():
        tenths = {0}

        def say(standing: Standing) -> None:
            if (tenth := int(10 * standing.seconds / budget)) not in tenths:
                tenths.add(tenth)
                click.echo(f"{standing.seconds:.0f} s. {describe(standing)}", err=True)

        yield say
        return

    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, refresh_per_second=2
    ) as bar:
        task = bar.add_task("Measuring instances", total=budget)
        yield lambda now: bar.update(task, completed=now.seconds, description=describe(now))


@click.command()
@click.option(
    "--solvers",
    default="cpsat",
    show_default=True,
    metavar="NAME|FILE",
    help="cpsat, choco, pychoco, ace, gecode, cadical, or a solvers.toml.",
)
@click.option(
    "--budget", required=True, type=float, metavar="SECONDS", help="For the whole command."
)
@click.option(
    "--cores",
    type=click.IntRange(min=1),
    metavar="K",
    help="As many as your solver has in real use.  [default: all; on a cluster, 1]",
)
@study_options
def command(instances: Sequence[Path], solvers: str, budget: float, **options: Any) -> None:
    """Find the settings that suit the instances.

    Give the cutoff that your solver has in real use. The settings are tested against the solver's
    default on instances that the search never saw, and printed ready to paste. It leaves
    selector.votary and report.html in the study. The same command resumes, or searches further.

    \b
    Example:
      votary tune instances/ --cutoff 10 --budget 600 --out study
    """
    import psutil

    # The budget is for the whole command, Python's start included.
    started = time.monotonic() - min(time.time() - psutil.Process().create_time(), 1.0)
    from votary.tuning import tune

    with working(options) as settings, _shown(budget) as progress:
        left = budget - min(time.monotonic() - started, max(budget, 0) / 2)
        study = tune(instances, solvers, budget=left, progress=progress, **settings)
    out = options["out"]
    click.echo((out / "verdict.txt").read_text("utf-8"))
    click.echo(f"Selector: {out / 'selector.votary'}\nReport:   {out / 'report.html'}")
    refuse_damaged(study.summary())
