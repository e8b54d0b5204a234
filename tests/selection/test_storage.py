import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import votary
from selection import toys
from votary import Selector, model_file
from votary._core.selection import Model

PRESETS = {"a": {"preset": "cpsat", "parameters": {"linearization_level": 0}}}


def same_answers(first, second, scenario):
    questions = ("select_many", "member_picks", "schedule_many")
    return all(getattr(first, ask)(scenario) == getattr(second, ask)(scenario) for ask in questions)


def test_a_loaded_selector_is_the_saved_one(unseen, tmp_path):
    scenario = toys.bands(presets=PRESETS, algorithms=("<a>", "=é,", "a"), feature_version=3)
    saved = Selector(random_state=5, exclude=["x3"]).fit(scenario)
    saved.estimate = {"closed_gap": 0.5, "interval": [0.25, 0.75]}
    saved.save(tmp_path / "model")
    loaded = votary.load(tmp_path / "model")
    assert same_answers(loaded, saved, unseen)
    for name in ("presolve", "presets", "estimate", "importances", "feature_groups", "exclude"):
        assert getattr(loaded, name) == getattr(saved, name)
    assert loaded.explain(toys.rows(unseen)[0]) == saved.explain(toys.rows(unseen)[0])
    assert same_answers(loaded.unfitted().fit(scenario), saved, unseen)


@pytest.mark.parametrize("changes", [{"costs": 1000.0}, {"cutoff": None}])
def test_selectors_without_attributes_or_without_a_cutoff_are_saved(changes, unseen, tmp_path):
    saved = Selector().fit(toys.bands(**changes))
    saved.save(tmp_path / "model")
    assert votary.load(tmp_path / "model").select_many(unseen) == saved.select_many(unseen)


def test_a_selector_pickles(selector, unseen):
    copy = pickle.loads(pickle.dumps(selector))
    assert same_answers(copy, selector, unseen)
    assert copy.select(toys.rows(unseen)[0]) == selector.select_many(unseen)[0]


def test_a_new_fit_forgets_the_old_estimate():
    selector = Selector()
    selector.estimate = {"closed_gap": 1.0}
    assert selector.fit(toys.bands(30)).estimate is None


def test_a_file_of_format_one_still_gives_its_answers():
    folder = Path(__file__).parent / "stored"
    selector = votary.load(folder / "format-1.votary")
    cases = json.loads((folder / "format-1.json").read_text())
    assert len({case["pick"] for case in cases}) > 1
    for case in cases:
        assert selector.select(case["attributes"]) == case["pick"]
        assert selector.explain(case["attributes"]).votes == case["votes"]
        assert dict(selector.schedule(case["attributes"])) == pytest.approx(dict(case["schedule"]))


@pytest.mark.parametrize(
    "change",
    [
        {"algorithms": ["a", "b"]},
        {"algorithms": [1, 2, "a"], "single_best": "a"},
        {"single_best": "z"},
        {"attributes": {}},
        {"attributes": None},
        {"cutoff": 0},
        {"panel": "other"},
    ],
)
def test_a_description_that_does_not_fit_is_refused(selector, change, tmp_path, monkeypatch):
    save = model_file.save
    monkeypatch.setattr(model_file, "save", lambda *x: save(*x[:2], x[2] | change, x[3]))
    selector.save(tmp_path / "model")
    with pytest.raises(ValueError, match="model"):
        votary.load(tmp_path / "model")


@pytest.mark.slow
def test_the_file_stops_growing_with_the_instances(unseen, tmp_path):
    sizes = []
    for count in 70_000, 140_000:
        Selector().fit(toys.bands(count)).save(tmp_path / "model")
        sizes.append((tmp_path / "model").stat().st_size)
        assert toys.accuracy(votary.load(tmp_path / "model"), unseen) == 1
    assert sizes[1] < 1.1 * sizes[0]


def test_damaged_bytes_are_refused_or_harmless():
    stored = Selector().fit(toys.bands(12, n_algorithms=2, n_attributes=2))._fitted.panel.to_bytes()
    random, refused = np.random.default_rng(0), 0
    for _ in range(2000):
        damaged = bytearray(stored)
        damaged[random.integers(len(stored))] = random.choice([0, 1, 127, 128, 255])
        try:
            model = Model(bytes(damaged))
            model.pick((0.5, 0.5)), model.schedule((1.5, np.nan), None)
        except ValueError:
            refused += 1
    assert refused > 200
