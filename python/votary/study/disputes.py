"""Finding solvers that contradict each other on an instance.

A better objective that is neither checked nor claimed to be optimal disputes nothing, since some
solvers print it with another sign.
"""

from __future__ import annotations

import math
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from votary.study.database import stored_settings
from votary.study.grid import GRID

# CP-SAT and MIP solvers call a fractional objective optimal when it is this close to their bound.
_OPTIMALITY_GAP = 1e-4
# Suspects are sought in the whole log, which is far quicker than in the grid and misses none.
_CLAIMS = f"""{GRID}, suspects AS (
    SELECT instance FROM runs
    WHERE (answer IS NOT NULL OR checked) AND {{}}
    GROUP BY instance
    HAVING min(answer IS 'unsatisfiable') < max(answer IS 'unsatisfiable')
        OR (max(answer IS 'optimal') AND min(objective) < max(objective))
)
SELECT instances.name, sense, configurations.name, answer, last_objective, checked FROM grid
JOIN instances ON instances.id = instance
JOIN configurations ON configurations.id = configuration
WHERE instance IN suspects AND (answer IS NOT NULL OR checked)
ORDER BY instance, configuration, seed
"""
_ONE_INSTANCE = "instance IN (SELECT id FROM instances WHERE name = :only)"


@dataclass(frozen=True)
class Dispute:
    """Contradicting answers on one instance, and the solvers that get no credit for theirs."""

    instance: str
    description: str
    discredited: frozenset[str]


class Claim(NamedTuple):
    """What a solver has said of an instance."""

    solver: str
    answer: str | None
    objective: float | None
    checked: bool

    def __str__(self) -> str:
        value = "" if self.objective is None else f" at {self.objective:.15g}"
        proof = " (solution checked)" if self.checked else ""
        return f"{self.solver} says {self.answer or 'satisfiable'}{value}{proof}"


def find_disputes(database: sqlite3.Connection, only: str | None = None) -> Iterator[Dispute]:
    """Yield the disputes, or ``only`` that on the instance of this name.

    Neither side gets credit, unless a checked solution settles it.
    """
    query = _CLAIMS.format("1" if only is None else _ONE_INSTANCE)
    rows = database.execute(query, {**stored_settings(database), "only": only})
    for (instance, sense), group in groupby(rows, lambda row: row[:2]):
        claims = list(dict.fromkeys(Claim(*row[2:]) for row in group))
        if dispute := _dispute(instance, sense, claims):
            yield dispute


def discredited_pairs(disputes: Iterable[Dispute]) -> set[tuple[str, str]]:
    """Return each instance and solver, by name, whose runs do not count as solved."""
    return {(each.instance, solver) for each in disputes for solver in each.discredited}


def _dispute(instance: str, sense: str | None, claims: Sequence[Claim]) -> Dispute | None:
    discredited, description = set(), ""
    for proof in claims:
        if proof.answer not in ("unsatisfiable", "optimal"):
            continue
        if against := [claim for claim in claims if refutes(claim, proof, sense)]:
            witness = max(against, key=lambda claim: claim.checked)
            description = description or f"{proof}, but {witness}"
            discredited.add(proof.solver)
            if not witness.checked:
                discredited.update(claim.solver for claim in against)
    return Dispute(instance, description, frozenset(discredited)) if discredited else None


def refutes(claim: Claim, proof: Claim, sense: str | None) -> bool:
    """Return whether ``claim`` has a solution that ``proof`` rules out."""
    if proof.answer == "unsatisfiable":
        return claim.checked or claim.answer in ("satisfiable", "optimal")
    if claim.objective is None or proof.objective is None:
        return False
    are_whole = not (claim.objective % 1 or proof.objective % 1)
    gap = _OPTIMALITY_GAP
    is_close = math.isclose(claim.objective, proof.objective, rel_tol=gap, abs_tol=gap)
    if claim.objective == proof.objective or (is_close and not are_whole):
        return False
    if sense is None:
        return claim.answer == "optimal"
    better = (claim.objective < proof.objective) == (sense == "minimize")
    return better and (claim.checked or claim.answer == "optimal")
