"""The multilayer perceptron, and logistic regression as a network with no hidden layer."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from votary.selection.paper.examples import Examples, Floats, Ints
from votary.selection.paper.member import Member


@dataclass(frozen=True)
class Network:
    """Layers of sigmoid units that scikit-learn trained, on attributes scaled to -1 to 1."""

    centres: Floats
    radii: Floats
    layers: list[tuple[Floats, Floats]]

    @classmethod
    def fit(cls, examples: Examples, hidden: tuple[int, ...], seed: int | None) -> Network:
        """Train by L-BFGS, with ``hidden`` units in each layer."""
        low, high = examples.values.min(axis=0), examples.values.max(axis=0)
        centres, radii = (low + high) / 2, np.where(high - low > 1e-100, (high - low) / 2, np.inf)
        learner = MLPClassifier(hidden, "logistic", solver="lbfgs", max_iter=200, random_state=seed)
        with warnings.catch_warnings():
            # Stopping early is meant: it bounds the time, and regularises.
            warnings.simplefilter("ignore", ConvergenceWarning)
            learner.fit((examples.values - centres) / radii, examples.labels, examples.weights)
        return cls(centres, radii, list(zip(learner.coefs_, learner.intercepts_, strict=True)))

    def scores(self, values: Floats) -> Floats:
        """Return each class's log odds against the first."""
        signals = (values - self.centres) / self.radii
        for depth, (weights, biases) in enumerate(self.layers):
            signals = (expit(signals) if depth else signals) @ weights + biases
        if signals.shape[1] == 1:
            return np.hstack([np.zeros_like(signals), signals])
        return signals - signals[:, :1]


class MultilayerPerceptron(Member):
    """One hidden layer, of half as many units as the attributes and classes together."""

    def _learn(self, examples: Examples) -> None:
        units = max(2, (examples.values.shape[1] + examples.n_classes) // 2)
        self.network_ = Network.fit(examples, (units,), self.random_state)

    def _classify(self, values: Floats) -> Ints:
        labels: Ints = self.network_.scores(values).argmax(axis=1)
        return labels
