"""Fits any of the models to a set of examples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import DataError
from ..models.base import Auto
from ..models.duration_options import Method, Rcpmf
from .bands import find_bands
from .encoding import ITEM, learn_encoding
from .fitted import Band, Fitted, band_masks
from .intervals import calibrate
from .methods import Learner
from .tasks import Examples
from .training import FOLDS, Rows


@dataclass(frozen=True, eq=False)
class Fitting:
    examples: Examples
    # Whether the latest examples validate. If not, random ones do.
    by_time: bool
    seed: int

    def __post_init__(self) -> None:
        if (size := len(self.examples.target)) < FOLDS:
            raise DataError(f"there are too few durations to learn from: {size}, where {FOLDS} are needed")

    def fit(self, method: Method, *, with_intervals: bool = False) -> Fitted:
        """The baselines, and the factorisation as published, take all items together."""
        in_bands = isinstance(method, Auto) or (isinstance(method, Rcpmf) and method.offsets)
        items, learners = (self._items, self._banded) if in_bands and self._items else ([], [self._whole])
        bands = tuple(self._band(each, method, with_intervals=with_intervals) for each in learners)
        return Fitted(items=tuple(items), bands=bands)

    @cached_property
    def _items(self) -> list[tuple[str, ...]]:
        return find_bands(self.examples)

    @cached_property
    def _whole(self) -> Learner:
        return self._learner(self.examples)

    @cached_property
    def _banded(self) -> list[Learner]:
        return [
            self._learner(self.examples.select(own)) for own in band_masks(self.examples.tasks, self._items)
        ]

    def _learner(self, examples: Examples) -> Learner:
        units = np.arange(len(examples.target)) if examples.units is None else examples.units
        if len(np.unique(units)) < FOLDS:
            units = np.argsort(np.argsort(units, kind="stable"))
        order = (
            units if self.by_time else np.random.default_rng(self.seed).permutation(units.max() + 1)[units]
        )
        tasks = learn_encoding(examples.tasks).encode(examples.tasks)
        return Learner(Rows(tasks, examples.target, order, self.by_time, self.seed))

    def _band(self, learner: Learner, method: Method, *, with_intervals: bool) -> Band:
        rows, recipe = learner.rows, learner.recipe(method)
        least, most = rows.target.min(), rows.target.max()
        intervals = None
        if with_intervals:
            items = np.concatenate([check.tasks.groups[ITEM] for _, check in rows.splits])
            intervals = calibrate(recipe.checked.clip(least, most), rows.checked_target, items)
        return Band(
            encoding=rows.tasks.encoding,
            estimator=recipe.estimator,
            least=least,
            most=most,
            lift=rows.target.mean() - self.examples.target.mean(),
            intervals=intervals,
        )
