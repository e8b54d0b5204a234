"""Make the selector that `votary solve` uses when it is given none.

    python benches/ready_selector.py WORK FOLDER...

Each FOLDER holds a subfolder for each family of XCSP3, MiniZinc or DIMACS instances. The generated
families join them. All runs are kept in WORK, so the same command resumes. It takes about an hour
of CPU time, and needs CP-SAT, Gecode and CaDiCaL.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from classic_problems import FAMILIES as CLASSIC
from working_problems import FAMILIES as WORKING

import votary
from votary.instances import find_instances
from votary.progress import progress_bar
from votary.solvers import read_solvers
from votary.solvers.cpsat_workers import NAMED, STEERING
from votary.solving.ready import QUICK_START, READY, anchor_of

GENERATED = {**WORKING, **CLASSIC}
CUTOFF, PER_GENERATED_FAMILY, TUNING_SECONDS = 4, 3, 300
OTHER_SOLVERS = ("gecode", "cadical")
SLOW_GROUPS = ("clustering", "overlap", "sac", "symmetry", "tightness")


def public_files(folders, place):
    """Return one file of each family, at this fraction of the way through its sorted names."""
    families = defaultdict(list)
    for folder in folders:
        for path in find_instances(folder).values():
            families[f"{folder.name}-{path.relative_to(folder).parts[0]}"].append(path)
    return {family: paths[int(place * len(paths))] for family, paths in families.items()}


def generated_files(work):
    files = {}
    for name, family in GENERATED.items():
        for number in range(PER_GENERATED_FAMILY):
            files[f"{name}/{number}"] = path = work / "generated" / name / f"{number}.pb"
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                family.model(family.proved_size, number).export_to_file(str(path))
    return files


def by_family(files):
    return {name: name.partition("/")[0] for name in files}


def tuned_searches(work, files):
    """Return what `tune` finds, cut down to what subsolvers of one search may differ in."""
    if not (found := work / "tuning" / "tuned.toml").exists():
        solvers = {"cpsat": {"preset": "cpsat", "parameters": QUICK_START}}
        limits = {"cutoff": 1, "budget": TUNING_SECONDS, "cores": 1}
        votary.tune(files, solvers, **limits, out=found.parent, families=by_family(files))
    searches = []
    for configuration in read_solvers(found).values():
        steering = {k: v for k, v in configuration.parameters.items() if k in STEERING}
        if steering and steering not in [*searches, *NAMED.values()]:
            searches.append(steering)
    return {f"tuned_{number}": each for number, each in enumerate(searches, 1)}


def cpsat(searches):
    return {
        f"cpsat-{name}": {"preset": "cpsat", "parameters": QUICK_START | steering}
        for name, steering in searches.items()
    }


def study(work, files, solvers):
    settings = {"families": by_family(files), "memory": 6 << 30, "stages": progress_bar}
    return votary.run(files, solvers, cutoff=CUTOFF, out=work / "study", **settings).scenario()


def fitted(scenario):
    """Train on each algorithm's time to a proof when the anchor runs beside it."""
    seconds = np.where(scenario.solved, scenario.runtimes, np.inf)
    anchors = [scenario.algorithms.index(anchor_of(bool(sense))) for sense in scenario.senses]
    seconds = np.minimum(seconds, np.take_along_axis(seconds, np.c_[anchors], axis=1))
    runs = {"performance": np.minimum(seconds, CUTOFF), "solved": np.isfinite(seconds)}
    pairs = replace(scenario, **runs, objectives=None, senses=None, lateness=None, default=None)
    return votary.Selector(exclude=SLOW_GROUPS).fit(pairs, confirmed=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", nargs="+", type=Path)
    options = parser.parse_args()
    work, generated = options.work, generated_files(options.work)
    files = {**generated, **public_files(options.folders, 0.5)}
    solvers = {name: {"preset": name} for name in OTHER_SOLVERS}
    solvers |= cpsat({name: NAMED[name] for name in ("no_lp", "max_lp")})
    first = study(work, files, solvers)
    # Instances that none of these solves would take most of the time, and teach little.
    files = {name: files[name] for name in np.array(first.instances)[first.solved.any(axis=1)]}
    for_tuning = {x: generated[x] for x in generated if not GENERATED[x.split("/")[0]].held_back}
    solvers |= cpsat({name: NAMED[name] for name in ("core", "default_lp")})
    solvers |= cpsat(tuned_searches(work, for_tuning))
    (selector := fitted(study(work, files, solvers))).save(READY)
    print(f"{selector} in {READY}, of {READY.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
