"""Time measuring a model in memory against building it in Python: python benches/hosts.py [N]."""

import random
import sys
import time

import cpmpy as cp
from ortools.sat.python import cp_model

from votary.attributes import GROUPS, measure

REPEATS = 7
SELECTIONS = {
    "counts": ["size", "kinds", "terms", "alldifferent"],
    "counts, graph": ["size", "kinds", "terms", "alldifferent", "graph"],
    "all but SAC": [group for group in GROUPS if group != "sac"],
}


class CpSat:
    def __init__(self, n):
        self.model = model = cp_model.CpModel()
        self.x = [model.new_int_var(0, 49, f"x{i}") for i in range(n)]
        self.b = [model.new_bool_var(f"b{i}") for i in range(n)]
        self.add, self.all_different = model.add, model.add_all_different

    def clause(self, p, q, r):
        self.model.add_bool_or([p, q, r])

    def implies(self, switch, condition):
        self.model.add(condition).only_enforce_if(switch)


class Cpmpy:
    def __init__(self, n):
        self.model = cp.Model()
        self.x, self.b = cp.intvar(0, 49, shape=n, name="x"), cp.boolvar(shape=n, name="b")
        self.add = self.model.add

    def all_different(self, items):
        self.add(cp.AllDifferent(items))

    def clause(self, p, q, r):
        self.add(p | q | r)

    def implies(self, switch, condition):
        self.add(switch.implies(condition))


def colouring(host, v, _):
    host.add(host.x[v[0]] != host.x[v[1]])


def scheduling(host, v, c):
    host.implies(host.b[v[2]], host.x[v[0]] + c[0] <= host.x[v[1]])


def knapsacks(host, v, c):
    host.add(sum(c[i] * host.x[v[i]] for i in range(5)) <= 25 * sum(c))


def clauses(host, v, _):
    host.clause(host.b[v[0]], ~host.b[v[1]], host.b[v[2]])


def mixed(host, v, c):
    if c[4] == 1:
        host.all_different([host.x[i] for i in v])
    else:
        (colouring, scheduling, knapsacks, clauses)[c[4] % 4](host, v, c)


def fastest(action, repeats=REPEATS):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = action()
        times.append(time.perf_counter() - start)
    return min(times), result


def report(host_type, state, rows):
    def build():
        host = host_type(len(rows) // 10)
        for row in rows:
            state(host, *row)
        return host.model

    building, model = fastest(build, 3)
    cells = [host_type.__name__, state.__name__, f"{building * 1e3:.0f} ms"]
    for groups in SELECTIONS.values():
        seconds, _ = fastest(lambda groups=groups: measure(model, groups=groups))
        cells.append(f"{seconds * 1e3:.1f} ms ({seconds / building:.2f})")
    cells.append(f"{measure(model, groups='sac').costs['sac'] * 1e3:.0f} ms")
    print("|", " | ".join(cells), "|", flush=True)


def main(m=10_000):
    rng = random.Random(0)
    rows = [(rng.sample(range(m // 10), 5), rng.choices(range(1, 21), k=5)) for _ in range(m)]
    print("| host | model | building |", " | ".join(SELECTIONS), "| SAC alone |")
    print("|---" * (4 + len(SELECTIONS)) + "|")
    for host_type in CpSat, Cpmpy:
        for state in colouring, clauses, scheduling, knapsacks, mixed:
            report(host_type, state, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
