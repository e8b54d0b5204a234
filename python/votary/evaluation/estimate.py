"""The estimate from start to end: split, train, replay, compare."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from votary.evaluation import advice, breakdowns
from votary.evaluation.figures import Figures, Yardstick
from votary.evaluation.gains import Gain, common_sign
from votary.evaluation.inner import PartitionResult, inner_folds, validate
from votary.evaluation.intervals import Bootstrap
from votary.evaluation.report import Report
from votary.evaluation.splits import ENOUGH_FAMILIES, SPLITS, choose_split
from votary.evaluation.trials import Trial, pooled, run_trial
from votary.scenario import Scenario
from votary.scenario.names import listing
from votary.selection import Selector, fixed_schedule
from votary.selection.costs import single_best
from votary.selection.evidence import clearly_better
from votary.selection.outcomes import Replay, of_algorithm, of_picks


def evaluate(
    scenario: Scenario,
    split: str | None = None,
    *,
    selector: Selector | None = None,
    default: str | None = None,
    random_state: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> Report:
    """Estimate what a selector gains on instances that it was not trained on.

    Parameters
    ----------
    scenario : Scenario
    split : {"family", "folds", "paper"}, optional
        What is held out: whole families; the scenario's own folds, or else random ones; or, ten
        times, one family and a third of the rest. The default is "family" where there are five
        or more, and otherwise "folds".
    selector : Selector, optional
        Its settings are used for each fit; it is left as it is.
    default : str, optional
        The algorithm in use today, to compare with. By default it is the scenario's.
    random_state : int, optional
        Seeds the split and the intervals, and the selectors unless one is given. By default it is
        that selector's seed, or 0.
    progress : callable, optional
        Called with the selectors fitted and their total.
    **options
        Instead of ``selector``: the arguments of `Selector`, such as ``panel`` and ``exclude``.
    """
    if not isinstance(scenario, Scenario):
        raise TypeError(f"evaluate takes a scenario from read_scenario, not {scenario!r:.60}")
    compared = scenario if default is None else replace(scenario, default=default)
    if scenario.default is not None:
        scenario = compared
    if selector is not None and options:
        raise TypeError(f"give a selector or {listing(list(options))}, not both")
    if random_state is None:
        random_state = 0 if selector is None else selector.random_state or 0
    settings = Selector(random_state=random_state, **options) if selector is None else selector
    split, rng = choose_split(scenario, split), np.random.default_rng(random_state % 2**32)
    partitions = SPLITS[split](scenario, rng)
    inner = [inner_folds(scenario, p.train, rng) for p in partitions if split == "paper"]
    fitted, total = count(), len(partitions) + sum(map(len, inner))

    def advance() -> None:
        if progress is not None:
            progress(next(fitted), total)

    def fit(training: Scenario) -> Selector:
        trained = settings.unfitted().fit(training)
        advance()
        return trained

    advance()
    timed = scenario.cutoff is not None
    trials = [run_trial(scenario, partition, fit, schedules=timed) for partition in partitions]
    validated = tuple(validate(scenario, folds, fit, trials[i]) for i, folds in enumerate(inner))
    final = None if scenario.default is None else settings.unfitted().fit(scenario)
    turns = tuple(fixed_schedule(scenario)) if timed else ()
    return _report(compared, split, pooled(trials), validated, final, turns, rng)


def _report(
    scenario: Scenario,
    split: str,
    trial: Trial,
    partitions: tuple[PartitionResult, ...],
    final: Selector | None,
    turns: tuple[tuple[str, float], ...],
    rng: np.random.Generator,
) -> Report:
    """Compare the outcomes. ``final`` is the selector of all instances, if it guards a default."""
    default, tested = scenario.default, scenario.take(np.unique(trial.rows))
    best = scenario.algorithms[single_best(tested)]
    if final is not None and final.single_best != default:
        best = final.single_best
    baseline = of_algorithm(scenario, best, trial.rows)
    perfect = of_picks(scenario, scenario.scores[trial.rows].argmin(axis=1), rows=trial.rows)
    families = scenario.family_codes
    by_family = split != "folds" or families.max() + 1 >= ENOUGH_FAMILIES
    units = families[trial.rows] if by_family else trial.rows
    yardstick = Yardstick(scenario, perfect, Bootstrap(units, rng))

    def compare(outcome: Replay | None, against: Replay | None) -> Figures | None:
        return None if outcome is None or against is None else yardstick(outcome, against)

    usual = None if default is None else of_algorithm(scenario, default, trial.rows)
    outcomes = {
        "default": usual,
        "baseline": baseline,
        "fixed": trial.fixed,
        "pick": trial.pick,
        "scheduled": trial.scheduled,
        "virtual_best": perfect,
    }
    present = {name: outcome for name, outcome in outcomes.items() if outcome is not None}
    timed = scenario.cutoff is not None
    against_default = {name: yardstick(made, usual) for name, made in present.items() if usual}
    clear = [
        name
        for name, figures in against_default.items()
        if (figures.pays and (by_family or final is None))
        or clearly_better(present[name].score, present["default"].score, timed=timed, units=units)
    ]
    has_gains = timed and (usual or scenario.counts_objectives)
    rival = (usual or baseline) if has_gains else None
    runner_up = advice.runner_up(tested, best)
    second = of_algorithm(scenario, runner_up, trial.rows) if runner_up else None
    return Report(
        scenario=scenario.name,
        split=split,
        instances=len(scenario.instances),
        tests=len(trial.rows),
        n_families=int(families.max()) + 1,
        n_attributes=len(scenario.feature_names),
        resampled="family" if by_family else "instance",
        cutoff=scenario.cutoff,
        maximize=scenario.maximize,
        cores=scenario.cores,
        families_known=scenario.families_known,
        optimises=scenario.objectives is not None,
        counts_objectives=scenario.counts_objectives,
        objective_sign=common_sign(scenario.senses or ()),
        presets={name: dict(preset) for name, preset in scenario.presets.items()},
        single_best=best,
        baseline=yardstick(baseline, baseline),
        virtual_best=yardstick(perfect, baseline),
        pick=yardstick(trial.pick, baseline),
        scheduled=compare(trial.scheduled, baseline),
        fixed=compare(trial.fixed, baseline),
        scheduled_against_fixed=compare(trial.scheduled, trial.fixed),
        fixed_schedule=turns,
        trained_single_best=yardstick(trial.trained_single_best, baseline),
        default=default,
        default_figures=compare(usual, baseline),
        against_default=against_default,
        confirmed=advice.confirmed(scenario, present, clear, split, final, len(turns)),
        helps_on_familiar=final is not None
        and final.panel == "default"
        and bool(final.feature_names),
        gains={
            name: Gain.of(outcome, rival, yardstick.bootstrap)
            for name, outcome in present.items()
            if rival
        },
        runner_up=runner_up,
        lead=Gain.of(baseline, second, yardstick.bootstrap) if second and rival else None,
        leads_clearly=second is None or clearly_better(baseline.score, second.score, timed=timed),
        measuring_seconds=float(trial.measuring.mean()),
        costs_known=bool(scenario.feature_costs.any()),
        members={name: yardstick(made, baseline) for name, made in trial.members.items()},
        importances=trial.importances,
        families=breakdowns.by_family(scenario, trial, present, rival),
        algorithms=breakdowns.by_algorithm(scenario, trial, rival),
        wrong_picks=breakdowns.costliest_picks(scenario, trial),
        partitions=partitions,
        outcomes=present,
    )
