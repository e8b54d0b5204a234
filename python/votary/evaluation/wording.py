"""A report in plain words, for the terminal and for the page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from votary.evaluation import comparison
from votary.evaluation.phrases import (
    WIDTH,
    account,
    counted,
    gap,
    headline,
    number,
    percent,
    printable,
    span,
    tally,
    wrapped,
)
from votary.evaluation.settings import paste_ready
from votary.evaluation.splits import ENOUGH_FAMILIES

if TYPE_CHECKING:
    from votary.evaluation.figures import Figures
    from votary.evaluation.report import Report

_HELD_OUT = {
    "family": "On families that it had never seen",
    "folds": "On new instances of familiar families",
    "paper": "On held-out instances",
}
_FEW_INSTANCES = 50
_TURNS_IN_A_SENTENCE = 3


def turns(report: Report) -> list[str]:
    """Write out each turn of the fixed schedule."""
    return [f"{name} for {number(seconds)} s" for name, seconds in report.fixed_schedule]


def verdict(report: Report) -> str:
    """Say what to use, and what it gains."""
    advice, gain = _advice(report), report.gains.get(report.choice)
    if gain is not None and report.advised != (report.default or report.single_best):
        main = headline(gain, _rival(report), proofs=report.optimises)
        advice += f": {main}" if main else ""
    elif not report.gains and report.advises_a_change:
        advice += _main_gain(report)
    return advice + (" (measured on one core)." if report.cores == 1 else ".")


def _main_gain(report: Report) -> str:
    figures = getattr(report, report.choice)
    parts = []
    if figures.time_saved is not None and figures.extra_solved > 0:
        parts.append(f"{figures.extra_solved:,} more solved")
    if (figures.time_saved or 0) >= 0.005:
        parts.append(f"{percent(figures.time_saved or 0)} less time")
    return f": {' and '.join(parts)} than with the single best algorithm" if parts else ""


def _advice(report: Report) -> str:
    if report.keeps_default:
        return f"Keep your default, {report.default}"
    if report.choice == "baseline" and report.default:
        return f"Use {report.single_best} on every instance"
    if report.choice == "fixed":
        if lists_turns(report):
            return f"Use a fixed schedule of {len(report.fixed_schedule)} turns"
        return f"Use this fixed schedule: {', then '.join(turns(report))}"
    return {
        "baseline": f"Use the single best algorithm, {report.single_best}",
        "pick": "Use the selector's pick",
        "scheduled": "Use the selector with its schedule",
    }[report.choice]


def _rival(report: Report) -> str:
    return "your default" if report.default else f"always running {report.single_best}"


def _held_out(report: Report) -> str:
    return _HELD_OUT[report.split if report.families_known else "paper"]


def settings(report: Report) -> list[tuple[str, list[str]]]:
    """Say what to set, as pairs of words and lines to paste."""
    if report.keeps_default:
        return []
    if report.choice in ("pick", "scheduled") and not report.presets:
        asked = ["selector.select(instance)"]
        if report.choice == "scheduled":
            asked = [
                "selector.presolve  # to run before measuring",
                "selector.schedule(instance)",
            ]
        words = "Save it with `votary train`, and ask it about each instance or its attributes:"
        return [(words, ['selector = votary.load("selector.votary")', *asked])]
    if report.choice in ("pick", "scheduled"):
        kinds = {report.presets.get(x.algorithm, {}).get("preset") for x in report.algorithms}
        call = "solve(model)"
        if kinds == {"cpsat"} and report.choice == "pick":
            call = "configure(solver, model)"
        return [("In your program:", [f'votary.load("selector.votary").{call}'])]
    names = [report.advised] if report.advised else [name for name, _ in report.fixed_schedule]
    lines = {name: paste_ready(name, report.presets.get(name, {})) for name in names}
    own = report.presets.get(report.default or "", {}).get("parameters")
    verb = "drop your default's parameters and set" if own else "set"
    return [(f"To run {name}, {verb}:", text) for name, text in lines.items() if text]


def what_to_run(report: Report) -> str:
    """Say what to run, where there is nothing to paste."""
    if report.keeps_default:
        return f"Nothing. Go on running {report.default}."
    if report.advised:
        return f"Run {report.advised} on every instance."
    return "Run these in turn, until one finishes:" if report.choice == "fixed" else ""


def lists_turns(report: Report) -> bool:
    """Tell whether the verdict is a schedule too long for its one sentence."""
    return report.choice == "fixed" and len(report.fixed_schedule) > _TURNS_IN_A_SENTENCE


def reasons(report: Report) -> list[str]:
    """Give the evidence for the verdict."""
    if report.keeps_default:
        said = [_why_the_default(report)]
    elif report.choice == "baseline":
        said = _why_the_single_best(report)
    elif report.gains:
        said = [_gave(report, report.choice, f"{_held_out(report)}, it")]
    else:
        chosen = getattr(report, report.choice)
        rival = f"against always running {report.single_best}"
        said = [f"{_held_out(report)}, it {_gain(report, chosen)}, {rival}."]
        if report.cutoff is not None:
            said.append(f"In PAR10, it {_closed(chosen)}.")
    if not report.gains and report.default not in (None, report.single_best, report.advised):
        subject = "the single best" if report.choice == "baseline" else "it"
        gain = _gain(report, report.against_default[report.choice])
        said.append(f"Against the default, {report.default}, {subject} {gain}.")
    if report.choice == "fixed" and report.n_attributes:
        said.append("Choosing by the attributes did not clearly do better.")
    if report.advised and report.split == "family" and report.helps_on_familiar:
        said.append(
            "That is for problems of a new kind. On more instances of these families the selector "
            "does clearly beat your default; `votary evaluate --split folds` says by how much."
        )
    return said


def _gave(report: Report, name: str, subject: str) -> str:
    gain = report.gains[name]
    rival = f"the default, {report.default}" if report.default else _rival(report)
    gave = f"{subject} gave {account(gain, proofs=report.optimises)}, against {rival}."
    if report.counts_objectives:
        return f"{gave} It was {tally(gain)}."
    return f"{gave} In total it {_time_saved(report.against_default[name])}."


def _why_the_default(report: Report) -> str:
    if report.default == report.single_best:
        return f"No other algorithm did better over all the instances. {_why_not(report)}"
    seen = f"{report.single_best} did better over all the instances."
    if report.gains:
        seen = _gave(report, "baseline", f"The best of the others, {report.single_best},")
    return (
        f"{seen} That is within the noise, so it is no reason to change; more instances would "
        "settle it."
    )


def _why_the_single_best(report: Report) -> list[str]:
    said = []
    if report.gains and report.default:
        said.append(_gave(report, "baseline", "It"))
    elif report.lead is not None and report.counts_objectives:
        parts = account(report.lead, proofs=True)
        said.append(f"It gave {parts}, against the runner-up, {report.runner_up}.")
    if report.runner_up and not (report.default or report.leads_clearly or report.nothing_to_gain):
        said.append(f"Its lead over {report.runner_up} is within the noise.")
    return [*said, _why_not(report)]


def _closed(figures: Figures) -> str:
    return (
        f"closed {gap(figures.closed_gap)} of the gap to a perfect choice "
        f"(95% interval: {span(figures.interval, gap)})"
    )


def _time_saved(figures: Figures) -> str:
    saved, (low, high) = figures.time_saved or 0.0, figures.time_saved_interval or (0.0, 0.0)
    if saved < 0:
        return f"took {percent(-saved)} longer (95% interval: {span((-high, -low))})"
    return f"saved {percent(saved)} of the time (95% interval: {span((low, high))})"


def _gain(report: Report, figures: Figures) -> str:
    if figures.time_saved is None:
        return _closed(figures)
    extra = f"{abs(figures.extra_solved):,} {'more' if figures.extra_solved > 0 else 'fewer'}"
    unit = "instances" if report.tests == report.instances else "tests"
    return (
        f"{_time_saved(figures)} and solved "
        f"{extra if figures.extra_solved else 'as many'} of the {report.tests:,} {unit}"
    )


def _why_not(report: Report) -> str:
    if report.virtual_best.solved == 0 and not report.counts_objectives:
        return "No algorithm solved any instance, so there is nothing to learn from."
    if report.virtual_best.closed_gap == 0:
        return "It is the best on every instance, so there is nothing to gain by choosing."
    if report.nothing_to_gain:
        seconds, share = report.baseline.penalty, report.virtual_best.time_saved or 0.0
        saved = f"{share:.1%} of the time" if seconds >= 0.1 else f"{number(1000 * seconds, 2)} ms"
        return (
            "There is nothing to gain by choosing: even a perfect choice would solve no more, and "
            f"save only {saved} per instance."
        )
    if report.default and not report.importances:
        return "Nothing showed that choosing per instance would do better."
    rivals = [figures for figures in (report.pick, report.scheduled) if figures is not None]
    best = max(rivals, key=lambda figures: figures.closed_gap)
    if best.closed_gap < 0.005 and best.extra_solved < 0 < (best.time_saved_interval or (0,))[0]:
        return (
            f"{_held_out(report)}, the selector {_gain(report, best)}. Those timeouts "
            "outweigh the time in PAR10; use it only if the total time matters more to you."
        )
    if best.closed_gap < 0.005:
        return f"{_held_out(report)}, the selector did no better."
    more = "families" if report.resampled == "family" else "instances"
    return (
        f"{_held_out(report)}, the selector {_closed(best)}. That could be chance; "
        f"more {more} would settle it."
    )


def caveats(report: Report) -> list[str]:
    """Say what the estimate cannot tell."""
    families, said = counted(report.n_families, "family", "families"), []
    if report.cores == 1:
        said.append(
            "Every run had one core, so this is about one core. If you solve on several, run the "
            "study with --cores: a solver's own parallel search may well beat all of these."
        )
    if not report.families_known:
        said.append(
            "No families are known, so this says nothing about problems of a new kind. Families "
            "come from folders, from names, or from a table's family column."
        )
    elif report.split != "family" and report.n_families < ENOUGH_FAMILIES:
        said.append(
            f"With only {families}, instances were tested after training on their relatives, so "
            "this says nothing about problems of a new kind. Families come from folders, from "
            "the first word of each name, or from a table's family column."
        )
    elif report.split != "family":
        said.append(
            "Instances were tested after training on their relatives. Problems of a new kind "
            "usually gain less; the family split measures that."
        )
    elif report.n_families < ENOUGH_FAMILIES:
        said.append(f"With only {families}, little can be known about a new one.")
    elif 2 * report.n_families > report.instances:
        said.append(
            "Most families have one instance. If some of them are one kind of problem, the "
            "estimate is too high for a new kind; give them one folder or one family."
        )
    if report.instances < _FEW_INSTANCES:
        said.append(f"With only {report.instances} instances, every figure is rough.")
    if not report.n_attributes:
        said.append(
            "There are no attributes, so nothing could be chosen per instance. For a table of "
            "runs, give them with --features."
        )
    elif report.cutoff is not None and not report.costs_known and report.importances:
        said.append("The time to measure the attributes is not recorded, so it counts as zero.")
    idle = [worth.algorithm for worth in report.algorithms if not worth.best]
    if idle and len(idle) < len(report.algorithms):
        more = f" and {len(idle) - 3} more" if len(idle) > 3 else ""
        said.append(f"Never the best on any instance: {', '.join(idle[:3])}{more}.")
    return said


def outline(report: Report) -> str:
    """Say what was evaluated."""
    limit = "a quality measure" if report.cutoff is None else f"cutoff {number(report.cutoff)} s"
    # Named, so that a column taken for an algorithm by mistake is seen at once.
    names = sorted(worth.algorithm for worth in report.algorithms)
    listed = f": {', '.join(names)}" if len(", ".join(names)) <= WIDTH else ""
    parts = (
        counted(report.instances, "instance"),
        counted(report.n_families, "family", "families") if report.families_known else "",
        counted(report.n_attributes, "attribute"),
        limit + (f" on {counted(report.cores, 'core')}" if report.cores else ""),
        counted(len(names), "algorithm"),
    )
    return ", ".join(filter(None, parts)) + listed


def plain_text(report: Report) -> str:
    """Return the verdict, its reasons, the table of figures and the caveats."""
    heading = f"{report.scenario}: {outline(report)}"
    listed = [f"{n:4}. {turn}" for n, turn in enumerate(turns(report), 1) if lists_turns(report)]
    blocks = (
        wrapped(heading),
        "\n".join(map(wrapped, [verdict(report), *listed, " ".join(reasons(report))])),
        comparison.beside_the_reference(report).as_text(),
        *(
            "\n".join([wrapped(words), *(f"    {printable(line)}" for line in lines)])
            for words, lines in settings(report)
        ),
        comparison.as_text(report),
        "\n".join(map(wrapped, caveats(report))),
    )
    return "\n\n".join(filter(None, blocks))
