"""The range of each setting of the estimators, checked once as a fit begins."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from votary.boosting.source import Source
from votary.extras import needs_extra

with needs_extra("sklearn", "A tree estimator"):
    from sklearn.utils import check_random_state

_Rule = tuple[Callable[[Any], bool], str]


def _whole(least: int, most: int = 2**31 - 1) -> _Rule:
    span = f"from {least} to {most}" if most < 2**31 - 1 else f"of at least {least}"
    return lambda x: isinstance(x, Integral) and least <= int(x) <= most, f"a whole number {span}"


def _real(holds: Callable[[float], bool], span: str) -> _Rule:
    return lambda x: isinstance(x, Real) and holds(float(x)), f"a number {span}"


def _or_none(rule: _Rule) -> _Rule:
    return lambda x: x is None or rule[0](x), f"{rule[1]}, or None"


_FLAG: _Rule = (lambda x: isinstance(x, bool | np.bool_ | int), "True or False")
_SHARE = _real(lambda x: 0 < x <= 1, "above 0 and at most 1")
_INNER_SHARE = _real(lambda x: 0 < x < 1, "between 0 and 1")

_RULES: dict[str, _Rule] = {
    "bootstrap": _FLAG,
    "early_stopping": _FLAG,
    "l2_regularization": _or_none(_real(lambda x: 0 <= x < math.inf, "of at least 0")),
    "learning_rate": _or_none(_real(lambda x: 0 < x < math.inf, "above 0")),
    "max_bins": _whole(2, 255),
    "max_cuts": _or_none(_whole(1)),
    "max_depth": _or_none(_whole(1)),
    "max_features": _or_none(_SHARE),
    "max_leaf_nodes": _or_none(_whole(2)),
    "min_samples_leaf": _or_none(_whole(1)),
    "n_estimators": _or_none(_whole(1)),
    "n_iter_no_change": _whole(1),
    "power": _or_none(_real(lambda x: 1 < x < 2, "between 1 and 2")),
    "quantile": _or_none(_INNER_SHARE),
    "shared_trees": _FLAG,
    "sigma": _or_none(_real(lambda x: 0 < x < math.inf, "above 0")),
    "splitter": (lambda x: x in ("random", "best"), "'random' or 'best'"),
    "subsample": _or_none(_SHARE),
    "validation_fraction": _or_none(_INNER_SHARE),
    "verbose": _FLAG,
}


def check_settings(settings: Mapping[str, Any], automatic: Container[str]) -> None:
    """Raise ValueError for the first setting outside its range; the automatic may be "auto"."""
    for name, value in settings.items():
        if name in automatic and isinstance(value, str) and value == "auto":
            continue
        if name in _RULES and not _RULES[name][0](value):
            raise ValueError(f"{name} must be {_RULES[name][1]}, not {value!r}")


def trends_of(constraints: Any, source: Source) -> dict[int, int]:
    """Return 1 or -1 for the place of each column that ``monotonic_cst`` constrains."""
    if constraints is None:
        return {}
    count, names = source.shape[1], source.names or ()
    if isinstance(constraints, Mapping):
        if unknown := [name for name in constraints if name not in names]:
            raise ValueError(f"monotonic_cst names {unknown[0]!r}, which is no column of X")
        constraints = [constraints.get(name, 0) for name in names]
    elif np.shape(constraints) != (count,):
        raise ValueError(f"monotonic_cst must have one number for each of the {count} columns")
    if wrong := [trend for trend in constraints if trend not in (-1, 0, 1)]:
        raise ValueError(f"monotonic_cst may hold only 1, 0 and -1, not {wrong[0]!r}")
    return {place: int(trend) for place, trend in enumerate(constraints) if trend}


def seed_of(random_state: int | np.random.RandomState | np.random.Generator | None) -> int:
    """Return the seed of a fit. Without a ``random_state``, NumPy's global generator draws it."""
    if random_state is None:
        random_state = check_random_state(None)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(8), "little")
    if not isinstance(random_state, int | np.integer):
        raise ValueError(f"random_state must be a whole number, not {random_state!r}")
    return int(random_state) % 2**64
