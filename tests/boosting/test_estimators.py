import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from boosting.tables import friedman, rmse, signal
from votary import BoostedClassifier, BoostedRegressor
from votary.boosting import ForestClassifier, ForestRegressor

X, Y = friedman(1000)
UNSEEN, UNSEEN_Y = friedman(3000, seed=1)


@pytest.mark.parametrize(
    "estimator",
    [
        BoostedRegressor(),
        BoostedRegressor("huber", n_estimators=30),
        BoostedRegressor("absolute_error", n_estimators=30),
        BoostedClassifier(),
        BoostedClassifier(n_estimators=30, shared_trees=True),
        ForestRegressor(20),
        ForestClassifier(20),
    ],
    ids=repr,
)
def test_scikit_learns_checks_pass(estimator):
    check_estimator(estimator, on_skip=None)


def test_a_grid_search_over_a_pipeline_finds_the_deeper_trees():
    pipeline = make_pipeline(StandardScaler(), BoostedRegressor(n_estimators=30))
    search = GridSearchCV(pipeline, {"boostedregressor__max_depth": [1, 4]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"boostedregressor__max_depth": 4}


def test_the_defaults_beat_the_customary_settings():
    tuned, plain = (BoostedRegressor(n_estimators=n).fit(X, Y).predict(UNSEEN) for n in (None, 100))
    assert rmse(tuned, signal(UNSEEN)) < 0.95 * rmse(plain, signal(UNSEEN))


@pytest.mark.parametrize("n_rows", [50, 90])
def test_the_defaults_suit_a_tiny_table(n_rows):
    def error(model):
        tables = (friedman(n_rows, 10, seed) for seed in range(4))
        unseen = friedman(500, 10, seed=9)[0]
        return sum(rmse(model.fit(*table).predict(unseen), signal(unseen)) for table in tables)

    assert error(BoostedRegressor()) < 1.05 * error(GradientBoostingRegressor(random_state=0))


def test_the_defaults_find_a_small_class_in_a_tiny_table():
    model = BoostedClassifier().fit(X[:40], X[:40, 0] < 0.1)
    assert model.score(UNSEEN, UNSEEN[:, 0] < 0.1) > 0.95


def test_the_defaults_keep_a_threshold_sharp():
    def steps(X):
        return 5.0 * (X[:, 0] > 0.83) * (X[:, 1] > 0.2) + 3 * (X[:, 2] > 0.95)

    y = steps(X) + np.random.default_rng(0).normal(0, 0.1, len(X))
    models = BoostedRegressor(), BoostedRegressor(max_cuts=4, max_features=0.5)
    chosen, smooth = (np.abs(it.fit(X, y).predict(UNSEEN) - steps(UNSEEN)).mean() for it in models)
    assert chosen < 0.7 * smooth


def test_the_defaults_find_nothing_in_noise():
    noises = np.random.default_rng(0).normal(size=(5, len(X)))
    assert np.mean([BoostedRegressor().fit(X, it).predict(UNSEEN).std() for it in noises]) < 0.1


@pytest.mark.parametrize("loss", ["squared_error", "huber"])
def test_early_stopping_keeps_about_the_best_round(loss):
    settings = {"loss": loss, "n_estimators": 600, "learning_rate": 0.2}
    stopped = BoostedRegressor(early_stopping=True, **settings).fit(X, Y)
    errors = [
        rmse(it, UNSEEN_Y) for it in BoostedRegressor(**settings).fit(X, Y).staged_predict(UNSEEN)
    ]
    assert stopped.n_estimators_ < 150
    assert errors[stopped.n_estimators_ - 1] < min(1.03 * min(errors), errors[-1])


def test_a_class_of_one_row_survives_early_stopping():
    y = np.where(np.arange(len(Y)) == 5, "rare", np.where(Y > 12, "high", "low"))
    model = BoostedClassifier().fit(X, y)
    assert list(model.classes_) == ["high", "low", "rare"]
    assert model.score(UNSEEN, np.where(UNSEEN_Y > 12, "high", "low")) > 0.85


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("shared_trees", [False, True])
def test_each_stage_is_the_model_of_that_many_rounds(n_classes, shared_trees):
    y = (Y // 5 % n_classes).astype(int)
    long, short = (
        BoostedClassifier(n_estimators=n, shared_trees=shared_trees).fit(X, y) for n in (7, 3)
    )
    for method in ("predict", "predict_proba", "decision_function"):
        stages = list(getattr(long, f"staged_{method}")(X))
        assert len(stages) == 7
        assert_array_equal(stages[2], getattr(short, method)(X))


@pytest.mark.parametrize("quantile", [0.1, 0.9])
def test_a_quantile_has_its_share_of_unseen_targets_below_it(quantile):
    model = BoostedRegressor("quantile", quantile=quantile).fit(*friedman(5000))
    assert np.mean(model.predict(UNSEEN) > UNSEEN_Y) == pytest.approx(quantile, abs=0.04)


def test_each_output_is_fitted_as_if_alone():
    y = np.c_[Y, 1e6 * X[:, 4]]
    model = BoostedRegressor("huber", n_estimators=10)
    assert_allclose(model.fit(X, y).predict(X).T, [model.fit(X, it).predict(X) for it in y.T])


def test_importances_point_at_the_columns_that_matter():
    importances = BoostedRegressor(n_estimators=30).fit(X, Y).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert importances.argmax() == 3
    assert importances[4] < 0.02


@pytest.mark.parametrize("setting", [{"subsample": 0.5}, {"max_features": 0.5}, {"max_cuts": 4}])
def test_the_seed_decides_the_sampling(setting):
    def predict(seed):
        return BoostedRegressor(n_estimators=5, random_state=seed, **setting).fit(X, Y).predict(X)

    assert_array_equal(predict(1), predict(1))
    assert not np.array_equal(predict(1), predict(2))


@pytest.mark.parametrize(
    "model", [BoostedRegressor(n_estimators=5, subsample=0.5), ForestRegressor(3)]
)
def test_without_a_seed_numpys_global_generator_decides(model):
    first, second = (model.fit(X, Y).predict(UNSEEN) for _ in range(2))
    assert not np.array_equal(first, second)
    np.random.seed(0)  # noqa: NPY002
    assert_array_equal(model.fit(X, Y).predict(UNSEEN), first)


@pytest.mark.parametrize(
    ("limits", "n_leaves"), [({"max_depth": 3}, 8), ({"max_leaf_nodes": 5}, 5)]
)
def test_a_tree_keeps_to_its_limits(limits, n_leaves):
    predictions = BoostedRegressor(n_estimators=1, **limits).fit(X, Y).predict(X)
    sizes = np.unique(predictions, return_counts=True)[1]
    assert len(sizes) == n_leaves
    assert sizes.min() >= 20


@pytest.mark.parametrize(("n_columns", "rounds", "depth"), [(3, None, 8), (12, None, 6), (3, 5, 6)])
def test_only_a_narrow_table_without_given_rounds_gets_deeper_trees(n_columns, rounds, depth):
    table = np.random.default_rng(0).random((1500, n_columns))
    y = np.sin(9 * table[:, :3].prod(axis=1))

    def predictions(**limit):
        model = BoostedRegressor(n_estimators=rounds, n_iter_no_change=3, random_state=0, **limit)
        return model.fit(table, y).predict(table)

    assert_array_equal(predictions(), predictions(max_depth=depth))
    assert not np.array_equal(predictions(), predictions(max_depth=14 - depth))


@pytest.mark.parametrize(
    "setting",
    [
        {"loss": "hubert"},
        {"loss": len},
        {"n_estimators": 0},
        {"learning_rate": np.nan},
        {"max_depth": -1},
        {"max_depth": "deep"},
        {"max_bins": 256},
        {"subsample": 1.5},
        {"quantile": 90},
        {"power": 2},
        {"sigma": 0},
        {"n_jobs": 0},
        {"random_state": "seven"},
        {"categorical_features": [9]},
    ],
)
def test_a_wrong_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        BoostedRegressor(**setting).fit(X, Y)


def test_a_failed_fit_leaves_the_last_model():
    model = BoostedRegressor(n_estimators=5).fit(X, Y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="not finite"):
        model.set_params(learning_rate=1e30).fit(X[:, :2], Y)
    assert_array_equal(model.predict(X), before)


def test_verbose_reports_up_to_the_last_round(monkeypatch):
    calls = []
    bar = contextmanager(lambda title: iter([lambda *call: calls.append(call)]))
    monkeypatch.setattr("votary.progress.progress_bar", bar)
    BoostedRegressor(n_estimators=9, verbose=True).fit(X, Y)
    assert calls[-1] == (9, 9)


def test_threads_can_share_a_model_and_rows_predict_as_batches_do():
    model = pickle.loads(pickle.dumps(BoostedRegressor(n_estimators=20).fit(X, Y)))
    with ThreadPoolExecutor(4) as pool:
        pieces = pool.map(model.predict, np.split(UNSEEN, [1, 3, 20, 100, 700]))
    assert_array_equal(np.concatenate(list(pieces)), model.predict(UNSEEN))


def test_a_loss_can_be_written_without_scikit_learn():
    code = "import sys, votary; votary.Loss; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
