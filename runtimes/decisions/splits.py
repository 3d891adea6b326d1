"""Finds a node's best split over all features at once, from its histogram."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Mask
from .binning import Feature

# A row for each bin of each feature, and a column for each class.
Histogram = NDArray[np.float64]
# Categories are lined up by their share of each of this many of the commonest classes.
_ORDERINGS = 6
# By chance alone, the best division of m categories gains about this much of the impurity for each.
_CHANCE_PER_CATEGORY = 0.64


@dataclass(frozen=True, eq=False)
class Split:
    feature: int
    # The feature's bins on each side, of those that the node has.
    left: Mask
    right: Mask
    left_is_larger: bool
    merit: float


class SplitFinder:
    """Splits by Gini impurity, less what a feature with so many bins would gain by chance."""

    def __init__(self, features: list[Feature]) -> None:
        self.sizes = np.array([feature.size for feature in features], np.int64)
        self.starts = self.sizes.cumsum() - self.sizes
        self.is_ordered = np.array([feature.is_ordered for feature in features], np.bool_)
        self.feature_of = np.repeat(np.arange(len(features)), self.sizes)
        self.is_missing = np.zeros(len(self.feature_of), np.bool_)
        self.is_missing[self.starts + self.sizes - 1] = True

    def best(self, histogram: Histogram, totals: NDArray[np.float64]) -> Split | None:
        size = totals.sum()
        impurity = 1 - (totals**2).sum() / size**2
        if impurity <= 0 or not len(self.sizes):
            return None
        weights = histogram.sum(axis=1)
        bins = np.flatnonzero(weights)
        line_ups = self._line_ups(histogram, totals, weights, bins)
        order = np.concatenate(line_ups)
        feature = self.feature_of[order]
        # Each feature's bins add up to the node, so the running sum starts afresh at each multiple of it.
        running = weights[order].cumsum()
        stretch = (running - 1) // size
        left_size = running - stretch * size
        cuts = np.flatnonzero(left_size < size)
        if not len(cuts):
            return None
        left = histogram[order].cumsum(axis=0)[cuts] - stretch[cuts, None] * totals
        right, left_size = totals - left, left_size[cuts]
        gain = np.einsum("ij,ij->i", left, left) / left_size + np.einsum("ij,ij->i", right, right) / (
            size - left_size
        )
        gain -= size * (1 - impurity)
        extra_bins = np.maximum(np.bincount(self.feature_of[bins], minlength=len(self.sizes)) - 2, 0)
        chance = impurity * np.where(self.is_ordered, np.log1p(extra_bins), _CHANCE_PER_CATEGORY * extra_bins)
        merit = gain - chance[feature[cuts]]
        top = merit.argmax()
        if gain[top] <= 1e-9 * size:
            return None
        # Of equal splits, that of the earliest feature.
        equal = np.flatnonzero(np.abs(gain - gain[top]) <= 1e-12 * size)
        chosen = equal[feature[cuts[equal]].argmin()]
        cut, number = cuts[chosen], int(feature[cuts[chosen]])
        members = np.flatnonzero(stretch == stretch[cut])
        sides = np.zeros((2, self.sizes[number]), np.bool_)
        sides[(members > cut).astype(np.int64), order[members] - self.starts[number]] = True
        return Split(number, sides[0], sides[1], bool(2 * left_size[chosen] >= size), float(merit[top]))

    def _line_ups(
        self,
        histogram: Histogram,
        totals: NDArray[np.float64],
        weights: NDArray[np.float64],
        bins: NDArray[np.int64],
    ) -> list[NDArray[np.int64]]:
        """Orders of the bins, feature by feature, in which each possible split is one cut."""
        ordered, unordered = (
            bins[self.is_ordered[self.feature_of[bins]]],
            bins[~self.is_ordered[self.feature_of[bins]]],
        )
        has_missing = weights[self.starts + self.sizes - 1] > 0
        gapped = ordered[has_missing[self.feature_of[ordered]]]
        missing_first = gapped[np.lexsort((~self.is_missing[gapped], self.feature_of[gapped]))]
        present = np.count_nonzero(totals)
        classes = np.argsort(-totals, kind="stable")[: 1 if present == 2 else min(present, _ORDERINGS)]
        shares = histogram[unordered][:, classes] / weights[unordered, None]
        return [
            ordered,
            missing_first,
            *(unordered[np.lexsort((each, self.feature_of[unordered]))] for each in shares.T),
        ]
