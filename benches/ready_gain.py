"""What `votary solve` gains with no training, over CP-SAT's default on the same cores.

    python benches/ready_gain.py proofs WORK              # generated CP-SAT models
    python benches/ready_gain.py objectives WORK          # larger ones, at a limit of 2 s
    python benches/ready_gain.py long WORK                # those that suit it least, at 16 s
    python benches/ready_gain.py files WORK FOLDER...     # the command, on XCSP3 and MiniZinc
    python benches/ready_gain.py plot WORK                # the first two, as docs/gain.png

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
from matplotlib.figure import Figure
from ortools.sat.python.cp_model import CpModel
from ready_selector import GENERATED, fitted, public_files

import votary
from tuning import CORES, kept, solve
from votary.evaluation.splits import SPLITS
from votary.scenario.score import gaps
from votary.solving import ready

# The study ran the generated instances that are numbered from 0, and the middle file of a family.
FIRST_NUMBER, PLACE = 200, 0.25
NEED_LOCAL_SEARCH = (
    "assembly_stations",
    "deliveries",
    "exams",
    "late_orders",
    "service_calls",
    "sheet_cutting",
)
DEFAULT, OURS = "#8a8f98", "#1f6fb2"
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


def models(work, kind, limit, count, names=GENERATED):
    selector_for = selectors(work)
    for name in names:
        family = GENERATED[name]
        if not (size := family.proved_size if kind == "proofs" else family.unproved_size):
            continue
        ready.READY = selector_for(name)
        votary.solve(CpModel())  # Imports and loading are no part of a solve.
        made = [family.model(size, FIRST_NUMBER + number) for number in range(count)]
        runs = kept(work / kind / f"{name}.json", lambda x=made: [both_ways(y, limit) for y in x])
        yield name, runs, -1 if made[0].proto.objective.scaling_factor < 0 else 1


def times(work):
    """Return each family's seconds to a proof, by the default and by Votary."""
    return {
        name: [geometric_mean(run[way][0] for run in runs) for way in range(2)]
        for name, runs, _ in models(work, "proofs", limit=6, count=4)
    }


def percent_gaps(work, kind="objectives", limit=2, count=2, names=GENERATED):
    """Return each family's gaps to the better objective of the two ways."""
    rows = {}
    for name, runs, sign in models(work, kind, limit, count, names):
        found = sign * np.array([[objective for _, objective in run] for run in runs], float)
        best = np.fmin.reduce(found, axis=1, keepdims=True)
        rows[name] = 100 * np.where(np.isnan(found), 1, gaps(found, best)).mean(axis=0)
    return rows


def table(unit, rows, mean):
    print(f"| family | default ({unit}) | `votary.solve` ({unit}) |\n|---|---|---|")
    for name, row in {**rows, "mean": map(mean, zip(*rows.values(), strict=True))}.items():
        print("| {} | {:.3g} | {:.3g} |".format(name, *row))


def proofs(work, folders):
    table("s", times(work), geometric_mean)


def objectives(work, folders):
    table("% gap", percent_gaps(work), fmean)


def long(work, folders):
    table("% gap", percent_gaps(work, "long", 16, 1, NEED_LOCAL_SEARCH), fmean)


def plot(work, folders):
    speeds = {name: default / ours for name, (default, ours) in times(work).items()}
    names, gap = sorted(speeds, key=speeds.get, reverse=True), percent_gaps(work)
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    above, below = figure.subplots(2, sharex=True)
    above.bar(names, [speeds[name] - 1 for name in names], bottom=1, color=OURS)
    above.axhline(1, color=DEFAULT)
    above.set_yscale("log")
    above.set_yticks([0.3, 1, 3, 10, 30], ["0.3x", "1x", "3x", "10x", "30x"])
    above.set_title("Speed to a proof, against CP-SAT's default (higher is better)", loc="left")
    places = np.array([names.index(name) for name in gap])
    for way, (label, colour) in enumerate({"default": DEFAULT, "votary.solve": OURS}.items()):
        heights = [row[way] for row in gap.values()]
        below.bar(places + 0.4 * way - 0.2, heights, 0.4, color=colour, label=label)
    below.set_yscale("symlog", linthresh=1, linscale=0.5)
    below.set_yticks([0, 1, 10, 100], ["0%", "1%", "10%", "100%"])
    below.set_title(
        "Larger instances: gap to the better objective at 2 s (lower is better)", loc="left"
    )
    below.set_xticks(names, [name.replace("_", " ") for name in names], rotation=40, ha="right")
    below.legend(frameon=False, ncols=2, loc="upper center")
    for axes in above, below:
        axes.spines[["top", "right"]].set_visible(False)
        axes.minorticks_off()
        axes.margins(x=0.01)
    figure.savefig(Path(__file__).parents[1] / "docs" / "gain.png", dpi=110)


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
    kinds = {each.__name__: each for each in (proofs, objectives, long, files, plot)}
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", nargs="*", type=Path)
    options = parser.parse_args()
    kinds[options.kind](options.work, options.folders)


if __name__ == "__main__":
    main()
