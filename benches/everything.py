"""Time each public function and subcommand, with its peak memory, at three sizes.

    python benches/everything.py [--only WORD ...] [--sizes SIZE ...] [--seed N]

The inputs are drawn anew from the seed. Every case runs in a process of its own: a function is
timed after its imports and inputs are ready, and a command from start to end.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import votary

# Constraints in an instance; instances in a scenario; rows in a table; instances in a study.
SIZES = {
    "small": (100, 100, 1_000, 10),
    "usual": (30_000, 1_000, 100_000, 50),
    "ten times": (300_000, 10_000, 1_000_000, 500),
}
ALGORITHMS = [f"solver{number}" for number in range(8)]
SOLVERS = "[solvers]\n" + "".join(
    f'{name}.command = ["sh", "-c", "exit 20 # {name}", "{{instance}}"]\n' for name in ALGORITHMS
)

INSTANCE = "instance = votary.read_instance('one.xml')"
TABLES = "votary.read_scenario('runs.csv', features='features.csv', cutoff=100)"
SCENARIO = f"scenario = {TABLES}"
SELECTOR = "selector = votary.load('selector.votary')"
ROW = f"{SELECTOR}; row = dict.fromkeys(selector.feature_names, 0.5)"
TABLE = "X, y = numpy.load('X.npy'), numpy.load('y.npy'); votary.BoostedRegressor"
BOOSTER = f"{TABLE}; model = votary.load('booster.votary')"
MODEL = """
from ortools.sat.python.cp_model import CpModel, CpSolver
model, solver, selector = CpModel(), CpSolver(), votary.load('cpsat.votary')
x = [model.new_int_var(0, 19, '') for _ in range(constraints // 5)]
for i in range(constraints):
    model.add(x[i % len(x)] + x[(7 * i + 1) % len(x)] <= 20 + i % 17)
"""
CPMPY = """
import cpmpy, votary.solving
x = cpmpy.intvar(0, 19, shape=constraints // 50 + 10)
pairs = [x[i % len(x)] + x[(7 * i + 1) % len(x)] for i in range(constraints // 10)]
model = cpmpy.Model([pair <= 20 + i % 17 for i, pair in enumerate(pairs)])
"""
MINIZINC = """
int: m; int: n = m div 5;
array[0..n - 1] of var 0..19: x;
constraint forall (i in 0..m - 1) (x[i mod n] + x[(7 * i + 1) mod n] <= 20 + i mod 17);
output ["\\(sum(x))"];
"""
SPARSE = """
import scipy.sparse
rng, width = numpy.random.default_rng(0), 200
places = numpy.arange(len(X)).repeat(5), rng.integers(width, size=5 * len(X))
X = scipy.sparse.csr_array((X[:, :5].ravel(), places), shape=(len(X), width))
"""
BUILDING = """
builder = votary.InstanceBuilder()
x = list(builder.array('x', constraints // 5, range(20)))
for i in range(constraints):
    builder.add(x[i % len(x)] + x[(7 * i + 1) % len(x)] <= 20 + i % 17)
builder.build()
"""
LOSS = """
class Cauchy(votary.Loss):
    def loss(self, y, prediction):
        return numpy.log1p((prediction - y) ** 2)
    def gradient(self, y, prediction):
        return 2 * (prediction - y) / (1 + (prediction - y) ** 2)
"""
RUN = "votary.run('many', 'solvers.toml', cutoff=10, out='study')"
FROM_TABLES = "runs.csv --features features.csv --cutoff 100"
RUNNING = "--solvers solvers.toml --cutoff 10"

FUNCTIONS = {
    "read_instance": ("votary.read_instance", INSTANCE),
    "Instance.primal_graph": (f"import networkx; {INSTANCE}", "instance.primal_graph()"),
    "Instance.check": (
        f"{INSTANCE}; zeros = dict.fromkeys(instance.variable_names(), 0)",
        "instance.check(zeros)",
    ),
    "InstanceBuilder": ("votary.InstanceBuilder", BUILDING),
    "Instance.save, for CP-SAT": (INSTANCE, "instance.save('saved.pb')"),
    "Instance.save, as FlatZinc": (INSTANCE, "instance.save('saved.fzn')"),
    "features": (f"{INSTANCE}; votary.features", "votary.features(instance)"),
    "read_scenario, CSV": ("votary.read_scenario", TABLES),
    "read_scenario, ASlib": ("votary.read_scenario", "votary.read_scenario('aslib')"),
    "run, with nothing missing": (RUN, RUN),
    "Study.scenario": (f"study = {RUN}; votary.Scenario", "study.scenario()"),
    "Scenario.subset": (SCENARIO, "scenario.subset(scenario.instances[::2])"),
    "Scenario.write_csv": (SCENARIO, "scenario.write_csv('written')"),
    "Scenario.write_aslib": (SCENARIO, "scenario.write_aslib('written')"),
    "Selector.fit": (SCENARIO, "votary.Selector().fit(scenario)"),
    "Selector.fit, the paper's panel on a tenth": (
        f"{SCENARIO}; import votary.selection.paper",
        "votary.Selector('paper').fit(scenario.subset(scenario.instances[::10]))",
    ),
    "Selector.save": (SELECTOR, "selector.save('copy.votary')"),
    "load": (SELECTOR, SELECTOR),
    "Selector.select, a dict": (ROW, "selector.select(row)"),
    "Selector.schedule, a dict": (ROW, "selector.schedule(row)"),
    "Selector.explain, a dict": (ROW, "selector.explain(row)"),
    "Selector.select_many": (f"{SELECTOR}; {SCENARIO}", "selector.select_many(scenario)"),
    "Selector.schedule_many": (f"{SELECTOR}; {SCENARIO}", "selector.schedule_many(scenario)"),
    "Selector.configure": (MODEL, "selector.configure(solver, model)"),
    "Selector.solve": (MODEL, "assert selector.solve(model)"),
    "solve, a CpModel": (f"{MODEL}votary.solve", "assert votary.solve(model)"),
    "solve, a CPMpy model of a tenth": (CPMPY, "assert votary.solve(model)"),
    "solve, with a limit of 0.2 s": ("votary.solve", "votary.solve('one.xml', time_limit=0.2)"),
    "evaluate": (f"{SCENARIO}; votary.evaluate", "votary.evaluate(scenario)"),
    "Report.to_html": (
        f"{SCENARIO}; report = votary.evaluate(scenario); report.to_html('page.html')",
        "report.to_html('page.html')",
    ),
    "BoostedRegressor.fit": (
        TABLE,
        "votary.BoostedRegressor(n_estimators=100).fit(X, y)",
    ),
    "BoostedRegressor.fit, a Python loss": (
        TABLE + LOSS,
        "votary.BoostedRegressor(Cauchy(), n_estimators=100).fit(X, y)",
    ),
    "BoostedRegressor.fit, censored": (
        f"{TABLE}; times = numpy.exp(y).clip(max=5)",
        "votary.BoostedRegressor('censored', n_estimators=100).fit(X, times, censored=times == 5)",
    ),
    "BoostedRegressor.fit, Poisson and monotone": (
        f"{TABLE}; counts = abs(y).round()",
        "votary.BoostedRegressor('poisson', n_estimators=100, monotonic_cst=[1] + [0] * 19)"
        ".fit(X, counts)",
    ),
    "BoostedRegressor.fit, 5 of 200 columns filled": (
        TABLE + SPARSE,
        "votary.BoostedRegressor(n_estimators=100).fit(X, y)",
    ),
    "BoostedClassifier.fit": (
        TABLE,
        "votary.BoostedClassifier(n_estimators=100).fit(X, y > 0)",
    ),
    "BoostedRegressor.predict": (BOOSTER, "model.predict(X)"),
    "BoostedRegressor.predict, a row": (f"{BOOSTER}; row = X[:1]", "model.predict(row)"),
    "BoostedRegressor.contributions, on a tenth": (BOOSTER, "model.contributions(X[::10])"),
    "testing.check_loss": (
        f"{LOSS}votary.testing.check_loss",
        "votary.testing.check_loss(Cauchy())",
    ),
}
COMMANDS = (
    "features one.xml",
    "features many",
    f"run many {RUNNING} --out study",
    "status study",
    "export study --csv exported",
    f"build many {RUNNING} --out study",
    f"train {FROM_TABLES} --out trained.votary --no-estimate",
    f"evaluate {FROM_TABLES} --report report.html",
    "select selector.votary one.xml",
    "select selector.votary many",
    "solve selector.votary one.xml --solvers solvers.toml",
    "solve easy.xml",
    "solve easy.mzn tenth.dzn",
    "convert one.xml one.pb",
    "convert one.xml one.fzn",
    "tune many --cutoff 1 --budget 5 --out tuned",
    "register selector.votary --solvers solvers.toml --folder registered",
)
TIMER = """
import numpy, timeit, votary
constraints = {constraints}
{setup}
timer = timeit.Timer({call!r}, globals=globals())
first = timer.timeit(1)
calls = min(int(0.1 / first), 1000)
print(min(first, timer.timeit(calls) / calls) if calls else first)
"""


def write_instance(path, constraints, rng):
    builder = votary.InstanceBuilder()
    cells = builder.array("x", max(constraints // 5, 10), range(20))
    for first, *offsets, kind in rng.integers(0, 1 << 30, (constraints, 5)).tolist():
        steps = np.cumsum([first, *(1 + offset % 3 for offset in offsets)]) % len(cells)
        a, b, c, d = (cells[step] for step in steps.tolist())
        if kind % 3 == 0:
            builder.all_different([a, b, c, d])
        else:
            builder.add(a + b <= c + kind % 20 if kind % 3 == 1 else abs(a - d) != kind % 7)
    builder.save(path)


def write_easy_instances(folder, constraints):
    """Write instances that need no search, so that solving them shows all else that it takes."""
    builder = votary.InstanceBuilder()
    x = list(builder.array("x", constraints // 5, range(20)))
    for i in range(constraints):
        builder.add(x[i % len(x)] + x[(7 * i + 1) % len(x)] <= 20 + i % 17)
    builder.save(folder / "easy.xml")
    (folder / "easy.mzn").write_text(MINIZINC)
    (folder / "tenth.dzn").write_text(f"m = {max(constraints // 10, 100)};")


def write_tables(folder, rows, rng):
    names = list(votary.features(next((folder / "many").iterdir())))
    values = rng.random((rows, len(names)))
    times = 10 ** (3 * values[:, : len(ALGORITHMS)] + rng.normal(0, 0.3, (rows, len(ALGORITHMS))))
    for name, header, table in ("runs", ALGORITHMS, times), ("features", names, values):
        lines = [
            ",".join([f"family{row % 20}/{row}", *(f"{cell:.4g}" for cell in cells)])
            for row, cells in enumerate(table.tolist())
        ]
        (folder / f"{name}.csv").write_text("\n".join([",".join(["instance", *header]), *lines]))


def write_inputs(folder, sizes, seed):
    (constraints, instances, rows, files), rng = sizes, np.random.default_rng(seed)
    write_instance(folder / "one.xml", constraints, rng)
    write_easy_instances(folder, constraints)
    (folder / "many").mkdir()
    for number in range(files):
        write_instance(folder / "many" / f"{'abcde'[number % 5] * 2}-{number}.xml", 100, rng)
    (folder / "solvers.toml").write_text(SOLVERS)
    write_tables(folder, instances, rng)
    scenario = votary.read_scenario(folder / "runs.csv", folder / "features.csv", cutoff=100)
    scenario.write_aslib(folder / "aslib")
    votary.Selector().fit(scenario).save(folder / "selector.votary")
    presets = {name: {"preset": "cpsat", "parameters": {}} for name in ALGORITHMS}
    votary.Selector().fit(replace(scenario, presets=presets)).save(folder / "cpsat.votary")
    X = rng.normal(size=(rows, 20)).astype(np.float32)
    y = X[:, 0] * X[:, 1] + np.sin(3 * X[:, 2]) + rng.normal(size=rows)
    np.save(folder / "X.npy", X)
    np.save(folder / "y.npy", y)
    votary.BoostedRegressor(n_estimators=100).fit(X[:5000], y[:5000]).save(
        folder / "booster.votary"
    )


def spawn(folder, *arguments):
    """Return a Python process's output, elapsed seconds and peak megabytes."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, stdout=output, stderr=subprocess.STDOUT
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        printed = output.read()
    if process.returncode:
        sys.exit(f"{arguments} failed:\n{printed}")
    return printed, seconds, usage.ru_maxrss / 1024


def cell(seconds, megabytes):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}, {megabytes:.0f} MB"


def time_function(folder, setup, call):
    program = TIMER.format(constraints=SIZES[folder.name][0], setup=setup, call=call)
    printed, _, peak = spawn(folder, "-c", program)
    return cell(float(printed.split()[-1]), peak)


def show(name, cells):
    print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[""], help="the cases whose name holds one")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--write", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        folder, size = options.write
        return write_inputs(Path(folder), SIZES[size], options.seed)

    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, size) for size in options.sizes]
        for folder in folders:
            folder.mkdir()
            # In a child, since a process inherits its parent's peak memory.
            script = [Path(__file__).resolve(), f"--seed={options.seed}"]
            spawn(folder, *script, "--write", folder, folder.name)
        print(f"| call | {' | '.join(options.sizes)} |\n|---|{'---|' * len(folders)}")
        for command in COMMANDS:
            if any(word in command for word in options.only):
                cells = [cell(*spawn(f, "-m", "votary", *command.split())[1:]) for f in folders]
                show(f"votary {command.split(' --')[0]}", cells)
        for name, (setup, call) in FUNCTIONS.items():
            if any(word in name for word in options.only):
                show(name, [time_function(folder, setup, call) for folder in folders])
    return None


if __name__ == "__main__":
    main()
