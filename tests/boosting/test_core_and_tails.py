from pathlib import Path

import numpy as np
import pytest

from boosting.tables import friedman, signal
from votary import BoostedRegressor


def skewed(n_rows, seed):
    X = friedman(n_rows, seed=seed)[0]
    return X, signal(X) + np.random.default_rng(seed + 100).lognormal(0, 1.3, n_rows) * 2


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_absolute_deviation_wins_the_core_least_squares_the_tails_and_huber_lies_between(seed):
    train, (X, y) = skewed(20_000, seed), skewed(50_000, seed + 10)
    sizes = [
        np.abs(y - BoostedRegressor(loss, n_estimators=150, max_depth=4).fit(*train).predict(X))
        for loss in ("absolute_error", "huber", "squared_error")
    ]
    core, tail = ([np.quantile(size, share) for size in sizes] for share in (0.4, 0.95))
    assert core[0] < core[1] < core[2]
    assert tail[0] > tail[1] > tail[2]


@pytest.mark.slow
def test_the_notebook_runs_and_draws_both_plots(tmp_path):
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    notebook = nbformat.read(Path(__file__).parents[2] / "docs" / "losses.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2
