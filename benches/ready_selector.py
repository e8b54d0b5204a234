"""Make the selector that `votary solve` uses when it is given none.

    python benches/ready_selector.py WORK FOLDER...

Each FOLDER holds a subfolder for each family of XCSP3, MiniZinc or DIMACS instances. The generated
families join them. All runs are kept in WORK, so the same command resumes. It takes about an hour
of CPU time, and needs CP-SAT, Gecode, ACE and CaDiCaL.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from classic_problems import FAMILIES as CLASSIC
from working_problems import FAMILIES as WORKING

import votary
from votary.instances import find_instances
from votary.progress import progress_bar
from votary.solvers import read_solvers
from votary.solvers.cpsat_workers import NAMED, STEERING
from votary.solving.ready import QUICK_START, READY

GENERATED = {**WORKING, **CLASSIC}
CUTOFF, PER_GENERATED_FAMILY, TUNING_SECONDS = 4, 3, 300
OWN_SEARCHES = ("no_lp", "max_lp", "core", "quick_restart_no_lp")
OTHER_SOLVERS = ("gecode", "ace", "cadical")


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


def scenario_of(work, folders):
    generated = generated_files(work)
    searches = {**{name: NAMED[name] for name in OWN_SEARCHES}, **tuned_searches(work, generated)}
    solvers = {name: {"preset": name} for name in OTHER_SOLVERS}
    for name, steering in searches.items():
        solvers[f"cpsat-{name}"] = {"preset": "cpsat", "parameters": QUICK_START | steering}
    files = {**generated, **public_files(folders, 0.5)}
    settings = {"out": work / "study", "families": by_family(files), "stages": progress_bar}
    return votary.run(files, solvers, cutoff=CUTOFF, **settings).scenario()
