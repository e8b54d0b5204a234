"""``votary build``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from votary.cli.run import refuse_damaged, run_options, run_study
from votary.cli.train import save_with_estimate
from votary.selection import Selector

if TYPE_CHECKING:
    from votary.evaluation import Report
    from votary.scenario import Scenario


def train_and_report(scenario: Scenario, folder: Path) -> Report:
    """Leave ``selector.votary`` and ``report.html`` in ``folder``."""
    report = save_with_estimate(Selector().fit(scenario), scenario, folder / "selector.votary")
    report.to_html(folder / "report.html")
    return report


@click.command()
@run_options
def command(**options: Any) -> None:
    """Measure, run, train and evaluate, all in one.

    It leaves selector.votary and report.html in the study. The same command resumes after a stop,
    and makes only the runs that are new after you add instances or solvers or raise the cutoff.

    \b
    Example:
      votary build instances/ --solvers cpsat --cutoff 60 --out study
    """
    study, summary = run_study(**options)
    scenario, folder = study.scenario(), options["out"]
    if len(scenario.instances) == 1:
        selector = Selector().fit(scenario)
        selector.save(folder / "selector.votary")
        (folder / "report.html").unlink(missing_ok=True)
        click.echo(
            f"\nOne instance leaves none to test on, so there is no report, and the selector "
            f"always picks {selector.single_best}.\n\nSelector: {folder / 'selector.votary'}"
        )
    else:
        click.echo(f"\n{train_and_report(scenario, folder)}")
        click.echo(f"\nSelector: {folder / 'selector.votary'}\nReport:   {folder / 'report.html'}")
    refuse_damaged(summary)
