"""Spreads numbers and categories over inputs between 0 and 1, for the neural models.

A number becomes ramps from one quantile to the next, so that its scale and outliers do not matter and a
threshold is easy to learn. It has a flag for a missing value, if training saw one.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, Indices
from .arrays import Singles, one_hot
from .features import Features

_RAMPS = 8
# The inputs that all categories share. Each has at least a few.
_CATEGORY_INPUTS = 384
_FEWEST_VALUES = 4


@dataclass(frozen=True, eq=False)
class Spread:
    arrays: Arrays

    def __call__(self, numbers: Singles, categories: Indices) -> Singles:
        arrays = self.arrays
        # A missing value counts as the median.
        filled = np.where(np.isnan(numbers), arrays["medians"], numbers)
        ramps = np.clip(filled[:, arrays["sources"]] - arrays["lows"], 0, arrays["widths"]) / arrays["widths"]
        parts = [ramps, np.isnan(numbers[:, arrays["gappy"]]), one_hot(categories, arrays["sizes"])]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    @property
    def width(self) -> int:
        return len(self.arrays["lows"]) + len(self.arrays["gappy"]) + int(self.arrays["sizes"].sum())


def learn_spread(features: Features, columns: int) -> Spread:
    """For the first `columns` numbers."""
    numbers = features.numbers[:, :columns]
    present = [column[~np.isnan(column)] for column in numbers.T]
    knots = [
        np.unique(np.quantile(values, np.linspace(0, 1, _RAMPS + 1), method="nearest"))
        if len(values)
        else values
        for values in present
    ]
    values = np.array([len(each.values) for each in features.vocabulary.categories], np.int64)
    return Spread(
        {
            "medians": np.array([np.median(each) if len(each) else 0 for each in present], np.float32),
            "sources": np.repeat(np.arange(columns), [len(each[1:]) for each in knots]),
            "lows": np.concatenate([each[:-1] for each in knots]),
            "widths": np.concatenate([np.diff(each) for each in knots]),
            "gappy": np.flatnonzero([0 < len(each) < len(numbers) for each in present]),
            "sizes": np.minimum(values, max(_CATEGORY_INPUTS // max(len(values), 1), _FEWEST_VALUES)),
        }
    )
