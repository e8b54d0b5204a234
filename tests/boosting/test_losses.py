import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import votary
from boosting.tables import REGRESSION_LOSSES, friedman
from votary import BoostedClassifier, BoostedRegressor, Loss
from votary.testing.losses import check_loss

X, Y = friedman()
WEIGHTS = np.random.default_rng(0).integers(1, 4, len(Y))


class Squared(Loss):
    def loss(self, y, prediction):
        return (prediction - y) ** 2 / 2

    def gradient(self, y, prediction):
        return prediction - y


class SquaredWithHessian(Squared):
    def hessian(self, y, prediction):
        return np.ones_like(y)


class Absolute(Loss):
    def loss(self, y, prediction):
        return np.abs(prediction - y)

    def gradient(self, y, prediction):
        return np.sign(prediction - y)


def quantile(values, weight, share):
    repeated = np.repeat(values, np.rint(weight / weight.min() * 6).astype(int))
    return np.quantile(repeated, share, method="averaged_inverted_cdf")


class Huber(Loss):
    def prepare(self, y, prediction, weight):
        self.delta = quantile(np.abs(y - prediction), weight, 0.7)

    def baseline(self, y, weight):
        return quantile(y, weight, 0.5)

    def loss(self, y, prediction):
        clipped = self.gradient(y, prediction)
        return clipped * (prediction - y - clipped / 2)

    def gradient(self, y, prediction):
        return np.clip(prediction - y, -self.delta, self.delta)

    def leaf_value(self, y, prediction, weight):
        median = quantile(y - prediction, weight, 0.5)
        return median - np.average(self.gradient(y, prediction + median), weights=weight)


class Logistic(Loss):
    def loss(self, y, prediction):
        return np.logaddexp(0, prediction) - y * prediction

    def gradient(self, y, prediction):
        return expit(prediction) - y

    def hessian(self, y, prediction):
        return expit(prediction) * expit(-prediction)


class Poisson(Loss):
    def loss(self, y, prediction):
        return np.exp(prediction) - y * prediction

    def gradient(self, y, prediction):
        return np.exp(prediction) - y


class Cauchy(Loss):
    def loss(self, y, prediction):
        return np.log1p((prediction - y) ** 2)

    def gradient(self, y, prediction):
        return 2 * (prediction - y) / (1 + (prediction - y) ** 2)


def altered(base, **methods):
    return type("Mine", (base,), methods)()


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(
    ("own", "name"),
    [
        (Squared(), "squared_error"),
        (SquaredWithHessian(), "squared_error"),
        (Absolute(), "absolute_error"),
        (Huber(), "huber"),
    ],
)
def test_a_loss_equal_to_a_built_in_one_gives_the_same_model(own, name, weights):
    y = np.c_[Y, 100 * X[:, 4]]
    mine, theirs = (BoostedRegressor(it, n_estimators=12).fit(X, y, weights) for it in (own, name))
    assert_allclose(mine.predict(X), theirs.predict(X), atol=1e-4)


@pytest.mark.parametrize("n_estimators", [20, None])
def test_a_logistic_loss_gives_the_built_in_classifier(n_estimators):
    models = [BoostedClassifier(it, n_estimators=n_estimators) for it in (Logistic(), "log_loss")]
    assert_allclose(*(model.fit(X, Y > 12).predict_proba(X) for model in models), atol=1e-5)


def test_a_model_saves_and_predicts_without_its_loss(tmp_path):
    model = BoostedRegressor(altered(Squared), n_estimators=5).fit(X, Y)
    model.save(tmp_path / "model.votary")
    loaded = votary.load(tmp_path / "model.votary")
    assert_allclose(loaded.predict(X), model.predict(X), rtol=0)
    with pytest.raises(ValueError, match=r"Mine \(its code is not saved\)"):
        loaded.fit(X, Y)


def test_a_loss_on_a_log_scale_fits_large_counts():
    counts = np.random.default_rng(0).poisson(1e5 * (1 + 9 * (X[:, 0] > 0.5)))
    model = BoostedRegressor(Poisson(), n_estimators=1, learning_rate=1, max_depth=1, max_bins=255)
    halves = np.round(X[:, :1])
    assert_allclose(np.exp(model.fit(halves, counts).predict([[0], [1]])), [1e5, 1e6], rtol=1e-3)


@pytest.mark.parametrize(
    "method", ["gradient", "hessian", "leaf_value", "baseline", "prepare", "loss"]
)
def test_an_error_in_a_loss_reaches_the_caller(method):
    loss = altered(Squared, **{method: lambda *_: 1 / 0})
    with pytest.raises(ZeroDivisionError):
        BoostedRegressor(loss).fit(X, Y)


@pytest.mark.parametrize(
    ("method", "result", "message"),
    [
        ("gradient", lambda y: y[:-1], "Mine.gradient returned shape"),
        ("gradient", lambda y: y[:, None], "Mine.gradient returned shape"),
        ("gradient", lambda y: None, "Mine.gradient returned shape"),
        ("gradient", lambda y: y * np.nan, "Mine.gradient returned nan for row 0"),
        ("gradient", lambda y: y.sort(), "read-only"),
        ("hessian", lambda y: -np.ones_like(y), "Mine.hessian returned -1.0 for row 0"),
        ("hessian", np.zeros_like, "Mine.hessian is zero"),
        ("leaf_value", lambda y: np.nan, "Mine.(leaf_value|baseline) returned nan"),
        ("baseline", lambda y: y, "Mine.baseline returned"),
    ],
)
def test_a_wrong_result_of_a_loss_is_named(method, result, message):
    loss = altered(Squared, **{method: lambda self, y, *_: result(y)})
    with pytest.raises(ValueError, match=message):
        BoostedRegressor(loss, n_estimators=3).fit(X, Y)


@pytest.mark.parametrize(
    "loss", [*REGRESSION_LOSSES, "log_loss", Squared(), Absolute(), Poisson(), Cauchy()]
)
def test_sound_losses_pass_the_battery(loss):
    check_loss(loss)


def test_the_battery_takes_the_targets_that_a_loss_is_for():
    check_loss(Logistic(), y=[0, 1])
    check_loss(Poisson(), y=np.arange(1, 10**5, 77))


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"gradient": lambda _, y, p: y - p}, "gradient is not the derivative"),
        ({"gradient": lambda _, y, p: 2 * (p - y)}, "gradient is not the derivative"),
        ({"hessian": lambda _, y, p: 2 + 0 * y}, "hessian is not the derivative"),
        ({"loss": lambda _, y, p: np.mean((p - y) ** 2)}, "loss returned shape"),
        ({"leaf_value": lambda _, y, p, w: np.mean(p - y)}, "far from minimising"),
        ({"leaf_value": lambda _, y, p, w: np.mean(y - p)}, "ignoring `weight`"),
    ],
)
def test_the_battery_names_the_fault(methods, message):
    with pytest.raises(AssertionError, match=message):
        check_loss(altered(Squared, **methods))
