"""Fayyad and Irani's discretisation: cut while the information gained pays for the cut."""

from __future__ import annotations

import math

import numpy as np

from votary.selection.paper.examples import Examples, Floats, Ints, information, midpoints, purity


def find_edges(examples: Examples) -> Floats:
    """Return each attribute's thresholds as a row, padded with infinity."""
    found = [_thresholds(examples, column) for column in examples.values.T]
    edges = np.full((len(found), max(map(len, found))), np.inf)
    for row, thresholds in zip(edges, found, strict=True):
        row[: len(thresholds)] = thresholds
    return edges


def to_bins(values: Floats, edges: Floats) -> Ints:
    """Return the bin of each value."""
    return np.column_stack(list(map(np.searchsorted, edges, values.T)))


def _thresholds(examples: Examples, column: Floats) -> Floats:
    levels, codes = np.unique(column, return_inverse=True)
    weights = np.ascontiguousarray(examples.tally(codes, len(levels)).T)
    cuts, pending = [], [(0, len(levels))]
    while pending:
        start, end = pending.pop()
        if end - start > 1 and (size := _paying_cut(weights[:, start:end])):
            cuts.append(start + size)
            pending += [(start, start + size), (start + size, end)]
    places = np.array(sorted(cuts), np.intp)
    return midpoints(levels[places - 1], levels[places])


def _paying_cut(weights: Floats) -> int:
    """Return how many levels lie below the best cut, or 0 if it does not pay."""
    running = weights.cumsum(axis=1)
    below, whole = running[:, :-1], running[:, -1:]
    above = np.maximum(whole - below, 0.0)
    best = int(purity(below, above).argmax())
    parts = np.column_stack([whole, below[:, best], above[:, best]])
    bits, classes = information(parts), (parts > 0).sum(axis=0)
    described = classes * bits / np.maximum(parts.sum(axis=0), 1e-300)
    cost = math.log2(below.shape[1]) + math.log2(3 ** int(classes[0]) - 2)
    cost += described[1] + described[2] - described[0]
    return best + 1 if bits[0] - bits[1] - bits[2] > max(cost, 1e-9) else 0
