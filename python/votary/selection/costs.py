"""The paper's labels, misclassification penalty and cost weights."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from votary.scenario import Scenario

TieBreak = Literal["name", "nodes"]

DONT_KNOW = -1
"""The label of an instance that no algorithm solved."""


def penalties(scenario: Scenario) -> NDArray[np.float64]:
    """Return what each algorithm loses against the best one, as instances x algorithms.

    For run times that is seconds, with an unsolved run counted at the cutoff.
    """
    spent = scenario.scores if scenario.cutoff is None else scenario.runtimes
    lost: NDArray[np.float64] = spent - spent.min(axis=1, keepdims=True)
    return lost


def cost_weights(scenario: Scenario) -> NDArray[np.float64]:
    """Return each instance's weight, ``max(1, 1 + log2(p))`` for its largest penalty ``p``."""
    weights: NDArray[np.float64] = 1 + np.log2(np.maximum(penalties(scenario).max(axis=1), 1))
    return weights


def labels(scenario: Scenario, tie_break: TieBreak = "name") -> NDArray[np.intp]:
    """Return the column of each instance's best algorithm, or `DONT_KNOW` if none solved it.

    Of equally good algorithms the first by name wins; with ``tie_break="nodes"``, the one that
    searched most nodes per second.
    """
    scores = scenario.scores
    tied = scenario.solved & (scores == scores.min(axis=1, keepdims=True))
    merit = np.zeros_like(scores)
    if tie_break == "nodes":
        if scenario.nodes is None:
            raise ValueError(f'tie_break="nodes" needs node counts, and {scenario.name} has none')
        # Tied runs took the same time, so most nodes is most nodes per second.
        merit = np.nan_to_num(scenario.nodes, nan=-1.0)
    by_name = _name_order(scenario)
    best = by_name[np.where(tied, merit, -np.inf)[:, by_name].argmax(axis=1)]
    return np.where(scenario.solved.any(axis=1), best, DONT_KNOW)


def single_best(scenario: Scenario) -> int:
    """Return the column of the algorithm with the least mean score; the first by name in a tie."""
    by_name = _name_order(scenario)
    # Sorted first, so that rounding does not depend on the order of the rows.
    totals = np.sort(scenario.scores, axis=0).sum(axis=0)
    return int(by_name[totals[by_name].argmin()])


def _name_order(scenario: Scenario) -> NDArray[np.intp]:
    return np.argsort(np.array(scenario.algorithms))
