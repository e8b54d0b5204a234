"""Predicting run times from runs that were stopped early, beside XGBoost and a plain regressor.

    python benches/censored.py ASLIB_FOLDER...

For the first three algorithms of each scenario, the training times are cut at a fiftieth of the
cutoff. Predictions for held-out instances are compared with the recorded times, both capped at the
real cutoff. The error is the root mean square in log10 seconds, over three folds.
"""

import sys
import time

import numpy as np
import xgboost
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

import votary

SHORTEST, FOLDS, ALGORITHMS = 0.01, 3, 3


def ours(train, seconds, stopped, test):
    model = votary.BoostedRegressor("censored", n_jobs=1)
    return model.fit(train, seconds, censored=stopped).predict(test)


def bounded(rows, seconds, stopped):
    longest = np.where(stopped, np.inf, seconds)
    return xgboost.DMatrix(rows, label_lower_bound=seconds, label_upper_bound=longest)


def aft(train, seconds, stopped, test):
    """Its defaults, with 100 rounds."""
    settings = {"objective": "survival:aft", "nthread": 1}
    model = xgboost.train(settings, bounded(train, seconds, stopped), 100)
    return model.predict(xgboost.DMatrix(test))


def aft_searched(train, seconds, stopped, test):
    """The spread and the rounds chosen on a fifth of the rows, and then fitted to all."""
    held = np.arange(len(train)) % 5 == 0
    fit, check = (bounded(train[rows], seconds[rows], stopped[rows]) for rows in (~held, held))
    trials = []
    for spread in (1, 2, 4):
        settings = {"objective": "survival:aft", "nthread": 1, "learning_rate": 0.1}
        settings["aft_loss_distribution_scale"] = spread
        stopping = {"evals": [(check, "held")], "early_stopping_rounds": 20, "verbose_eval": False}
        trial = xgboost.train(settings, fit, 500, **stopping)
        trials.append((trial.best_score, trial.best_iteration + 1, spread, settings))
    _, rounds, _, settings = min(trials)
    model = xgboost.train(settings, bounded(train, seconds, stopped), rounds)
    return model.predict(xgboost.DMatrix(test))


def ignoring(train, seconds, stopped, test):
    """scikit-learn on the logarithm, with a stopped run taken as finished."""
    return np.exp(HistGradientBoostingRegressor().fit(train, np.log(seconds)).predict(test))


def compare(scenario):
    rows, cutoff = scenario.features, scenario.cutoff
    times = np.where(scenario.solved, scenario.performance, cutoff).clip(SHORTEST, cutoff)
    folds = np.random.default_rng(0).permutation(len(rows)) % FOLDS
    cells = []
    for method in (ours, aft, aft_searched, ignoring):
        errors, start = [], time.process_time()
        for truth in times.T[:ALGORITHMS]:
            seconds, stopped = np.minimum(truth, cutoff / 50), truth > cutoff / 50
            for held in (folds == fold for fold in range(FOLDS)):
                found = method(rows[~held], seconds[~held], stopped[~held], rows[held])
                errors += list(np.log10(found.clip(SHORTEST, cutoff) / truth[held]))
        error, spent = np.sqrt(np.mean(np.square(errors))), time.process_time() - start
        cells.append(f"{method.__name__} {error:.2f} in {spent:.1f} s")
    print(f"{scenario.name}: {', '.join(cells)}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        for folder in sys.argv[1:]:
            compare(votary.read_scenario(folder))
