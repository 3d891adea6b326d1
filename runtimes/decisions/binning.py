"""Turns a column into numbered bins for the tree learner, and a set of bins back into a table's cell."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..arrays import Mask
from ..models.cells import Cell, Interval, Ranges, Values, ValueType
from ..models.thresholds import shortest_decimal

# Rarer values share one bin, with those never seen.
MIN_CATEGORY = 5
MAX_CATEGORIES = 100
_DAY = 86400


@dataclass(frozen=True, eq=False)
class Feature:
    """There is a bin for each level, then one for all other values, then one for a missing value."""

    name: str
    type: ValueType
    is_ordered: bool
    levels: NDArray[Any]
    codes: NDArray[np.int32]

    @property
    def size(self) -> int:
        return len(self.levels) + 2

    @property
    def is_prefix(self) -> bool:
        return self.type == "number" and not self.is_ordered

    def codes_of(self, values: pl.Series) -> NDArray[np.int32]:
        """The bins of new values. An ordered one goes with the next level above it, or the last."""
        distinct, places, _ = _distinct(values)
        if self.is_ordered:
            bins = np.searchsorted(self.levels[:-1], distinct)
        else:
            numbers = {level: number for number, level in enumerate(self.levels.tolist())}
            bins = np.array([numbers.get(each, len(numbers)) for each in distinct.tolist()])
        return np.append(bins, self.size - 1).astype(np.int32)[places]

    def divide(self, left: Mask, right: Mask, *, left_is_larger: bool) -> tuple[Mask, Cell]:
        """Extends a split of a node's bins to all bins and values. The rest go with the larger side."""
        missing = bool(left[-1] or (left_is_larger and not right[-1]))
        if self.is_ordered:
            below, above = self.levels[left[:-2]], self.levels[right[:-2]]
            if len(below) and len(above):
                limit = self._threshold(float(below[-1]), float(above[0]))
                return np.append(self.levels <= limit, [False, missing]), Ranges(
                    (Interval(high=limit, has_high=True),), missing
                )
            has_values = len(below) > 0
            return np.append(np.full(self.size - 1, has_values), missing), Ranges(
                (Interval(),) * has_values, missing
            )
        has_rest = bool(
            left[-2] or (not right[-2] and left[:-2].any() and (left_is_larger or not right[:-2].any()))
        )
        named = self.levels[(right if has_rest else left)[:-2]].tolist()
        cell = self._listing(named, missing != has_rest)
        return np.append(
            (~right if has_rest else left)[:-2], [has_rest, missing]
        ), ~cell if has_rest else cell

    def _listing(self, values: list[Any], missing: bool) -> Cell:
        if self.type != "number":
            return Values(tuple(values), False, missing, self.type == "boolean")
        # Nodes of the prefix tree: whole numbers, so neighbours make one interval.
        lows = [value for value in values if value - 1 not in values]
        highs = [value for value in values if value + 1 not in values]
        return Ranges(
            tuple(Interval(low, high, True, True) for low, high in zip(lows, highs, strict=True)), missing
        )

    def _threshold(self, low: float, high: float) -> float:
        midnight = math.floor((low + high) / 2 / _DAY) * _DAY
        fitting = [each for each in (midnight, midnight + _DAY) if low <= each < high]
        return float(fitting[0]) if self.type == "date" and fitting else shortest_decimal(low, high)


def bin_column(values: pl.Series, value_type: ValueType, *, is_prefix: bool = False) -> Feature | None:
    """None for a column that cannot tell samples apart."""
    is_ordered = value_type in ("number", "date") and not is_prefix
    if values.null_count() == len(values) or (not values.null_count() and values.min() == values.max()):
        return None
    distinct, places, counts = _distinct(values)
    is_level = np.ones(len(distinct), np.bool_)
    if not is_ordered and value_type != "boolean":
        is_level = (counts >= MIN_CATEGORY) & (distinct >= 0 if is_prefix else True)
        is_level[np.argsort(-counts * is_level, kind="stable")[MAX_CATEGORIES:]] = False
    levels = distinct[is_level]
    bins = np.append(np.where(is_level, is_level.cumsum() - 1, len(levels)), len(levels) + 1)
    codes = bins.astype(np.int32)[places]
    return Feature(values.name, value_type, is_ordered, levels, codes) if np.ptp(codes) else None


def _distinct(values: pl.Series) -> tuple[NDArray[Any], NDArray[np.int64], NDArray[np.int64]]:
    """The distinct values in order, each value's place among them (-1 if missing), and their counts."""
    present = values.drop_nulls() if values.null_count() else values
    if values.dtype == pl.String:
        words = present.unique().sort()
        distinct, found = words.to_numpy(), present.cast(pl.Enum(words)).to_physical().to_numpy()
    else:
        distinct, found = np.unique(present.to_numpy(), return_inverse=True)
    if present is values:
        return distinct, found, np.bincount(found)
    places = np.full(len(values), -1)
    places[values.is_not_null().to_numpy()] = found
    return distinct, places, np.bincount(found)
