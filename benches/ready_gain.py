"""What `votary solve` gains with no training, over CP-SAT's default on the same cores.

    python benches/ready_gain.py proofs WORK              # generated CP-SAT models
    python benches/ready_gain.py objectives WORK          # larger ones, at a limit of 2 s
    python benches/ready_gain.py files WORK FOLDER...     # the command, on XCSP3 and MiniZinc

WORK is that of `ready_selector.py`. Each family is solved by a selector that was trained without
it. Results are kept in WORK, so the same command resumes. It needs an idle machine.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
from ortools.sat.python.cp_model import CpModel
from ready_selector import GENERATED, fitted, public_files

import votary
from tuning import CORES, kept, solve
from votary.evaluation.splits import SPLITS
from votary.scenario.score import gaps
from votary.solving import ready

# The study ran the generated instances that are numbered from 0, and the middle file of a family.
FIRST_NUMBER, PLACE = 200, 0.25
COMMAND = """import pathlib, sys, votary.cli, votary.solving.ready as ready
ready.READY = pathlib.Path(sys.argv.pop(1))
votary.cli.main()"""


def selectors(work):
    """Return a function from a family to the file of a selector that has not seen it."""
    scenario, paths = votary.read_scenario(work / "study"), {}
    for number, (train, test) in enumerate(SPLITS["family"](scenario, np.random.default_rng(0))):
        fitted(scenario.take(train)).save(path := work / f"without-{number}.votary")
        paths.update({scenario.families[row]: path for row in test})
    return lambda family: paths.get(family, path)


def both_ways(model, limit):
    start, result = time.perf_counter(), votary.solve(model, time_limit=limit)
    ours = time.perf_counter() - start if result.solved else limit, result.objective
    return solve(model, limit), ours


def models(work, kind, limit, count):
    selector_for = selectors(work)
    for name, family in GENERATED.items():
        if not (size := family.proved_size if kind == "proofs" else family.unproved_size):
            continue
        ready.READY = selector_for(name)
        votary.solve(CpModel())  # Imports and loading are no part of a solve.
        made = [family.model(size, FIRST_NUMBER + number) for number in range(count)]
        runs = kept(work / kind / f"{name}.json", lambda x=made: [both_ways(y, limit) for y in x])
        yield name, runs, -1 if made[0].proto.objective.scaling_factor < 0 else 1


def proofs(work, folders):
    print("| family | default (s) | `votary.solve` (s) | speed |\n|---|---|---|---|")
    ratios = {}
    for name, runs, _ in models(work, "proofs", limit=6, count=4):
        default, ours = (geometric_mean(run[way][0] for run in runs) for way in range(2))
        ratios[name] = default / ours
        print(f"| {name} | {default:.2f} | {ours:.2f} | {ratios[name]:.2f} |", flush=True)
    print(f"| geometric mean | | | {geometric_mean(ratios.values()):.2f} |")


def objectives(work, folders):
    print("| family | default (% gap) | `votary.solve` (% gap) |\n|---|---|---|")
    rows = []
    for name, runs, sign in models(work, "objectives", limit=2, count=2):
        found = sign * np.array([[objective for _, objective in run] for run in runs], float)
        best = np.fmin.reduce(found, axis=1, keepdims=True)
        rows.append(row := 100 * np.where(np.isnan(found), 1, gaps(found, best)).mean(axis=0))
        print(f"| {name} | {row[0]:.1f} | {row[1]:.1f} |", flush=True)
    print("| mean | {:.1f} | {:.1f} |".format(*map(fmean, zip(*rows, strict=True))))


def command(selector, path, limit, *own_selector):
    """Return the elapsed seconds of `votary solve`, and whether it settled the instance."""
    line = [sys.executable, "-c", COMMAND, selector, "solve", *own_selector, path]
    start = time.perf_counter()
    said = subprocess.run([*line, "--time-limit", str(limit)], capture_output=True, text=True)
    last = said.stderr.strip().rpartition("\n")[2]
    is_settled = any(f": {word}" in last for word in ("optimal", "satisfiable", "unsatisfiable"))
    return time.perf_counter() - start, is_settled, last


def files(work, folders, limit=4):
    # A selector of one algorithm runs the default through the same command and translation.
    empty = work / "generated" / "empty.pb"
    CpModel().export_to_file(str(empty))
    settings = {"cutoff": limit, "cores": CORES, "out": work / "default"}
    study = votary.run(empty, {"cpsat": {"preset": "cpsat"}}, **settings)
    votary.Selector().fit(study.scenario()).save(default := work / "default.votary")
    selector_for = selectors(work)
    print("| files | default: seconds (solved) | `votary solve` | time saved |\n|---|---|---|---|")
    for folder in folders:
        runs = [
            kept(
                work / "files" / f"{family}.json",
                lambda s=selector_for(family), p=path: [  # noqa: B008
                    command(s, p, limit, default),
                    command(s, p, limit),
                ],
            )
            for family, path in public_files([folder], PLACE).items()
        ]
        seconds, solved = np.array([[run[:2] for run in pair] for pair in runs]).sum(axis=0).T
        both = " | ".join(f"{x:.0f} ({y:.0f})" for x, y in zip(seconds, solved, strict=True))
        print(f"| {len(runs)} of {folder.name} | {both} | {1 - seconds[1] / seconds[0]:.0%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    kinds = {each.__name__: each for each in (proofs, objectives, files)}
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", nargs="*", type=Path)
    options = parser.parse_args()
    kinds[options.kind](options.work, options.folders)


if __name__ == "__main__":
    main()
