"""``votary select``."""

from __future__ import annotations

import csv
import os
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from votary.cli import describe
from votary.cli.progress import progress_bar
from votary.instances import find_instances, read_instance
from votary.model_file import load_selector
from votary.scenario.spreadsheet import as_text
from votary.selection import Selector


@click.command()
@click.argument("model")
@click.argument("paths", metavar="INSTANCE...", nargs=-1, required=True, type=Path)
@click.option("--explain", is_flag=True, help="Also print each vote, on standard error.")
def command(model: str, paths: tuple[Path, ...], explain: bool) -> None:
    """Print the algorithm for each instance file, or each in a folder, as CSV.

    A file that cannot be read is reported and left out, and the exit status is then 1.

    \b
    Example:
      votary select selector.votary new.xml more-instances/
    """
    selector = load_selector(model)
    selector.check_can_measure()
    instances = find_instances(paths)
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["instance", "algorithm"])
    exit_status = 0
    threads = ThreadPoolExecutor(os.cpu_count())
    click.get_current_context().call_on_close(lambda: threads.shutdown(cancel_futures=True))
    measured = [threads.submit(_measure, selector, path) for path in instances.values()]
    with progress_bar("Selecting") as advance:
        for done, (name, future) in enumerate(zip(instances, measured, strict=True), 1):
            try:
                attributes = future.result()
            except (ValueError, OSError) as error:
                click.echo(f"Error: {describe(error)}", err=True)
                exit_status = 1
                continue
            table.writerow([as_text(name), as_text(selector.select(attributes))])
            if explain:
                click.echo(f"{name}\n{selector.explain(attributes)}\n", err=True)
            advance(done, len(instances))
    sys.exit(exit_status)


def _measure(selector: Selector, path: Path) -> Mapping[str, float]:
    # Read even for a selector that needs no attributes, so that a bad file is reported.
    return selector.measure(read_instance(path))
