"""Time the attributes beside igraph, networkx and pycsp3, in CPU seconds on one thread.

python benches/attributes.py graph [INSTANCE ...]   # without any, generated instances
python benches/attributes.py total FOLDER           # of XCSP3 files
python benches/attributes.py sac FOLDER
python benches/attributes.py scale
"""

import contextlib
import math
import multiprocessing
import os
import random
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

import votary
from votary.attributes import GROUPS, primal_edges
from votary.instances import find_instances, write_decompressed

BUT_SAC = [group for group in GROUPS if group != "sac"]
NETWORKX_CAP = 3.0


def cpu_seconds(action, *arguments, repeats=1, **options):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        action(*arguments, **options)
        times.append(time.process_time() - start)
    return min(times)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    row(*cells)
    print("|---" * len(cells) + "|")


def by_igraph(n, edges):
    import igraph

    graph = igraph.Graph(n, edges)
    return graph.degree(), graph.coreness(), graph.transitivity_avglocal_undirected(mode="zero")


def by_networkx(n, edges):
    import networkx as nx

    graph = nx.empty_graph(n)
    graph.add_edges_from(edges)
    return nx.core_number(graph), nx.average_clustering(graph)


def capped(seconds, action, *arguments):
    """The CPU seconds of an action, or the cap if it takes longer."""

    def stop(*_):
        raise TimeoutError

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    with contextlib.suppress(TimeoutError):
        seconds = cpu_seconds(action, *arguments)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return seconds


def xcsp3(variables, constraints):
    return (
        f'<instance format="XCSP3" type="CSP"><variables><array id="x" size="{variables[0]}">'
        f"{variables[1]}</array></variables><constraints>{constraints}</constraints></instance>"
    )


def random_group(n, m, arity, template):
    rng = random.Random(0)
    scopes = (" ".join(f"x[{v}]" for v in rng.sample(range(n), arity)) for _ in range(m))
    rows = "".join(f"<args>{scope}</args>" for scope in scopes)
    return xcsp3((f"[{n}]", "0..19"), f"<group>{template}{rows}</group>")


def written(folder, texts):
    for name, text in texts.items():
        Path(folder, name + ".xml").write_text(text)
    return {name: Path(folder, name + ".xml") for name in texts}


TERNARY = "<intension>le(add(%0,%1),%2)</intension>"


def graph(folder, *paths):
    """The peers are handed the edges ready, while Votary starts from the scopes."""
    generated = {
        "sparse": random_group(50_000, 200_000, 3, TERNARY),
        "dense": random_group(2_000, 300_000, 2, "<intension>ne(%0,%1)</intension>"),
        "long scopes": random_group(5_000, 600, 50, "<allDifferent>%...</allDifferent>"),
        "Latin square": xcsp3(
            ("[70][70]", "1..70"), "<allDifferent><matrix>x[][]</matrix></allDifferent>"
        ),
    }
    heading("instance", "edges", "Votary", "igraph", "networkx")
    for name, path in (find_instances(paths) if paths else written(folder, generated)).items():
        instance = votary.read_instance(path)
        n, edges = instance.n_variables, primal_edges(instance).tolist()
        groups = ["graph", "clustering"]
        ours = cpu_seconds(votary.features, instance, groups=groups, n_jobs=1, repeats=5)
        igraph = cpu_seconds(by_igraph, n, edges, repeats=2)
        networkx = capped(cap := max(NETWORKX_CAP, 200 * ours), by_networkx, n, edges)
        row(
            name,
            f"{len(edges):,}",
            f"{ours * 1e3:.1f} ms",
            f"{igraph * 1e3:.0f} ms ({igraph / ours:.1f}x)",
            f"{'over ' * (networkx == cap)}{networkx:.1f} s ({networkx / ours:.0f}x)",
        )


def total(folder, *paths):
    del sys.argv[1:]  # pycsp3 reads them when imported.
    from pycsp3.parser.xparser import ParserXCSP3

    ours = parsing = graphs = files = 0
    for path in find_instances(paths).values():
        write_decompressed(path, plain := str(Path(folder, "plain.xml")))
        with contextlib.suppress(Exception, SystemExit), contextlib.redirect_stdout(None):
            parsing += cpu_seconds(ParserXCSP3, plain)
            ours += cpu_seconds(votary.features, plain, groups=BUT_SAC, n_jobs=1)
            instance = votary.read_instance(plain)
            edges = primal_edges(instance).tolist()
            graphs += capped(NETWORKX_CAP, by_networkx, instance.n_variables, edges)
            files += 1
    heading("files that pycsp3 reads", "Votary", "pycsp3", "networkx, capped", "ratio")
    seconds = (f"{part:.2f} s" for part in (ours, parsing, graphs))
    row(files, *seconds, f"{(parsing + graphs) / ours:.0f}x")


def sac(_, *paths):
    times, exact, missing = [], 0, 0
    for path in find_instances(paths).values():
        instance, start = votary.read_instance(path), time.process_time()
        values = votary.features(instance, groups="sac", n_jobs=1)
        times.append(time.process_time() - start)
        exact += values["sac_exact"] == 1
        missing += math.isnan(values["sac_literals"])
    heading("files", "exact", "estimated", "not measured", "median", "90%", "longest", "total")
    figures = statistics.median(times), statistics.quantiles(times, n=10)[-1], max(times)
    milliseconds = (f"{seconds * 1e3:.1f} ms" for seconds in figures)
    estimated = len(times) - exact - missing
    row(len(times), exact, estimated, missing, *milliseconds, f"{sum(times):.1f} s")


def measure_alone(path):
    seconds = [cpu_seconds(votary.features, path, groups=it, n_jobs=1) for it in (BUT_SAC, None)]
    return seconds, int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def scale(folder):
    generated = {
        f"alldifferent over {n:,}": xcsp3(
            (f"[{n}]", f"1..{2**40}"), "<allDifferent>x[]</allDifferent>"
        )
        for n in (100_000, 1_000_000)
    } | {f"{m:,} constraints": random_group(m // 5, m, 3, TERNARY) for m in (100_000, 1_000_000)}
    heading("instance", "reading and all but SAC", "with SAC", "peak memory")
    for name, path in written(folder, generated).items():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds, kilobytes = pool.apply(measure_alone, [path])
        row(name, *(f"{part:.2f} s" for part in seconds), f"{kilobytes / 1024:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (graph, total, sac, scale)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        parts[sys.argv[1]](scratch, *sys.argv[2:])
    os._exit(0)  # pycsp3 prints at exit.
