"""The default selector on public scenarios, scored independently."""

import importlib

import numpy as np
import pytest

import votary

pytestmark = pytest.mark.slow


def test_the_papers_own_data(shared, monkeypatch):
    monkeypatch.syspath_prepend(shared / "checks")
    result = importlib.import_module("closed_gap").measure(shared / "data/aslib/CSP-2010")
    assert result.single_pick >= 0.70
    assert result.scheduled >= 0.80


def test_a_quality_scenario_beats_the_single_best(shared):
    scenario = votary.read_scenario(shared / "data/aslib/OPENML-WEKA-2017")
    gained = 0.0
    for fold in np.unique(scenario.folds):
        selector = votary.Selector().fit(scenario.take(np.flatnonzero(scenario.folds != fold)))
        test = scenario.take(np.flatnonzero(scenario.folds == fold))
        picks = [test.algorithms.index(pick) for pick in selector.select_many(test)]
        gained += test.scores[:, test.algorithms.index(selector.single_best)].sum()
        gained -= test.scores[np.arange(len(picks)), picks].sum()
    assert gained > 0
