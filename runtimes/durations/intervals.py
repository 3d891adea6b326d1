"""The 80% interval, from the errors that the model made on validation rows with similar estimates."""

import numpy as np

from ..models.base import Frozen
from .arrays import Array, Floats

_TAIL = 0.1
_BIN = 150
_MAX_BINS = 20


class Intervals(Frozen):
    # At each of these estimates, how far the interval reaches down and up. Between them it is interpolated.
    estimates: Array
    below: Array
    above: Array

    def around(self, estimates: Floats) -> tuple[Floats, Floats]:
        below, above = (np.interp(estimates, self.estimates, each) for each in (self.below, self.above))
        return estimates - below, estimates + above


def calibrate(estimates: Floats, actual: Floats) -> Intervals:
    count = int(np.clip(len(actual) // _BIN, 1, _MAX_BINS))
    edges = np.quantile(estimates, np.arange(1, count) / count, method="lower")
    bins = np.searchsorted(edges, estimates)
    points = [_point(estimates[bins == each], actual[bins == each]) for each in np.unique(bins)]
    centres, below, above = np.array(points).T
    return Intervals(estimates=centres, below=below, above=above)


def _point(estimates: Floats, actual: Floats) -> tuple[float, float, float]:
    # With these plotting positions, a new error falls below the quantile with just that probability.
    low, high = np.quantile(actual - estimates, [_TAIL, 1 - _TAIL], method="weibull")
    return float(np.median(estimates)), max(-low, 0), max(high, 0)
