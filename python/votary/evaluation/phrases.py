"""Numbers and gains in plain words, for any report."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence

import numpy as np

from votary.evaluation.gains import Gain, Mean

WIDTH = 88


def number(value: float, digits: int = 3) -> str:
    """Write a number to about ``digits`` significant digits, and a large one in full."""
    return f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e12 else f"{value:,.{digits}g}"


def percent(share: float) -> str:
    """Write a share as a whole percentage."""
    return f"{round(100 * share):,}%"


def fine_percent(share: float, digits: int = 2) -> str:
    """Write a share as a percentage with some significant digits, however small it is."""
    return np.format_float_positional(100 * share + 0.0, digits, fractional=False, trim="-") + "%"


def factor(ratio: float) -> str:
    """Write a ratio of times."""
    return f"{ratio:.2f}x" if 0.1 <= ratio < 1.095 else f"{number(ratio, 2)}x"


def gap(share: float) -> str:
    """Write a closed gap. A loss of many gaps says only that the gap is small."""
    return percent(share) if share >= -1 else "< -100%"


def span(interval: Sequence[float], write: Callable[[float], str] = percent) -> str:
    """Write an interval of shares."""
    return " to ".join(map(write, interval))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def objective_change(mean: Mean) -> tuple[str, str]:
    """Write `Gain.objective` as "2.4% better" or "worse", and its interval in the same sense."""
    if mean.value == 0:
        return "the same", ""
    sign, word = (1, "better") if mean.value > 0 else (-1, "worse")
    ends = sorted(sign * end for end in mean.interval or ())
    return f"{fine_percent(sign * mean.value)} {word}", span(ends, fine_percent)


def speed_change(mean: Mean) -> tuple[str, str]:
    """Write `Gain.speed` as "3.1x sooner" or "later", and its interval in the same sense."""
    if mean.value == 1:
        return "as soon", ""
    power, word = (1, "sooner") if mean.value > 1 else (-1, "later")
    ends = sorted(end**power for end in mean.interval or ())
    return f"{factor(mean.value**power)} {word}", span(ends, factor)


def time_change(saved: float) -> str:
    """Write a share of the time that is saved, as "30% less" or "more"."""
    if round(100 * saved) == 0:
        return "the same"
    return f"{percent(abs(saved))} {'less' if saved > 0 else 'more'}"


def headline(gain: Gain, rival: str, *, proofs: bool, case: str = "instance") -> str:
    """Say the main gain, as in "objectives 2.4% better than your default"; empty if it has none.

    With ``proofs``, solving is called proving, as suits optimisation. ``case`` is what is counted.
    """
    found = []
    if gain.objective and gain.objective.value > 0:
        text = f"objectives {objective_change(gain.objective)[0]} than {rival}"
        found.append((gain.objective.is_above(0), gain.objective.count, text))
    if gain.speed and gain.speed.value > 1:
        text = f"{'proofs' if proofs else 'answers'} {speed_change(gain.speed)[0]} than {rival}"
        if gain.extra_solved > 0:
            text += f", and {gain.extra_solved:,} more {'proved' if proofs else 'solved'}"
        found.append((gain.speed.is_above(1), gain.speed.count, text))
    if gain.extra_answered > max(gain.extra_solved, 0):
        text = f"a solution on {_more(gain.extra_answered, case)} than {rival}"
        found.append((gain.extra_answered > 1, 2 * gain.extra_answered, text))
    if gain.extra_solved > 0:
        found.append((False, gain.count + 1, f"{_solved(gain, proofs, case)} than {rival}"))
    if gain.objective and gain.objective.value == 0 and gain.wins > gain.losses:
        found.append((False, gain.objective.count, f"the objectives of {rival}, found sooner"))
    # A sure gain comes first, and then the one that rests on most instances.
    return max(found)[2] if found else ""


def account(gain: Gain, *, proofs: bool, case: str = "instance") -> str:
    """Say every part of a gain, with its interval, as a clause that follows "it gave"."""
    parts = []
    if gain.objective:
        parts.append(f"objectives {_measured(objective_change, gain.objective, gain.count, case)}")
    if gain.speed:
        noun = "proofs" if proofs else "answers"
        parts.append(f"{noun} {_measured(speed_change, gain.speed, gain.count, case)}")
    if gain.extra_solved:
        parts.append(_solved(gain, proofs, case))
    if gain.extra_answered not in (0, gain.extra_solved):
        parts.append(f"a solution on {_more(gain.extra_answered, case)}")
    *first, last = parts or ["no solution either"]
    return f"{', '.join(first)} and {last}" if first else last


def tally(gain: Gain) -> str:
    """Say how often it won and lost, as a clause that follows "it was"."""
    return f"better in {gain.wins:,} of the {gain.count:,} cases and worse in {gain.losses:,}"


def printable(text: str) -> str:
    """Return text in which no name can reach the terminal as a control sequence."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def wrapped(text: str) -> str:
    """Return a paragraph for the terminal."""
    return textwrap.fill(printable(text), WIDTH, break_long_words=False, break_on_hyphens=False)


def aligned(lines: Sequence[Sequence[str]]) -> str:
    """Return a table for the terminal, with labels in its first column."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for label, *cells in lines
    )


def _solved(gain: Gain, proofs: bool, case: str) -> str:
    return f"{'a proof' if proofs else 'an answer'} on {_more(gain.extra_solved, case)}"


def _more(count: int, case: str) -> str:
    return counted(abs(count), f"{'more' if count > 0 else 'fewer'} {case}")


def _measured(write: Callable[[Mean], tuple[str, str]], mean: Mean, total: int, case: str) -> str:
    text, interval = write(mean)
    where = f" on {counted(mean.count, case)}" if mean.count < total else ""
    return text + where + (f" (95% interval: {interval})" if interval else "")
