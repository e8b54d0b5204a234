"""The result of an evaluation, and the advice that follows from it."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from votary.atomic import write_atomically
from votary.evaluation import wording
from votary.evaluation.breakdowns import AlgorithmWorth, FamilyResult, WrongPick
from votary.evaluation.figures import Figures
from votary.evaluation.gains import Gain
from votary.evaluation.inner import PartitionResult
from votary.evaluation.intervals import Interval
from votary.selection.outcomes import Replay

Choice = Literal["default", "baseline", "fixed", "pick", "scheduled"]

_SLIGHT_SHARE = 0.02
_SLIGHT_SECONDS = 0.1


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Report:
    """What `evaluate` found. Print it for a short account, or write it with `to_html`.

    Attributes
    ----------
    split : str
        The split that was used.
    tests : int
        The held-out results: one per instance, but for the paper's overlapping partitions.
    single_best : str
        The algorithm that is best over all the held-out instances, in hindsight. If the scenario
        has a default, one that is clearly better than that comes before one that is not.
    baseline, virtual_best, pick : Figures
        Of the single best, a perfect choice and the selector's one pick, against the single best.
    scheduled, fixed : Figures or None
        Of the selector's presolver and schedule, and of one schedule for all instances. None for
        a quality measure.
    scheduled_against_fixed : Figures or None
    fixed_schedule : tuple of (algorithm, seconds)
        The best fixed schedule for the whole scenario.
    trained_single_best : Figures
        Of the single best of each training part, the usual baseline in the literature.
    default, default_figures, against_default
        The named default, its figures, and the others' with it as their baseline.
    confirmed : tuple of str
        The choices that are clearly better than the default, the one to prefer first.
    helps_on_familiar : bool
        Whether the selector's picks clearly beat the default on instances like those it has seen.
    gains : dict of str to Gain
        Each way of choosing against the `reference`, in objectives and speed. Empty unless there
        are run times and either a default or objectives that count.
    runner_up, lead, leads_clearly
        The second best algorithm, the single best's gain over it, and whether that is clear.
    optimises, counts_objectives : bool
        Whether the scenario has objectives, and whether some run ended with one and no proof.
    objective_sign : int
        1 if every objective is minimised, -1 if every one is maximised, and otherwise 0.
    measuring_seconds : float
        The mean time to measure what the selector needs.
    members : dict of str to Figures
        Of each member's own picks.
    importances : dict of str to float
        Each attribute's share, averaged over the selectors.
    families, algorithms, wrong_picks, partitions
        The rows of the page's tables; ``partitions`` only for the paper's split.
    outcomes : dict of str to Replay
        The result of each test, from which the figures come.
    """

    scenario: str
    split: str
    instances: int
    tests: int
    n_families: int
    n_attributes: int
    resampled: Literal["family", "instance"]
    cutoff: float | None
    maximize: bool
    cores: int | None
    families_known: bool
    optimises: bool
    counts_objectives: bool
    objective_sign: int
    presets: dict[str, dict[str, Any]]
    single_best: str
    baseline: Figures
    virtual_best: Figures
    pick: Figures
    scheduled: Figures | None
    fixed: Figures | None
    scheduled_against_fixed: Figures | None
    fixed_schedule: tuple[tuple[str, float], ...]
    trained_single_best: Figures
    default: str | None
    default_figures: Figures | None
    against_default: dict[str, Figures]
    confirmed: tuple[Choice, ...]
    helps_on_familiar: bool
    gains: dict[str, Gain]
    runner_up: str | None
    lead: Gain | None
    leads_clearly: bool
    measuring_seconds: float
    costs_known: bool
    members: dict[str, Figures]
    importances: dict[str, float]
    families: tuple[FamilyResult, ...]
    algorithms: tuple[AlgorithmWorth, ...]
    wrong_picks: tuple[WrongPick, ...]
    partitions: tuple[PartitionResult, ...]
    outcomes: dict[str, Replay]

    @property
    def closed_gap(self) -> float:
        """The share of the gap from the single best to the virtual best that the pick closes."""
        return self.pick.closed_gap

    @property
    def interval(self) -> Interval:
        """The 95% interval of `closed_gap`."""
        return self.pick.interval

    @property
    def par10(self) -> float | None:
        """The pick's PAR10, measuring included; None for a quality measure."""
        return self.pick.par10

    @property
    def nothing_to_gain(self) -> bool:
        """Whether even a perfect choice gains so little that shares of the gap mean nothing."""
        best = self.virtual_best
        if (
            best.seconds is None
            or best.time_saved is None
            or best.extra_solved
            or self.counts_objectives
        ):
            return best.closed_gap == 0
        # Milliseconds are mostly noise, unless some way of choosing does win them.
        pays = any(figures and figures.pays for figures in (self.pick, self.scheduled, self.fixed))
        slight = self.baseline.penalty < _SLIGHT_SECONDS and not pays
        return slight or best.time_saved < _SLIGHT_SHARE

    @property
    def choice(self) -> Choice:
        """The name of the figures that the verdict recommends: the simplest that clearly pays.

        If there is a default, it must also be clearly better than that.
        """
        usual = self._simplest_that_pays
        if self.default is None or (usual != "baseline" and usual in self.confirmed):
            return usual
        if self.confirmed:
            return self.confirmed[0]
        return "baseline" if self.default == self.single_best else "default"

    @property
    def advised(self) -> str | None:
        """The one algorithm that the verdict says to run on every instance, if it names one."""
        return {"default": self.default, "baseline": self.single_best}.get(self.choice)

    @property
    def keeps_default(self) -> bool:
        """Whether the verdict is to change nothing."""
        return self.default is not None and self.advised == self.default

    @property
    def reference(self) -> Choice:
        """What `gains` and the plots compare with: the default, or else the single best."""
        is_own_row = self.gains or self.default != self.single_best
        return "default" if self.default is not None and is_own_row else "baseline"

    @property
    def shown(self) -> Choice:
        """What the plots set against the reference: the verdict's choice, or its best rival."""
        if self.advised is None:
            return self.choice
        if self.default not in (None, self.single_best):
            return "baseline"
        is_schedule_better = self.scheduled and self.scheduled.closed_gap > self.closed_gap
        return "scheduled" if is_schedule_better else "pick"

    @property
    def advises_a_change(self) -> bool:
        """Whether the verdict is for `shown`, and not for the `reference`."""
        return self.choice == self.shown

    @property
    def _simplest_that_pays(self) -> Choice:
        pick, scheduled, fixed = self.pick, self.scheduled, self.fixed
        if self.nothing_to_gain:
            return "baseline"
        if scheduled is None or fixed is None or self.scheduled_against_fixed is None:
            return "pick" if pick.pays else "baseline"
        if not (pick.pays or scheduled.pays or fixed.pays):
            return "baseline"
        # A schedule hedges even on useless attributes, so beating the single best is no proof.
        attributes_help = pick.pays or self.scheduled_against_fixed.pays or not fixed.pays
        gaps: dict[Choice, float] = {"fixed": fixed.closed_gap}
        if attributes_help and pick.pays:
            gaps["pick"] = pick.closed_gap
        if attributes_help and scheduled.pays and self.importances:
            gaps["scheduled"] = scheduled.closed_gap
        if len(gaps) > 1 and not fixed.pays:
            del gaps["fixed"]
        return max(gaps, key=gaps.__getitem__)

    @property
    def verdict(self) -> str:
        """What to use, in one sentence."""
        return wording.verdict(self)

    def __str__(self) -> str:
        return wording.plain_text(self)

    def __repr__(self) -> str:
        return f"<Report on {self.scenario!r}: {self.verdict}>"

    def summary(self) -> dict[str, Any]:
        """Return the verdict and the main figures, as a small dict that JSON can hold."""
        whole = self.to_dict()
        return {
            name: whole[name]
            for name in (
                *("verdict", "choice", "closed_gap", "interval", "split", "instances"),
                *("n_families", "single_best", "baseline", "pick", "scheduled", "fixed"),
                *("nothing_to_gain", "default", "advised", "gains", "cores"),
            )
        }

    def to_dict(self) -> dict[str, Any]:
        """Return every figure of the page, as a dict that JSON can hold."""
        fields = asdict(replace(self, outcomes={}))
        del fields["outcomes"]
        headline = ("verdict", "choice", "nothing_to_gain", "closed_gap", "interval", "par10")
        named = {name: getattr(self, name) for name in (*headline, "advised")}
        named["settings"] = [line for _, lines in wording.settings(self) for line in lines]
        result: dict[str, Any] = _as_json({**named, "caveats": wording.caveats(self), **fields})
        return result

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the report as one page that needs no network."""
        from votary.evaluation.page import render

        write_atomically(path, [render(self).encode(errors="backslashreplace")])


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _as_json(item) for name, item in value.items()}
    return [_as_json(item) for item in value] if isinstance(value, list | tuple) else value
