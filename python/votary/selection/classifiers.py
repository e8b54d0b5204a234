"""The paper's panel: cost-weighted classifiers under a majority vote.

Members get sign(x) ln(1 + |x|) of each attribute, less its median and over its deviation, with 0
for NaN. A member whose ``fit`` takes no ``sample_weight`` gets each instance repeated as often as
its rounded weight. A neighbours classifier with ``algorithm="auto"`` uses plain search, since a k-d
tree cannot be loaded safely.
"""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from votary.extras import needs_extra
from votary.selection import costs, safe_loading
from votary.selection.fitted import Row, Slices

with needs_extra("sklearn", "A panel of classifiers"):
    from sklearn.base import clone, is_regressor
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

if TYPE_CHECKING:
    from votary.scenario import Scenario

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class ClassifierPanel:
    """Implements `votary.selection.fitted.Panel`. Its fields are what is stored.

    Attributes
    ----------
    members : dict of str to classifier
        Unfitted if there is only one class.
    classes : ndarray
        The algorithm that each class stands for; ``n_algorithms`` means "don't know".
    centres, spreads : ndarray
        The median and the deviation of each attribute's signed logarithm.
    """

    members: dict[str, Any]
    classes: NDArray[np.intp]
    centres: Floats
    spreads: Floats
    n_algorithms: int
    single_best: int

    @classmethod
    def fit(
        cls,
        panel: str | Sequence[Any] | Mapping[str, Any],
        scenario: Scenario,
        single_best: int,
        seed: int,
        tie_break: costs.TieBreak,
    ) -> ClassifierPanel:
        """Fit copies of the panel's members on a scenario whose algorithms are sorted."""
        n_algorithms = len(scenario.algorithms)
        labels = costs.labels(scenario, tie_break)
        labels[labels == costs.DONT_KNOW] = n_algorithms
        if not scenario.feature_names:
            labels[:] = single_best
        classes, codes = np.unique(labels, return_inverse=True)
        logs = _signed_log(scenario.features)
        logs[:, np.isnan(logs).all(axis=0)] = 0.0
        centres, spreads = np.nanmedian(logs, axis=0), np.nanstd(logs, axis=0)
        members = {name: _seeded_copy(member, seed) for name, member in _named(panel, seed).items()}
        spreads = np.where(spreads > 1e-12, spreads, 1.0)
        fitted = cls(members, classes, centres, spreads, n_algorithms, single_best)
        if len(classes) > 1:
            inputs, weights = fitted._inputs(scenario.features), costs.cost_weights(scenario)
            for name, member in members.items():
                try:
                    _fit_weighted(member, inputs.copy(), codes.copy(), weights.copy())
                except ValueError as error:
                    raise ValueError(f"member {name} cannot be fitted: {error}") from error
        return fitted

    @classmethod
    def from_bytes(cls, stored: bytes) -> ClassifierPanel:
        """Read what `to_bytes` wrote, and try it on one row."""
        panel = cls(**safe_loading.loads(stored))
        panel.pick((0.0,) * len(panel.centres))
        return panel

    def trust(self, row: Row) -> tuple[float, bool]:
        """Follow the vote in full, as the paper does."""
        return 1.0, False

    def to_bytes(self) -> bytes:
        """Return the panel in skops's format."""
        return safe_loading.dumps({field.name: getattr(self, field.name) for field in fields(self)})

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of attributes and of algorithms."""
        return len(self.centres), self.n_algorithms

    @property
    def has_schedules(self) -> bool:
        """No: the pick gets all the time."""
        return False

    @property
    def presolve(self) -> Slices:
        """Nothing: the paper has no presolver."""
        return []

    def pick(self, row: Row) -> int:
        """Return the winner of the vote."""
        return int(self.votes(np.array([row], np.float64), None)[0][0])

    def votes(
        self, rows: Floats, threads: int | None
    ) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float32]]:
        """Return for each row the pick, each member's pick, and minus each algorithm's votes."""
        codes = np.zeros((len(rows), len(self.members)), np.intp)
        if len(self.classes) > 1 and len(rows):
            inputs = self._inputs(rows)
            for column, member in enumerate(self.members.values()):
                codes[:, column] = np.ravel(member.predict(inputs.copy()))
        labels = self.classes[codes]
        counts = (labels[:, :, None] == np.arange(self.n_algorithms + 1)).sum(axis=1)
        meanings = np.append(np.arange(self.n_algorithms), self.single_best)
        # The first of equal counts wins: algorithms by name, then "don't know".
        picks = meanings[counts.argmax(axis=1)]
        counts[:, self.single_best] = counts[:, [self.single_best, -1]].max(axis=1)
        return picks, meanings[labels], -counts[:, :-1].astype(np.float32)

    def schedule(self, row: Row, time_left: float | None) -> Slices:
        """Give all the time to the pick."""
        return self.schedules(np.array([row], np.float64), [time_left], None)[0]

    def schedules(
        self, rows: Floats, times_left: Sequence[float | None], threads: int | None
    ) -> list[Slices]:
        """Return the schedule of each row."""
        picks = self.votes(rows, threads)[0].tolist()
        times = [1.0 if time is None else time for time in times_left]
        return [[(pick, time)] if time > 0 else [] for pick, time in zip(picks, times, strict=True)]

    def remoteness(self, row: Row) -> float:
        """Return zero: classifiers need not have a notion of distance."""
        return 0.0

    def _inputs(self, rows: Floats) -> Floats:
        """Return finite, standardised attributes, which any classifier can take."""
        return np.nan_to_num((_signed_log(rows) - self.centres) / self.spreads)


def _signed_log(values: Floats) -> Floats:
    """Return ``sign(x) ln(1 + |x|)``, with infinity held at the largest float."""
    return np.sign(values) * np.log1p(np.minimum(np.abs(values), np.finfo(np.float64).max))


def _seeded_copy(classifier: Any, seed: int) -> Any:
    """Return an unfitted copy in which every unset ``random_state`` is ``seed``."""
    copy = clone(classifier)
    if is_regressor(copy):
        raise ValueError(f"a member must be a classifier, and {classifier!r} is a regressor")
    changes: dict[str, Any] = {}
    settings = copy.get_params()
    for path, value in settings.items():
        name = path.rpartition("__")[2]
        owner = path.removesuffix(name)
        if name == "random_state" and value is None:
            changes[path] = seed
        # Plain search finds the same neighbours as a k-d tree, which is not safe to load.
        if name == "leaf_size" and settings.get(f"{owner}algorithm") == "auto":
            changes[f"{owner}algorithm"] = "brute"
    return copy.set_params(**changes)


def _fit_weighted(
    classifier: Any, inputs: Floats, labels: NDArray[np.intp], weights: Floats
) -> None:
    """Fit with weights of one or more; if ``fit`` takes none, each row is repeated that often."""
    last, prefix = classifier, ""
    while isinstance(last, Pipeline):
        name, last = last.steps[-1]
        prefix += f"{name}__"
    with warnings.catch_warnings():
        # One member among many need not converge, and the user has no knob to turn.
        warnings.simplefilter("ignore", ConvergenceWarning)
        if has_fit_parameter(last, "sample_weight"):
            classifier.fit(inputs, labels, **{f"{prefix}sample_weight": weights})
        else:
            rows = np.repeat(np.arange(len(labels)), np.rint(weights).astype(np.intp))
            classifier.fit(inputs[rows], labels[rows])


def _named(panel: str | Sequence[Any] | Mapping[str, Any], seed: int) -> Mapping[str, Any]:
    if isinstance(panel, str):
        from votary.selection.paper import members

        return members(panel, seed)
    if isinstance(panel, Mapping):
        return {str(name): member for name, member in panel.items()}
    seen: Counter[str] = Counter()
    named = {}
    for member in panel:
        kind = type(member[-1] if isinstance(member, Pipeline) else member).__name__
        seen[kind] += 1
        named[kind if seen[kind] == 1 else f"{kind} {seen[kind]}"] = member
    return named
