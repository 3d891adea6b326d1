"""Linear regression with shrunken offsets for actors, items, contexts and their pairs."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from ..arrays import Floats
from .arrays import Array
from .encoding import CATEGORIES, Coded, Encoding
from .kernels import shrink_means
from .linear import LeastSquares, Regression
from .training import Estimator, Recipe, Rows, part_of

# An offset is its rows' summed residual, over their number plus a penalty. Infinity turns it off.
_PENALTIES = (0.3, 1, 3, 10, 30, 100, 300, 1000, 10_000, np.inf)
_FIRST_PENALTY = _PENALTIES.index(10)
_SWEEPS = 3
_RIDGES = (1, 3, 10, 30, 100, 300, 1000, 10_000)


class Offsets(Estimator):
    kind: Literal["offsets"] = "offsets"
    regression: Regression
    # By row of `Coded.groups`: an offset for each level, and a last one of 0 for `UNKNOWN`.
    offsets: dict[int, Array]

    def parts(self, tasks: Coded) -> Floats:
        parts = self.regression.parts(tasks)
        for group, offsets in self.offsets.items():
            parts[part_of(group)] += offsets[tasks.groups[group]]
        return parts


class _Backfitting:
    def __init__(self, rows: Rows, squares: LeastSquares, ridge: float) -> None:
        self.rows, self.squares, self.ridge = rows, squares, ridge
        self.regression = squares.fit(rows.target, ridge)
        self.residuals = rows.target - self.regression.estimate(rows.tasks)
        self.counts = rows.tasks.level_counts()

    def sweep(self, residuals: Floats, penalties: Mapping[int, float]) -> tuple[dict[int, Floats], Floats]:
        """The offsets, and what they leave of the residuals."""
        left = residuals.copy()
        used = [group for group, penalty in penalties.items() if penalty < np.inf]
        offsets = {group: np.zeros(len(self.counts[group])) for group in used}
        weights = {
            group: (self.counts[group] > 0) / (self.counts[group] + penalties[group]) for group in used
        }
        for _ in range(_SWEEPS):
            for group, found in offsets.items():
                shrink_means(self.rows.tasks.groups[group], left, found, weights[group], np.zeros_like(found))
        return offsets, left

    def fit(self, penalties: Mapping[int, float]) -> Offsets:
        """Fits the regression again without the offsets' share, which it had put down to features."""
        tasks, target = self.rows.tasks, self.rows.target
        _, left = self.sweep(self.residuals, penalties)
        regression = self.squares.fit(target - (self.residuals - left), self.ridge)
        offsets, _ = self.sweep(target - regression.estimate(tasks), penalties)
        return Offsets(regression=regression, offsets=offsets)


def tune_offsets(rows: Rows) -> Recipe[Offsets]:
    """Moves one grouping's penalty at a time, for as long as the validation rows gain."""
    splits = [(fit, LeastSquares(fit.tasks), check.tasks) for fit, check in rows.splits]
    ridge = _best_ridge(rows, splits)
    fits = [(_Backfitting(fit, squares, ridge), check) for fit, squares, check in splits]
    regressed = [fit.regression.estimate(check) for fit, check in fits]
    losses: dict[tuple[int, ...], float] = {}

    def penalties(steps: Mapping[int, int]) -> dict[int, float]:
        return {group: _PENALTIES[step] for group, step in steps.items()}

    def loss(steps: Mapping[int, int]) -> float:
        key = tuple(steps.values())
        if key not in losses:
            checked = [estimates.copy() for estimates in regressed]
            for (fit, check), estimates in zip(fits, checked, strict=True):
                for group, offsets in fit.sweep(fit.residuals, penalties(steps))[0].items():
                    estimates += offsets[check.groups[group]]
            losses[key] = rows.loss(np.concatenate(checked))
        return losses[key]

    steps = dict.fromkeys(_groupings(rows.tasks.encoding), _FIRST_PENALTY)
    for group in [*reversed(steps)] * 2:
        for move in (1, -1):
            while 0 <= steps[group] + move < len(_PENALTIES):
                moved = steps | {group: steps[group] + move}
                if loss(moved) >= loss(steps):
                    break
                steps = moved
    return Recipe(
        rows, lambda part: _Backfitting(part, LeastSquares(part.tasks), ridge).fit(penalties(steps))
    )


def _best_ridge(rows: Rows, splits: list[tuple[Rows, LeastSquares, Coded]]) -> float:
    """A rare activity can have fewer rows than the log has attributes."""

    def loss(ridge: float) -> float:
        checked = [squares.fit(fit.target, ridge).estimate(check) for fit, squares, check in splits]
        return rows.loss(np.concatenate(checked))

    return min(_RIDGES, key=loss)


def _groupings(encoding: Encoding) -> list[int]:
    """Coarse ones first, so that what a finer one shares with them is put down to them."""
    beyond_design = [
        group
        for group, category in enumerate(encoding.categories, CATEGORIES)
        if len(category.levels) > len(category.shares) + 1
    ]
    varying = [group for group in (*range(CATEGORIES), *beyond_design) if encoding.sizes[group] > 1]
    return sorted(varying, key=encoding.sizes.__getitem__)
