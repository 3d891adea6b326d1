"""The 80% interval, from the errors that the model made on validation rows like the one at hand."""

import numpy as np

from ..arrays import Floats
from ..models.base import Frozen
from .arrays import Array, Codes
from .encoding import UNKNOWN

_TAIL = 0.1
_BIN = 150
_MAX_BINS = 20
_MIN_ITEM = 50
_MAX_ITEMS = 100


class Intervals(Frozen):
    # A curve has three rows: estimates, and how far the interval reaches down and up at each.
    common: Array
    # Frequent items have their own.
    by_item: dict[int, Array]

    def around(self, estimates: Floats, items: Codes) -> Floats:
        """The low ends, and the high ends."""
        ends = _ends(self.common, estimates)
        for item, curve in self.by_item.items():
            own = items == item
            ends[:, own] = _ends(curve, estimates[own])
        return ends


def _ends(curve: Floats, estimates: Floats) -> Floats:
    centres, downs, ups = (np.asarray(row, np.float64) for row in curve)
    down, up = np.interp(estimates, centres, downs), np.interp(estimates, centres, ups)
    return np.array([estimates - down, estimates + up])


def calibrate(estimates: Floats, actual: Floats, items: Codes) -> Intervals:
    frequent = np.flatnonzero(np.bincount(items[items != UNKNOWN]) >= _MIN_ITEM)[:_MAX_ITEMS]
    rest = ~np.isin(items, frequent)
    rest |= rest.sum() < _MIN_ITEM
    return Intervals(
        common=_curve(estimates[rest], actual[rest]),
        by_item={int(item): _curve(estimates[items == item], actual[items == item]) for item in frequent},
    )


def _curve(estimates: Floats, actual: Floats) -> Floats:
    count = min(max(len(actual) // _BIN, 1), _MAX_BINS)
    bins = np.searchsorted(np.quantile(estimates, np.arange(1, count) / count, method="lower"), estimates)
    return np.array([_point(estimates[bins == each], actual[bins == each]) for each in np.unique(bins)]).T


def _point(estimates: Floats, actual: Floats) -> tuple[float, float, float]:
    # With these plotting positions, a new error falls below the quantile with just that probability.
    low, high = np.quantile(actual - estimates, [_TAIL, 1 - _TAIL], method="weibull")
    return float(np.median(estimates)), max(-low, 0), max(high, 0)
