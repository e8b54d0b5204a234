"""Set each member of the paper's panel beside WEKA's own, on the same inputs and partitions.

Usage: python benches/paper_weka.py ASLIB/CSP-2010 [--jar weka.jar] [--partitions N]
It needs Java and WEKA 3.6 (Debian's "weka"), the last series that holds all eighteen.

With CSP-2010, five partitions and WEKA 3.6.14, the mean penalties in seconds are as follows. One
timeout moves a penalty by about 1.5.

    member                 Votary    WEKA  same pick
    BayesNet                 35.1    36.2        99%
    BFTree                   18.4    25.7        93%
    ConjunctiveRule          44.8    57.8        81%
    DecisionTable            31.6    36.5        95%
    FT                       33.3    14.5        91%
    HyperPipes               54.9   624.4        24%
    IBk                      34.5    34.5       100%
    J48                      37.2    39.1        99%
    J48graft                 33.6    37.3        98%
    JRip                     35.0    17.2        88%
    LADTree                  23.0    37.6        92%
    MultilayerPerceptron     24.9    80.8        76%
    NBTree                   33.5    36.2        80%
    OneR                     25.2    45.2        88%
    PART                     40.1    38.4        88%
    RandomForest             16.4    23.5        93%
    RandomTree               32.0    40.6        87%
    REPTree                  21.2    19.5        91%
    the vote                 18.6    19.7
"""

import argparse
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

import votary
from votary.evaluation.splits import SPLITS
from votary.selection.costs import penalties

CLASSES = {
    "bayes": ["BayesNet"],
    "functions": ["MultilayerPerceptron"],
    "lazy": ["IBk"],
    "misc": ["HyperPipes"],
    "rules": ["ConjunctiveRule", "DecisionTable", "JRip", "OneR", "PART"],
    "trees": [
        *("BFTree", "FT", "J48", "J48graft", "LADTree", "NBTree"),
        *("RandomForest", "RandomTree", "REPTree"),
    ],
}
OPTIONS = {
    # The default of WEKA's Java interface; its command line would allow any number of parents.
    "BayesNet": ("-D", "-Q", "weka.classifiers.bayes.net.search.local.K2", "--", "-P", "1"),
    "RandomForest": ("-I", "10"),
}
FILES = ("-t", "train.arff", "-T", "test.arff", "-p", "0")


class Weka(ClassifierMixin, BaseEstimator):
    """Trains and predicts in one run of WEKA's command line."""

    def __init__(self, command):
        self.command = command

    def fit(self, X, y, sample_weight):
        self.classes_ = np.unique(y)
        tails = (f"{label},{{{weight}}}" for label, weight in zip(y, sample_weight, strict=True))
        self.training_ = self._arff(X, tails)
        return self

    def predict(self, X):
        return run_weka(self.command, self.training_, self._arff(X, "?" * len(X)))

    def _arff(self, rows, tails):
        lines = ["@relation runs", *(f"@attribute a{i} numeric" for i in range(rows.shape[1]))]
        lines += [f"@attribute best {{{','.join(map(str, self.classes_))}}}", "@data"]
        pairs = zip(rows.tolist(), tails, strict=True)
        return "\n".join(lines + [",".join([*map(repr, row), tail]) for row, tail in pairs]) + "\n"


@cache
def run_weka(command, training, test):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train.arff").write_text(training)
        Path(folder, "test.arff").write_text(test)
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    labels = re.findall(r"^\s*\d+\s+\S+\s+\d+:(\d+)", done.stdout, re.MULTILINE)
    if not labels:
        raise RuntimeError(f"{' '.join(command)}: {done.stderr}")
    return np.array(labels, int)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenario")
    parser.add_argument("--jar", type=Path, default=Path("/usr/share/java/weka.jar"))
    parser.add_argument("--partitions", type=int, default=10)
    arguments = parser.parse_args()
    java = ("java", "-XX:+UseSerialGC", "-cp", str(arguments.jar.resolve()))
    weka = {
        name: Weka((*java, f"weka.classifiers.{package}.{name}", *FILES, *OPTIONS.get(name, ())))
        for package, names in CLASSES.items()
        for name in names
    }
    scenario = votary.read_scenario(arguments.scenario)
    picks, lost = ({}, {}), []
    for train, test in SPLITS["paper"](scenario, np.random.default_rng(0))[: arguments.partitions]:
        held_out = scenario.take(test)
        lost.append(penalties(held_out))
        for panel, made in zip(("paper", weka), picks, strict=True):
            selector = votary.Selector(panel).fit(scenario.take(train))
            votes = {**selector.member_picks(held_out), "the vote": selector.select_many(held_out)}
            for name, algorithms in votes.items():
                made.setdefault(name, []).extend(map(scenario.algorithms.index, algorithms))
    lost = np.concatenate(lost)
    print("| member | penalty (s) | WEKA's (s) | same pick |\n|---|---|---|---|")
    for name in picks[0]:
        ours, theirs = (np.array(made[name]) for made in picks)
        means = (f"{lost[np.arange(len(lost)), made].mean():.1f}" for made in (ours, theirs))
        print(f"| {name} | {' | '.join(means)} | {(ours == theirs).mean():.0%} |")


if __name__ == "__main__":
    main()
