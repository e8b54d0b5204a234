"""Small tables with a known signal."""

import numpy as np

REGRESSION_LOSSES = ["squared_error", "absolute_error", "huber", "quantile"]


def signal(X):
    return 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3]


def friedman(n_rows=600, n_columns=5, seed=0):
    random = np.random.default_rng(seed)
    X = random.random((n_rows, n_columns))
    return X, signal(X) + random.standard_t(3, n_rows)


def rmse(first, second):
    return np.sqrt(np.mean((first - second) ** 2))
