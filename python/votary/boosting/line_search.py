"""The optimum of every leaf at once, from a loss's gradient alone."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

# A slope within this share of the summed sizes of its terms counts as zero.
_FLAT = 1e-10
# Leaf values are stored in single precision, so more digits would be lost.
_PRECISION = 1e-8
_MOST_DOUBLINGS = 60
_MOST_STEPS = 120


def best_steps(
    gradient: Callable[[Vector, Vector], Vector],
    y: Vector,
    prediction: Vector,
    weight: Vector,
    sizes: NDArray[np.intp],
) -> Vector:
    """Return, for each run of ``sizes`` rows, the step at which its summed gradient is zero.

    Where it is zero over a stretch, as for the median of an even count, the middle is taken.
    """
    starts = np.cumsum(sizes) - sizes
    with np.errstate(all="ignore"):
        terms = weight * gradient(y, prediction)
        at_zero = np.add.reduceat(terms, starts)
        downhill = np.where(at_zero > 0, -1.0, 1.0)
        flat = _FLAT * np.add.reduceat(np.abs(terms), starts)
        reach = np.add.reduceat(np.abs(y - prediction), starts) / sizes / 4
        reach[reach == 0] = 1

        def crossing(level: Vector) -> Vector:
            """Return the step at which the slope downhill rises through ``level``."""
            # If the slope starts above the level, the crossing lies uphill.
            turn = np.where(-np.abs(at_zero) > level, -1.0, 1.0)

            def excess(distance: Vector) -> Vector:
                moved = prediction + np.repeat(turn * downhill * distance, sizes)
                slope = downhill * np.add.reduceat(weight * gradient(y, moved), starts)
                return np.asarray(turn * (slope - level))

            start = turn * (-np.abs(at_zero) - level)
            return np.asarray(turn * downhill * _first_zero(excess, start, reach, flat / 2))

        near, far = crossing(-flat), crossing(flat)
    steps = np.where(np.isnan(far), near, (near + far) / 2)
    return np.where(np.isnan(steps) | (flat == 0), 0.0, steps)


def _first_zero(
    function: Callable[[Vector], Vector], at_zero: Vector, reach: Vector, tolerance: Vector
) -> Vector:
    """Return where functions that start below zero reach it; NaN for one that never does."""
    low, at_low, high = np.zeros_like(reach), at_zero, reach
    for _ in range(_MOST_DOUBLINGS):
        at_high = function(high)
        is_short = at_high < 0
        if not is_short.any():
            break
        low, at_low = np.where(is_short, high, low), np.where(is_short, at_high, at_low)
        high = np.where(is_short, 2 * high, high)

    # Secants are exact for a straight line. Halving takes over whenever they stall.
    is_done, use_secant = is_short | (tolerance == 0), np.ones_like(is_short)
    found, miss = np.full_like(low, np.nan), np.minimum(-at_low, at_high)
    for _ in range(_MOST_STEPS):
        share = at_low / (at_low - at_high)
        point = low + (high - low) * np.where(use_secant & (share > 0) & (share < 1), share, 0.5)
        value = function(point)
        found = np.where(is_done, found, point)
        use_secant, miss = np.abs(value) < miss / 4, np.minimum(miss, np.abs(value))
        low, at_low = np.where(value < 0, point, low), np.where(value < 0, value, at_low)
        high, at_high = np.where(value < 0, high, point), np.where(value < 0, at_high, value)
        is_narrow = high - low <= _PRECISION * np.maximum(high, _PRECISION * reach)
        is_done |= (np.abs(value) <= tolerance) | is_narrow
        if is_done.all():
            break
    return found
