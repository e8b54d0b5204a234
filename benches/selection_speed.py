"""The time to fit, load and ask the default selector, beside ASF's multi-target forest.

Usage: python benches/selection_speed.py ASLIB/*     (needs `asf`)
       python benches/selection_speed.py --scale 10000 100000
Each time is the least of a few repeats. On a busy machine, --cpu counts CPU time over all threads.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from selection_peer import Peer

import votary
from votary.selection.outcomes import of_picks, of_schedules

HELD_OUT = 10_000
clock = time.perf_counter


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def least_seconds(work, repeats):
    def once():
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(repeats))


def each(ask, rows):
    return least_seconds(lambda: list(map(ask, rows)), 3) / len(rows)


def as_dicts(scenario):
    rows = scenario.features[:200].tolist()
    return [dict(zip(scenario.feature_names, row, strict=True)) for row in rows]


def start_up(selector, row):
    """Return the time to import, load and pick in a new interpreter, over NumPy's import."""
    with tempfile.TemporaryDirectory() as folder:
        selector.save(path := Path(folder, "model"))
        ours = f"import votary; nan = float('nan'); votary.load({str(path)!r}).select({row})"
        picking, importing = (
            least_seconds(lambda x=x: subprocess.run([sys.executable, "-c", x], check=True), 5)
            for x in (ours, "import numpy")
        )
    return picking / importing


def beside_the_peer(scenario):
    scenario = scenario.take(np.flatnonzero(scenario.folds != scenario.folds[0]))
    peer, rows, selector = Peer("forest", scenario), as_dicts(scenario), votary.Selector()
    one_row = peer.attributes[:1]
    return {
        "ASF fit, ms": 1e3 * least_seconds(peer.fit, 2),
        "fit, ms": 1e3 * least_seconds(lambda: selector.fit(scenario), 5),
        "ASF pick, µs": 1e6 * least_seconds(lambda: peer.select(one_row), 10),
        "pick, µs": 1e6 * each(selector.select, rows),
        "schedule, µs": 1e6 * each(selector.schedule, rows),
        "start-up / NumPy's": start_up(selector, rows[0]),
    }


def generated(count, n_algorithms=30, n_attributes=150):
    random = np.random.default_rng(0)
    attributes = random.normal(size=(count, n_attributes))
    logs = np.tanh(attributes[:, :8] @ random.normal(size=(8, n_algorithms))) * 2
    runtimes = np.exp(logs + random.normal(4, 1, (count, 1)) + random.normal(0, 0.3, logs.shape))
    names = {"instance": [f"i{row}" for row in range(count)]}
    return votary.read_scenario(
        names | {f"solver {at}": column for at, column in enumerate(runtimes.T)},
        names | {f"attribute {at}": column for at, column in enumerate(attributes.T)},
        cutoff=100,
    )


def at_scale(count):
    scenario, selector = generated(count + HELD_OUT), votary.Selector()
    # The last instances are held out.
    test, scenario = map(scenario.take, np.split(np.arange(count + HELD_OUT), [count])[::-1])
    seconds = least_seconds(lambda: selector.fit(scenario), 1)
    with tempfile.TemporaryDirectory() as folder:
        selector.save(path := Path(folder, "model"))
        size, loading = path.stat().st_size, least_seconds(lambda: votary.load(path), 3)
    picks = np.array([test.algorithms.index(name) for name in selector.select_many(test)])
    scheduled = of_schedules(test, selector.presolve, (), selector.schedule_many(test))
    single, perfect = test.scores.mean(axis=0).min(), test.scores.min(axis=1).mean()
    return {
        "fit, s": seconds,
        "file, MB": size / 1e6,
        "load, ms": 1e3 * loading,
        "gap closed by a pick": (single - of_picks(test, picks, ()).score.mean())
        / (single - perfect),
        "by a schedule": (single - scheduled.score.mean()) / (single - perfect),
        "pick, µs": 1e6 * each(selector.select, as_dicts(scenario)),
        "schedule, µs": 1e6 * each(selector.schedule, as_dicts(scenario)),
        "peak so far, MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3,
    }


def main():
    global clock
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--scale", type=int, nargs="+", default=[], metavar="INSTANCES")
    parser.add_argument("--cpu", action="store_true")
    options = parser.parse_args()
    clock = cpu_seconds if options.cpu else clock

    def show(name, figures):
        print(
            name, *(f"{key}: {value:.4g}" for key, value in figures.items()), sep=" | ", flush=True
        )

    for scenario in map(votary.read_scenario, options.folders):
        if scenario.cutoff:
            show(scenario.name, beside_the_peer(scenario))
    for count in options.scale:
        show(count, at_scale(count))


if __name__ == "__main__":
    main()
