"""Least squares on the features."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ..arrays import Floats
from .arrays import Array
from .encoding import Coded
from .training import FEATURES, Estimator, Rows, base_parts

_BLOCK = 20_000
# Directions in which the features hardly vary, such as the sum of a one-hot group, get no weight.
_COLLINEAR = 1e-9


class Regression(Estimator):
    kind: Literal["regression"] = "regression"
    base: float
    weights: Array

    def parts(self, tasks: Coded) -> Floats:
        parts = base_parts(self.base, len(tasks))
        for rows, design in _blocks(tasks):
            parts[FEATURES, rows] = design @ self.weights
        return parts


class LeastSquares:
    """Fits any number of targets on the same tasks."""

    def __init__(self, tasks: Coded) -> None:
        self._tasks = tasks
        totals, products = zip(
            *((each.sum(axis=0), each.T @ each) for _, each in _blocks(tasks)), strict=True
        )
        self._mean: Floats = np.sum(totals, axis=0) / len(tasks)
        scatter: Floats = np.sum(products, axis=0) - len(tasks) * np.outer(self._mean, self._mean)
        spreads, directions = np.linalg.eigh(scatter)
        varies = spreads > _COLLINEAR * len(tasks)
        self._spreads, self._directions = spreads[varies], directions[:, varies]

    def fit(self, target: Floats, ridge: float = 0) -> Regression:
        centred = target - target.mean()
        products: Floats = np.sum([centred[rows] @ each for rows, each in _blocks(self._tasks)], axis=0)
        weights = self._directions @ (products @ self._directions / (self._spreads + ridge))
        return Regression(base=target.mean() - self._mean @ weights, weights=weights)


def fit_linear(rows: Rows) -> Regression:
    return LeastSquares(rows.tasks).fit(rows.target)


def _blocks(tasks: Coded) -> Iterator[tuple[slice, Floats]]:
    """The whole design can be far larger than the data."""
    for first in range(0, len(tasks), _BLOCK):
        rows = slice(first, first + _BLOCK)
        yield rows, tasks.select(rows).design()
