"""``votary features``."""

from __future__ import annotations

import csv
import math
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click

from votary.attributes import GROUPS, features
from votary.attributes.groups import READ, chosen_names
from votary.cli import describe
from votary.cli.progress import progress_bar
from votary.instances import find_instances
from votary.scenario.spreadsheet import as_text


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=Path)
@click.option(
    "--group",
    "groups",
    multiple=True,
    type=click.Choice([group for group in GROUPS if group != READ], case_sensitive=False),
    help="Measure only this group of attributes. May be repeated.",
)
@click.option(
    "--name", "names", multiple=True, help="Measure only this attribute. May be repeated."
)
@click.option("--seed", default=0, show_default=True, help="Fixes the sampled attributes.")
@click.option("--jobs", type=click.IntRange(min=1), help="Threads to use.  [default: one per core]")
def command(
    paths: tuple[Path, ...],
    groups: tuple[str, ...],
    names: tuple[str, ...],
    seed: int,
    jobs: int | None,
) -> None:
    """Measure instance files, or folders of them, and print a CSV table.

    A cell is empty where an attribute was over its budget. A file that cannot be read is reported
    and left out, and the exit status is then 1.

    \b
    Example:
      votary features instances/ > features.csv
      votary features --group size --group graph queens-8.xml.lzma
    """
    columns = chosen_names(names or None, groups or None)
    instances = find_instances(paths)
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["instance", *columns])
    failures = 0
    with ExitStack() as stack:
        advance = stack.enter_context(progress_bar("Measuring"))
        threads = ThreadPoolExecutor(jobs or os.cpu_count())
        stack.callback(threads.shutdown, cancel_futures=True)
        pending = {
            name: threads.submit(features, path, names=columns, seed=seed, n_jobs=jobs)
            for name, path in instances.items()
        }
        for done, name in enumerate(instances, 1):
            try:
                values = pending.pop(name).result().values()
            except (ValueError, OSError) as error:
                failures += 1
                click.echo(f"Error: {describe(error)}", err=True)
            else:
                table.writerow([as_text(name), *map(_cell, values)])
            advance(done, len(instances))
    if failures:
        sys.exit(1)


def _cell(value: float) -> str:
    return "" if math.isnan(value) else repr(value).removesuffix(".0")
