"""Time reading beside every other reader that is installed.

    python benches/reading.py [--constraints N] [INSTANCE ...]

Without instances, it generates one of each format with N constraints. Every reader gets the
uncompressed file, and neither Python's nor Java's start-up is counted.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

from votary import read_instance
from votary.instances import find_instances, format_of, write_decompressed

# Importing pycsp3 reads the command line and prints at exit, so it gets a process of its own.
PYCSP3 = """
import os, sys, time
path = sys.argv.pop()
from pycsp3.parser.xparser import ParserXCSP3
start = time.perf_counter()
ParserXCSP3(path)
print("seconds", time.perf_counter() - start, flush=True)
os._exit(0)
"""


def best_of(read, path):
    times = []
    while len(times) < 200 and (len(times) < 2 or sum(times) < 0.3):
        start = time.perf_counter()
        result = read(path)
        times.append(time.perf_counter() - start)
        del result
    return min(times)


def reported(pattern, *command):
    """The seconds that a program reports, or None if it is absent or cannot read the file."""
    if shutil.which(command[0]) is None:
        return None
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    found = re.search(pattern, run.stdout)
    return float(found[1]) if found else None


def xcsp3_peers(path):
    if package := find_spec("pycsp3"):
        jar = next(Path(package.origin).parent.glob("solvers/ace/*.jar"))
        timer = Path(__file__).with_suffix(".java")
        yield "ACE", reported(r"(?m)^(\d\S*)$", "java", "-cp", jar, timer, path)
        yield "pycsp3", reported(r"seconds (\S+)", sys.executable, "-c", PYCSP3, path)


def xcsp2_peers(path):
    yield "ElementTree (the XML alone)", best_of(ElementTree.parse, path)


def dimacs_peers(path):
    if find_spec("pysat"):
        from pysat.formula import CNF

        yield "PySAT", best_of(lambda path: CNF(from_file=path), path)
    yield "CaDiCaL", reported(r"parsed \d+ clauses in (\S+) seconds", "cadical", "-d", "0", path)


def flatzinc_peers(path):
    yield "Gecode", reported(r"initTime=(\S+)", "fzn-gecode", "-s", "-node", "1", path)


def minion_peers(path):
    yield "Minion", reported(r"Parsing Time: (\S+)", "minion", "-nodelimit", "0", path)


PEERS = {
    "xcsp3": xcsp3_peers,
    "xcsp2": xcsp2_peers,
    "dimacs": dimacs_peers,
    "flatzinc": flatzinc_peers,
    "minion": minion_peers,
}


def generate(count):
    """Yield the name and text of random instances with `count` constraints or table rows."""
    rng = random.Random(0)
    n = max(count // 10, 3)
    rows = [(*rng.sample(range(n), 3), rng.randrange(20)) for _ in range(count)]

    def lines(template):
        return "\n".join(template.format(*row) for row in rows)

    def declare(template):
        return "\n".join(map(template.format, range(n)))

    def xcsp3(constraints):
        return (
            f'<instance format="XCSP3" type="CSP"><variables><array id="x" size="[{n}]">0..{n}'
            f"</array></variables><constraints>{constraints}</constraints></instance>"
        )

    template = "<intension>le(add(%0,%1),add(%2,%3))</intension>"
    yield (
        "group.xml",
        xcsp3(f"<group>{template}{lines('<args>x[{}] x[{}] x[{}] {}</args>')}</group>"),
    )
    yield "separate.xml", xcsp3(lines("<intension>le(add(x[{}],x[{}]),add(x[{}],{}))</intension>"))
    tuples = "".join("({},{},{},{})".format(*row) for row in sorted(rows))
    yield (
        "table.xml",
        xcsp3(f"<extension><list>x[0..3]</list><supports>{tuples}</supports></extension>"),
    )
    variables = declare('<variable name="V{}" domain="D"/>')
    constraints = lines(
        '<constraint name="C" arity="3" scope="V{0} V{1} V{2}" reference="P">'
        "<parameters>V{0} V{1} V{2} {3}</parameters></constraint>"
    )
    yield (
        "version2.xml",
        (
            f'<instance><domains><domain name="D">0..99</domain></domains><variables>{variables}'
            '</variables><predicates><predicate name="P"><parameters>int A int B int C int D'
            "</parameters><expression><functional>le(add(A,B),add(C,D))</functional></expression>"
            f"</predicate></predicates><constraints>{constraints}</constraints></instance>"
        ),
    )
    yield (
        "linear.fzn",
        (
            f"array [1..3] of int: c = [1,1,-1];\n{declare('var 0..99: x{};')}\n"
            f"{lines('constraint int_lin_le(c,[x{},x{},x{}],{});')}\nsolve satisfy;\n"
        ),
    )
    yield (
        "linear.minion",
        (
            f"MINION 3\n**VARIABLES**\n{declare('BOUND x{} {{0..99}}')}\n**CONSTRAINTS**\n"
            f"{lines('weightedsumleq([1,1,-1],[x{},x{},x{}],{})')}\n**EOF**\n"
        ),
    )
    clauses = (" ".join(str(rng.choice([-1, 1]) * (x + 1)) for x in row[:3]) for row in rows)
    yield "random.cnf", f"p cnf {n} {count}\n" + " 0\n".join(clauses) + " 0\n"


def compare(name, path):
    ours = best_of(read_instance, path)
    peers = {peer: seconds for peer, seconds in PEERS[format_of(path)](os.fspath(path)) if seconds}
    listed = ", ".join(f"{peer} {seconds * 1e3:,.1f}" for peer, seconds in peers.items())
    ratio = f"{min(peers.values()) / ours:.1f}x" if peers else ""
    size = path.stat().st_size / 1e6
    print(f"| {name} | {size:.2f} | {ours * 1e3:,.2f} | {listed} | {ratio} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instances", nargs="*", type=Path)
    parser.add_argument("--constraints", type=int, default=200_000)
    options = parser.parse_args()
    print("| file | MB | Votary, ms | others, ms | against the fastest |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        if options.instances:
            for name, source in find_instances(options.instances).items():
                plain = Path(folder, re.sub(r"\.(gz|bz2|xz|lzma)$", "", source.name))
                write_decompressed(source, plain)
                compare(name, plain)
        else:
            for name, text in generate(options.constraints):
                Path(folder, name).write_text(text)
                compare(name, Path(folder, name))


if __name__ == "__main__":
    main()
