"""How each algorithm did on each instance, beside the instances' attributes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

PAR_FACTOR = 10.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Scenario:
    """Runs and attributes of a set of instances. Every array has one row per instance.

    Attributes
    ----------
    instances, algorithms, families : tuple of str
        Names; ``families`` has one entry per instance.
    performance : ndarray, instances x algorithms
        Seconds, or the quality measure where ``cutoff`` is None.
    solved : ndarray of bool, instances x algorithms
    cutoff : float or None
        The seconds that each run was given; None for a quality measure.
    maximize : bool
        Whether more of the quality measure is better.
    feature_names : tuple of str
    features : ndarray, instances x attributes
        NaN where not measured.
    feature_groups : mapping of str to tuple of str
        The attributes that each step of measuring gives, in the order that the steps run.
    feature_requires : mapping of str to tuple of str
        The groups that must be paid for before a group, such as reading the file.
    feature_costs : ndarray, instances x groups
        Seconds.
    presolved : ndarray of bool, instances x groups
        Whether measuring the group solved the instance.
    feature_version : int or None
        The version of Votary's attribute definitions; None for attributes from elsewhere.
    folds : ndarray of int or None
        The scenario's own cross-validation folds.
    nodes : ndarray, instances x algorithms, or None
        Search nodes; NaN where the solver printed none.
    presets : mapping
        ``{"preset": name, "parameters": {...}}`` for each algorithm that has a preset.
    """

    name: str
    instances: tuple[str, ...]
    algorithms: tuple[str, ...]
    families: tuple[str, ...]
    performance: NDArray[np.float64]
    solved: NDArray[np.bool_]
    cutoff: float | None
    maximize: bool = False
    feature_names: tuple[str, ...]
    features: NDArray[np.float64]
    feature_groups: Mapping[str, tuple[str, ...]]
    feature_requires: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    feature_costs: NDArray[np.float64]
    presolved: NDArray[np.bool_]
    feature_version: int | None = None
    folds: NDArray[np.intp] | None = None
    nodes: NDArray[np.float64] | None = None
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def runtimes(self) -> NDArray[np.float64]:
        """Seconds of each run; the cutoff where unsolved."""
        if self.cutoff is None:
            raise ValueError(f"{self.name} measures quality, not time; see `performance`")
        return np.where(self.solved, self.performance, self.cutoff)

    @property
    def scores(self) -> NDArray[np.float64]:
        """What selection minimises: PAR10, or the quality measure turned so less is better."""
        if self.cutoff is not None:
            return np.where(self.solved, self.performance, PAR_FACTOR * self.cutoff)
        signed = -self.performance if self.maximize else self.performance
        return np.where(self.solved, signed, signed[self.solved].max())

    def subset(self, instance_names: Iterable[str]) -> Scenario:
        """Return the scenario of the named instances alone."""
        row_of = {name: row for row, name in enumerate(self.instances)}
        return self.take(np.array([row_of[name] for name in instance_names], np.intp))

    def take(self, rows: NDArray[np.intp]) -> Scenario:
        """Return the scenario of the instances in ``rows``."""
        return replace(
            self,
            instances=tuple(self.instances[row] for row in rows),
            families=tuple(self.families[row] for row in rows),
            performance=self.performance[rows],
            solved=self.solved[rows],
            features=self.features[rows],
            feature_costs=self.feature_costs[rows],
            presolved=self.presolved[rows],
            folds=None if self.folds is None else self.folds[rows],
            nodes=None if self.nodes is None else self.nodes[rows],
        )
