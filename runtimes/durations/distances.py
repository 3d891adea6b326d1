"""The baselines that go by distance between features: nearest neighbours and support vector regression."""

from collections.abc import Callable
from importlib import import_module
from typing import Literal

import numpy as np

from ..arrays import Floats, distinct_rows
from ..models.duration_options import Knn, Svr
from .arrays import Array
from .encoding import Coded
from .training import FEATURES, Estimator, Rows, base_parts

_BLOCK = 256


class Neighbours(Estimator):
    kind: Literal["neighbours"] = "neighbours"
    k: int
    points: Array
    targets: Array

    def parts(self, tasks: Coded) -> Floats:
        base = self.targets.mean()
        nearest = import_module("sklearn.neighbors").KNeighborsRegressor(self.k, n_jobs=-1)
        return _parts(base, tasks, lambda asked: nearest.fit(self.points, self.targets - base).predict(asked))


class SupportVectors(Estimator):
    kind: Literal["support_vectors"] = "support_vectors"
    base: float
    intercept: float
    gamma: float
    points: Array
    weights: Array

    def parts(self, tasks: Coded) -> Floats:
        return _parts(self.base, tasks, self._excess)

    def _excess(self, asked: Floats) -> Floats:
        excess, lengths = np.full(len(asked), self.intercept), (self.points**2).sum(axis=1)
        for first in range(0, len(asked), _BLOCK):
            block = asked[first : first + _BLOCK]
            squares = (block**2).sum(axis=1)[:, None] - 2 * block @ self.points.T + lengths
            excess[first : first + _BLOCK] += np.exp(-self.gamma * np.maximum(squares, 0)) @ self.weights
        return excess


def fit_neighbours(rows: Rows, options: Knn) -> Neighbours:
    return Neighbours(k=min(options.k, len(rows)), points=rows.tasks.design(), targets=rows.target)


def fit_support_vectors(rows: Rows, options: Svr) -> SupportVectors:
    sample = rows.select(np.random.default_rng(rows.seed).permutation(len(rows)) < options.max_rows)
    design, base, spread = sample.tasks.design(), sample.target.mean(), sample.target.std() or 1
    if not design.size:
        return SupportVectors(base=base, intercept=0, gamma=1, points=design[:0], weights=np.zeros(0))
    gamma = 1 / (design.var(axis=0).sum() or 1)
    fitted = (
        import_module("sklearn.svm")
        .SVR(C=options.cost, gamma=gamma)
        .fit(design, (sample.target - base) / spread)
    )
    return SupportVectors(
        base=base,
        intercept=np.ravel(fitted.intercept_)[0] * spread,
        gamma=gamma,
        points=design[fitted.support_],
        weights=np.ravel(fitted.dual_coef_) * spread,
    )


def _parts(base: float, tasks: Coded, excess: Callable[[Floats], Floats]) -> Floats:
    """Tasks with the same features are worked out once."""
    parts, design = base_parts(base, len(tasks)), tasks.design()
    if design.size:
        distinct, places = distinct_rows(design)
        parts[FEATURES] = excess(distinct)[places]
    return parts
