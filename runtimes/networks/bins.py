"""Cuts numbers into bins with readable labels."""

from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..models.thresholds import shortest_decimal

# An edge may stray from its quantile by this share of a bin's rows, to be a rounder number.
_SLACK = 0.1


def quantile_cuts(values: Floats, count: int) -> tuple[float, ...]:
    """Equal values stay together, so there may be fewer bins than asked for."""
    distinct, counts = np.unique(values, return_counts=True)
    below = np.cumsum(counts)[:-1]
    cuts: set[float] = set()
    start = 0.0
    for left in range(count, 1, -1):
        # What a heavy value leaves over is shared among the bins that remain.
        size = (len(values) - start) / left
        distance = np.where(below > start, np.abs(below - start - size), np.inf)
        if not np.isfinite(distance).any():
            break
        near = np.flatnonzero(distance <= max(distance.min(), size * _SLACK))
        cut = shortest_decimal(float(distinct[near[0]]), float(distinct[near[-1] + 1]))
        cuts.add(cut)
        start = float(counts[distinct <= cut].sum())
    return tuple(sorted(cuts))


def bin_labels(cuts: tuple[float, ...]) -> tuple[str, ...]:
    edges = [number_label(cut) for cut in cuts]
    return f"<= {edges[0]}", *(f"({low}, {high}]" for low, high in pairwise(edges)), f"> {edges[-1]}"


def number_label(value: float) -> str:
    if value and not 1e-6 <= abs(value) < 1e16:
        return np.format_float_scientific(value, trim="-", exp_digits=1)
    return np.format_float_positional(value + 0.0, trim="-")
