"""Tuning's findings in words, for the terminal and the report."""

from __future__ import annotations

from collections.abc import Iterator

from votary.evaluation import phrases, side_by_side
from votary.evaluation.gains import common_sign
from votary.evaluation.phrases import counted
from votary.evaluation.settings import paste_ready
from votary.solvers.preset import spelled
from votary.solvers.space import Parameters
from votary.tuning.faults import is_same_solver
from votary.tuning.findings import Findings, replays

# With a budget of fewer runs than this, more time is likely to find more.
_FEW_RUNS = 60
_LONGEST_REASON = 200


def headline(findings: Findings) -> str:
    """Say what to do, and what it gains."""
    if not findings.has_run_default:
        return "Nothing was tested: the budget is too short."
    if findings.has_candidates and not findings.gain:
        return "Keep your default for now: the time ran out before the test."
    if not (findings.members and findings.gain):
        return "Keep your default: nothing was clearly better."
    gain = phrases.headline(findings.gain, "your default", proofs=findings.optimising, case="run")
    what = "the tuned settings" if len(findings.members) == 1 else "the selector"
    doubt = "" if findings.gain.is_sure else ", though that could be chance"
    return f"Use {what}: {gain}{doubt}." if gain else f"Use {what}, though the gain is small."


def tested(findings: Findings) -> str:
    """Name what the test set against the default."""
    return "tuned" if findings.members else "best found"


def beside_the_default(findings: Findings) -> side_by_side.SideBySide | None:
    """Return the test's figures for both sides, if there was a test."""
    if not findings.pairs:
        return None
    ours, default = replays(findings.pairs, findings.limits.cutoff)
    sign = common_sign(run.sense for pair in findings.pairs for run in pair[1:])
    rows = side_by_side.of_runs(default, ours, sign, proofs=findings.optimising)
    return side_by_side.SideBySide("your default", tested(findings), tuple(rows))


def reasons(findings: Findings) -> Iterator[str]:
    """Say how the gain was measured, and how sure it is."""
    limits, gain = findings.limits, findings.gain
    if not findings.has_run_default:
        needed = phrases.number(_FEW_RUNS * limits.cutoff)
        yield f"It ended before one run of the default had. Give it about {needed} s."
        return
    if gain is None:
        if findings.has_candidates:
            yield "The search found settings that look better. Run the same command to test them."
        else:
            yield "The search found no change that there was reason to test."
        return
    count = len({pair.instance for pair in findings.pairs})
    by_seeds = [group.is_tested_by_seeds for group in findings.groups]
    where = f"on {counted(count, 'instance')} that the search never saw"
    if any(by_seeds):
        where = f"{'' if all(by_seeds) else 'on instances or '}with seeds that the search never saw"
        if not (findings.default.preset or findings.default.is_told("seed")):
            where = "that include repeats of the search's own, as the command takes no seed"
    who = "it" if findings.members else "the best that was found"
    yield (
        f"In {counted(gain.count, 'run')} {where}, with "
        f"{counted(limits.cores, 'core')} and {phrases.number(limits.cutoff)} s each, {who} gave "
        f"{phrases.account(gain, proofs=findings.optimising, case='run')}."
    )
    if gain.count == 1:
        yield "One run gives no interval; run the same command again to test it further."
    else:
        yield f"It was {phrases.tally(gain)}."


def settings(findings: Findings) -> Iterator[tuple[str, list[str]]]:
    """Yield each member's introduction, and the lines that set it."""
    for member in findings.members:
        each = member.configuration
        where = f" for {', '.join(member.groups)}" * (len(findings.groups) > 1)
        words = f"The settings of {each.name}{where}:"
        if each.preset:
            lines = paste_ready(each.name, each.stored)
        else:
            today = findings.default.parameters if is_same_solver(each, findings.default) else {}
            changed = [x for x in each.parameters.items() if x not in today.items()]
            lines = [changes(dict([setting])) for setting in changed]
            words = f"To run {each.name}{where}, change:" if today else words
        yield words, lines or ["(its own defaults)"]


def caveats(findings: Findings) -> Iterator[str]:
    """Say what the result does not cover, and what went wrong."""
    if findings.has_run_default and findings.runs < _FEW_RUNS:
        yield (
            f"The budget allowed only {counted(findings.runs, 'run')}. "
            "Run the same command again to search further."
        )
    if findings.limits.cores == 1:
        yield "This is about one core. If your solver has more, tune with --cores."
    if findings.members and any(group.is_tested_by_seeds for group in findings.groups):
        yield "With so few instances, it is not known how the settings do on others."
    for each in findings.dropped:
        reason = each.reason[:_LONGEST_REASON]
        yield f"Dropped {changes(each.settings)}: on {each.instance}, {reason}."


def outline(findings: Findings) -> str:
    """Say how much work was done."""
    return (
        f"{counted(findings.instances, 'instance')} in {counted(len(findings.groups), 'group')}, "
        f"{counted(findings.runs, 'run')} of {findings.default.name}"
    )


def changes(parameters: Parameters) -> str:
    """Write parameters on one line."""
    return ", ".join(f"{name} = {spelled(value)}" for name, value in parameters.items())


def as_text(findings: Findings) -> str:
    """Return the findings for the terminal."""
    paragraphs = [headline(findings), " ".join(reasons(findings))]
    blocks = list(map(phrases.wrapped, paragraphs))
    if beside := beside_the_default(findings):
        blocks.append(beside.as_text())
    for words, lines in settings(findings):
        indented = (f"    {phrases.printable(line)}" for line in lines)
        blocks.append("\n".join([phrases.wrapped(words), *indented]))
    return "\n\n".join([*blocks, *map(phrases.wrapped, caveats(findings))])
