"""``votary train``."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from votary.cli.progress import progress_bar
from votary.cli.scenario_options import scenario_options
from votary.selection.selector import PANELS, Selector

if TYPE_CHECKING:
    from votary.scenario import Scenario
    from votary.selection.costs import TieBreak


@click.command()
@scenario_options
@click.option("--out", required=True, metavar="MODEL", help="The model file to write.")
@click.option("--panel", type=click.Choice(PANELS), default="default", help="Who votes.")
@click.option(
    "--exclude",
    multiple=True,
    metavar="NAME",
    help="An attribute or group to leave out; may be repeated.",
)
@click.option(
    "--tie-break",
    type=click.Choice(["name", "nodes"]),
    default="name",
    help="For the paper's panels: which of equally fast algorithms counts as the best.",
)
@click.option("--seed", type=int, default=0, help="Decides every random draw.")
@click.option("--jobs", type=click.IntRange(min=1), help="Threads; by default one per core.")
@click.option(
    "--estimate/--no-estimate",
    default=True,
    help="Cross-validate, to say what the selector gains on unseen instances (the default).",
)
def command(
    scenario: Scenario,
    out: str,
    panel: str,
    exclude: tuple[str, ...],
    tie_break: TieBreak,
    seed: int,
    jobs: int | None,
    estimate: bool,
) -> None:
    """Train a selector on a study, an ASlib folder or a CSV of runs.

    \b
    Example:
      votary train study --out selector.votary
      votary train runs.csv --features features.csv --cutoff 60 --out selector.votary
    """
    selector = Selector(panel, random_state=seed, n_jobs=jobs, exclude=exclude, tie_break=tie_break)
    # Saved before the slower estimate too, so that a wrong path or a Ctrl-C wastes nothing.
    selector.fit(scenario).save(out)
    if estimate:
        from votary.evaluation import evaluate

        with progress_bar("Estimating the gain") as progress:
            report = evaluate(scenario, selector=selector, progress=progress)
        selector.estimate = report.summary()
        selector.save(out)
        click.echo(f"{report}\n")
    needs = len(selector.feature_names)
    click.echo(
        f"Saved {out}: it chooses among {len(selector.algorithms)} algorithms from "
        f"{needs} of {len(scenario.feature_names)} attributes."
        if needs
        else f"Saved {out}: measuring does not pay, so it always picks {selector.single_best}."
    )
