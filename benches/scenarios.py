"""Time reading a large scenario in each format, beside pandas and liac-arff, with peak memory.

Usage: python benches/scenarios.py [--instances N]
The peers only parse the two large files; Votary also checks them and joins them by name.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import votary

ALGORITHMS, ATTRIBUTES, CUTOFF = 30, 150, 3600
MEASURED = """
import re, time, {module}
start = time.process_time()
kept = {call}
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(f"{{time.process_time() - start:.1f}} s, {{int(peak) / 1024:,.0f}} MB")
"""
READERS = {
    "long CSV": (
        "votary.read_scenario('runs.csv', 'features.csv')",
        "[pandas.read_csv(name) for name in ('runs.csv', 'features.csv')]",
    ),
    "wide CSV": (
        f"votary.read_scenario('wide.csv', 'features.csv', cutoff={CUTOFF})",
        "[pandas.read_csv(name) for name in ('wide.csv', 'features.csv')]",
    ),
    "ASlib": (
        "votary.read_scenario('.')",
        "[arff.load(open(name)) for name in ('algorithm_runs.arff', 'feature_values.arff')]",
    ),
}


def write_scenario(folder, count):
    rng = np.random.default_rng(0)
    names = {"instance": [f"family{row % 200}/instance-{row}.xml" for row in range(count)]}
    runs = {f"solver-{n}": rng.lognormal(5, 3, count).round(3) for n in range(ALGORITHMS)}
    features = {f"attribute-{n}": rng.lognormal(0, 3, count).round(4) for n in range(ATTRIBUTES)}
    scenario = votary.read_scenario(names | runs, names | features, cutoff=CUTOFF)
    scenario.write_csv(folder)
    scenario.write_aslib(folder)
    rows = zip(scenario.instances, scenario.runtimes.tolist(), strict=True)
    lines = [("instance", *scenario.algorithms), *((name, *map(str, row)) for name, row in rows)]
    Path(folder, "wide.csv").write_text("\n".join(map(",".join, lines)))


def measure(call, folder):
    module = call.lstrip("[").partition(".")[0]
    code = MEASURED.format(module=module, call=call)
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True).strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--instances", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as folder:
        write_scenario(folder, parser.parse_args().instances)
        print("| format | Votary | pandas or liac-arff |\n|---|---|---|")
        for name, calls in READERS.items():
            print(f"| {name} | {' | '.join(measure(call, folder) for call in calls)} |", flush=True)


if __name__ == "__main__":
    main()
