"""Tune CP-SAT for generated rosters on all cores, and picture the report for the README.

    python benches/screenshot.py WORK docs/report.png [BUDGET]

It needs Chromium.
"""

import subprocess
import sys
from pathlib import Path

from working_problems import FAMILIES, model_of

import votary

FAMILY = "ward_roster"

if __name__ == "__main__":
    work, picture = (Path(name).resolve() for name in sys.argv[1:3])
    (instances := work / "instances").mkdir(parents=True, exist_ok=True)
    for number in range(18):
        model = model_of(FAMILY, FAMILIES[FAMILY].proved_size, number)
        model.export_to_file(str(instances / f"roster-{number}.pb"))
    budget = float(sys.argv[3]) if len(sys.argv) > 3 else 90
    study = votary.tune(instances, cutoff=3, budget=budget, out=work / "rosters")
    print(verdict := (study.folder / "verdict.txt").read_text())
    height = 925 + 21 * verdict.count("solver.parameters")
    options = ["--headless", "--no-sandbox", "--hide-scrollbars", "--disable-background-networking"]
    options += [f"--user-data-dir={work / 'browser'}", f"--window-size=1040,{height}"]
    page = (study.folder / "report.html").as_uri()
    subprocess.run(["chromium", *options, f"--screenshot={picture}", page], check=True)
