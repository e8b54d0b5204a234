"""Generators of classic problem families, as CP-SAT models.

Each takes an empty model, a random generator and a ``scale`` from 0 (small) to 1 (large).
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations, pairwise, permutations
from math import dist
from random import Random
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel


def _between(small: int, large: int, scale: float) -> int:
    return round(small + scale * (large - small))


def _random_edges(rng: Random, vertices: int, density: float) -> list[tuple[int, int]]:
    return [pair for pair in combinations(range(vertices), 2) if rng.random() < density]


def queens(model: CpModel, rng: Random, scale: float) -> None:
    """Place n queens so that none attacks another."""
    n = _between(40, 90, scale)
    rows = [model.new_int_var(0, n - 1, f"queen{column}") for column in range(n)]
    for slope in (-1, 0, 1):
        model.add_all_different(row + slope * column for column, row in enumerate(rows))


def golomb(model: CpModel, rng: Random, scale: float) -> None:
    """Find the shortest ruler on which all distances between marks differ."""
    n = _between(7, 9, scale)
    longest = rng.randint(n * n, 3 * n * n)
    marks = [model.new_int_var(0, longest if i else 0, f"mark{i}") for i in range(n)]
    for left, right in pairwise(marks):
        model.add(left < right)
    model.add_all_different(right - left for left, right in combinations(marks, 2))
    model.minimize(marks[-1])


def quasigroup(model: CpModel, rng: Random, scale: float) -> None:
    """Complete a Latin square in which cells have been erased."""
    n = _between(26, 40, scale)
    row_shift, column_shift = rng.sample(range(n), n), rng.sample(range(n), n)
    square = [[model.new_int_var(0, n - 1, f"cell{i}_{j}") for j in range(n)] for i in range(n)]
    for i, row in enumerate(square):
        model.add_all_different(row)
        model.add_all_different(other[i] for other in square)
        for j, cell in enumerate(row):
            if rng.random() < 0.55:
                model.add(cell == (row_shift[i] + column_shift[j]) % n)


def colouring(model: CpModel, rng: Random, scale: float) -> None:
    """Colour a random graph with as few colours as possible."""
    n = _between(40, 66, scale)
    colours = [model.new_int_var(0, min(i, n // 3), f"colour{i}") for i in range(n)]
    for u, v in _random_edges(rng, n, 0.3):
        model.add(colours[u] != colours[v])
    highest = model.new_int_var(0, n // 3, "highest")
    model.add_max_equality(highest, colours)
    model.minimize(highest)


def satisfiability(model: CpModel, rng: Random, scale: float) -> None:
    """Satisfy a random 3-SAT formula at the phase transition."""
    n = _between(140, 210, scale)
    atoms = [model.new_bool_var(f"x{i}") for i in range(n)]
    for _ in range(round(4.26 * n)):
        model.add_bool_or([x if rng.random() < 0.5 else ~x for x in rng.sample(atoms, 3)])


def jobshop(model: CpModel, rng: Random, scale: float) -> None:
    """Finish jobs, each a chain of tasks on different machines, as early as possible."""
    n = _between(9, 12, scale)
    horizon = 100 * n * n
    makespan = model.new_int_var(0, horizon, "makespan")
    tasks: list[list[object]] = [[] for _ in range(n)]
    for job in range(n):
        previous_end = 0
        for machine in rng.sample(range(n), n):
            start = model.new_int_var(0, horizon, f"start{job}_{machine}")
            duration = rng.randint(1, 99)
            tasks[machine].append(model.new_fixed_size_interval_var(start, duration, ""))
            model.add(start >= previous_end)
            previous_end = start + duration
        model.add(makespan >= previous_end)
    for on_one_machine in tasks:
        model.add_no_overlap(on_one_machine)
    model.minimize(makespan)


def knapsack(model: CpModel, rng: Random, scale: float) -> None:
    """Pack the most valuable items under several capacities."""
    n = _between(30, 60, scale)
    taken = [model.new_bool_var(f"take{i}") for i in range(n)]
    for _ in range(4):
        weights = [rng.randint(1, 100) for _ in taken]
        model.add(sum(w * x for w, x in zip(weights, taken, strict=True)) <= sum(weights) // 2)
    model.maximize(sum(rng.randint(1, 100) * x for x in taken))


def setcover(model: CpModel, rng: Random, scale: float) -> None:
    """Cover every element with the cheapest choice of sets."""
    n = _between(120, 400, scale)
    chosen = [model.new_bool_var(f"set{i}") for i in range(n)]
    for _ in range(n // 2):
        model.add_bool_or(rng.sample(chosen, 10))
    model.minimize(sum(rng.randint(1, 100) * x for x in chosen))


def salesman(model: CpModel, rng: Random, scale: float) -> None:
    """Find the shortest tour of random points in a square."""
    n = _between(14, 34, scale)
    cities = [(rng.uniform(0, 1000), rng.uniform(0, 1000)) for _ in range(n)]
    arcs = [(u, v, model.new_bool_var(f"arc{u}_{v}")) for u, v in permutations(range(n), 2)]
    model.add_circuit(arcs)
    model.minimize(sum(round(dist(cities[u], cities[v])) * used for u, v, used in arcs))


def vertexcover(model: CpModel, rng: Random, scale: float) -> None:
    """Touch every edge of a random graph with as few vertices as possible."""
    n = _between(50, 90, scale)
    chosen = [model.new_bool_var(f"vertex{i}") for i in range(n)]
    for u, v in _random_edges(rng, n, 0.12):
        model.add_bool_or([chosen[u], chosen[v]])
    model.minimize(sum(chosen))


def facilities(model: CpModel, rng: Random, scale: float) -> None:
    """Open warehouses and assign each shop to one, at the least total cost."""
    n = _between(10, 24, scale)
    opened = [model.new_bool_var(f"open{i}") for i in range(n)]
    costs = [rng.randint(100, 300) * warehouse for warehouse in opened]
    for shop in range(2 * n):
        supplies = [model.new_bool_var(f"supply{shop}_{i}") for i in range(n)]
        model.add_exactly_one(supplies)
        for supply, warehouse in zip(supplies, opened, strict=True):
            model.add_implication(supply, warehouse)
            costs.append(rng.randint(1, 100) * supply)
    model.minimize(sum(costs))


def magicsquare(model: CpModel, rng: Random, scale: float) -> None:
    """Fill a square with distinct numbers so that its lines have one sum."""
    n = _between(5, 8, scale)
    square = [[model.new_int_var(1, n * n, f"cell{i}_{j}") for j in range(n)] for i in range(n)]
    model.add_all_different(cell for row in square for cell in row)
    diagonals = ([square[i][i] for i in range(n)], [square[i][-1 - i] for i in range(n)])
    for line in (*square, *zip(*square, strict=True), *diagonals):
        model.add(sum(line) == n * (n * n + 1) // 2)
    model.add(square[0][1] == rng.randint(1, n * n))


FAMILIES: tuple[Callable[[CpModel, Random, float], None], ...] = (
    colouring,
    facilities,
    golomb,
    jobshop,
    knapsack,
    magicsquare,
    quasigroup,
    queens,
    salesman,
    satisfiability,
    setcover,
    vertexcover,
)
