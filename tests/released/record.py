"""The questions that each stored file is asked, and the script that stored it with its answers.

Run under a release, this writes into the folder that it is given:

    python tests/released/record.py tests/released/0.1
"""

import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

import votary
from votary.boosting import ForestClassifier, ForestRegressor

ROWS = np.arange(200)
SIZE, DENSITY = ROWS * 37 % 101 + 1.0, ROWS * 53 % 97 / 97
FRAME = pd.DataFrame(
    {
        "size": np.where(ROWS % 13 == 0, np.nan, SIZE),
        "density": DENSITY,
        "kind": np.array(["tour", "roster", "größe"])[ROWS % 3],
        "site": [f"s{row % 41}" for row in ROWS],
    }
)
Y = np.log(SIZE) + 3 * DENSITY + (ROWS % 3 == 1) + ROWS % 41 // 20
TRAINING, NEW = slice(180), slice(180, None)
STUDY = Path(__file__).parents[1] / "study" / "released.sql"


def scenario(cutoff):
    names = [f"family{row % 6}/{row}.xml" for row in ROWS[:60]]
    size, density = SIZE[:60], DENSITY[:60]
    runs = {"dense": 90 * (1 - density), "sparse": 90 * density, "small": size**2 / 40}
    attributes = {"instance": names, "size": FRAME["size"][:60], "density": density}
    direction = {"cutoff": cutoff} if cutoff else {"maximize": True}
    return votary.read_scenario({"instance": names, **runs}, attributes, **direction)


def fitted():
    few, rows, y = {"n_estimators": 4, "max_depth": 3}, FRAME[TRAINING], Y[TRAINING]
    labels = np.array(["low", "middle", "high"])[np.digitize(y, [5, 7])]
    return {
        "selector": votary.Selector().fit(scenario(60)),
        "quality-selector": votary.Selector().fit(scenario(None)),
        "paper-selector": votary.Selector("paper3").fit(scenario(60)),
        "huber": votary.BoostedRegressor("huber", **few).fit(rows, y),
        "quantile": votary.BoostedRegressor("quantile", quantile=0.9, **few).fit(rows, y),
        "two-outputs": votary.BoostedRegressor(shared_trees=True, **few).fit(rows, np.c_[y, -y]),
        "three-classes": votary.BoostedClassifier(**few).fit(rows, labels),
        "forest": ForestRegressor(**few).fit(rows, y),
        "forest-classes": ForestClassifier(**few).fit(rows, y > 6),
    }


def ask_selector(selector):
    cases = FRAME[NEW][["size", "density"]].to_dict("records")
    names = ("algorithms", "single_best", "members", "importances", "cutoff", "feature_names")
    answers = {name: getattr(selector, name) for name in names}
    answers["picks"] = [selector.select(case) for case in cases]
    answers["votes"] = [selector.explain(case).votes for case in cases]
    if selector.cutoff:
        answers["plans"] = [selector.presolve + selector.schedule(case) for case in cases]
    return answers


def ask_trees(model):
    answers = {"predictions": model.predict(FRAME[NEW]), "settings": model.get_params()}
    if hasattr(model, "predict_proba"):
        answers["probabilities"] = model.predict_proba(FRAME[NEW])
    return {**answers, "importances": model.feature_importances_}


def ask_study(folder):
    with closing(sqlite3.connect(folder / "study.sqlite")) as database:
        database.executescript(STUDY.read_text())
    study = votary.Study(folder)
    table = study.scenario()
    names = ("instances", "algorithms", "families", "performance", "solved", "cutoff")
    return {
        "runs": [asdict(run) for run in study.runs()],
        "statuses": study.summary().statuses,
        "attributes": dict(zip(table.feature_names, table.features.T, strict=True)),
        **{name: getattr(table, name) for name in names},
    }


def ask(path):
    """Return the answers of a model file, or of the study, as plain JSON values."""
    with tempfile.TemporaryDirectory() as folder:
        if path == STUDY:
            answers = ask_study(Path(folder))
        else:
            answers = (ask_selector if "selector" in path.name else ask_trees)(votary.load(path))
    return json.loads(json.dumps(answers, default=np.ndarray.tolist))


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(exist_ok=True)
    for name, model in fitted().items():
        model.save(out / f"{name}.votary")
    files = [*sorted(out.glob("*.votary")), STUDY]
    lines = (f'"{path.name}": {json.dumps(ask(path))}' for path in files)
    (out / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
