"""Estimators with all that they need to take tasks as they come."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

from ..arrays import Floats, Mask
from ..models.base import Frozen
from ..wording import counted
from .encoding import ITEM, UNKNOWN, Encoding
from .intervals import Intervals
from .methods import Learned
from .tasks import Tasks
from .training import BASE, PARTS, part_of

_COLUMNS = ("estimate", "low", "high", *(f"{name}_part" for name in PARTS))


class Band(Frozen):
    """The model for some of the items. See `bands`."""

    encoding: Encoding
    estimator: Annotated[Learned, Field(discriminator="kind")]
    # No estimate leaves the range of the durations that were learned from.
    least: float
    most: float
    # How far this band's mean lies above that of all rows.
    lift: float
    intervals: Intervals | None

    def explain(self, tasks: Tasks) -> Floats:
        """A row for each of `_COLUMNS`. What the bounds cut off is taken from the parts by their size."""
        coded = self.encoding.encode(tasks)
        parts = self.estimator.parts(coded)
        total, sizes = parts.sum(axis=0), np.abs(parts)
        sizes[BASE] = ~sizes[BASE + 1 :].any(axis=0)
        estimates = np.clip(total, self.least, self.most)
        parts = parts + (estimates - total) * sizes / sizes.sum(axis=0)
        parts[BASE] -= self.lift
        parts[part_of(ITEM)] += self.lift
        ends = (
            self.intervals.around(estimates, coded.groups[ITEM]) if self.intervals else (estimates, estimates)
        )
        return np.vstack([estimates, np.clip(ends, self.least, self.most), parts])

    def gaps(self, tasks: Tasks) -> Iterator[tuple[str, int]]:
        """Each kind of value that the model has to do without, and how many tasks have it."""
        encoding = self.encoding
        named = [(each.name, each, tasks.roles[each.name]) for each in encoding.roles if each.levels]
        named += [(f"`{each.name}`", each, tasks.features[each.name]) for each in encoding.categories]
        for label, category, values in named:
            unknown, missing = category.encode(values) == UNKNOWN, values.is_null().to_numpy()
            yield f"a new {label}", int((unknown & ~missing).sum())
            yield f"no {label}", int((unknown & missing).sum())
        for number in encoding.numbers:
            yield f"no `{number.name}`", 0 if number.missing else tasks.features[number.name].null_count()


class Fitted(Frozen):
    # The items of each band but the first, which takes all other tasks.
    items: tuple[tuple[str, ...], ...]
    bands: tuple[Band, ...]

    def explain(self, tasks: Tasks) -> pl.DataFrame:
        """Each task's estimate, the ends of its interval, and its parts."""
        columns = np.zeros((len(_COLUMNS), len(tasks)))
        for band, own in self._shares(tasks):
            columns[:, own] = band.explain(tasks.select(own))
        return pl.DataFrame(dict(zip(_COLUMNS, columns, strict=True)))

    def estimate(self, tasks: Tasks) -> Floats:
        return self.explain(tasks)["estimate"].to_numpy()

    def fallbacks(self, tasks: Tasks, noun: str) -> list[str]:
        counts = Counter[str]()
        for band, own in self._shares(tasks):
            counts.update(dict(band.gaps(tasks.select(own))))
        return [
            f"{counted(count, noun)} {'has' if count == 1 else 'have'} {what}, taken as an average one"
            for what, count in counts.items()
            if count
        ]

    def _shares(self, tasks: Tasks) -> list[tuple[Band, Mask]]:
        shares = zip(self.bands, band_masks(tasks, self.items), strict=True)
        return [(band, own) for band, own in shares if own.any()]


def band_masks(tasks: Tasks, items: Sequence[tuple[str, ...]]) -> list[Mask]:
    named = [tasks.roles["item"].is_in(each).fill_null(False).to_numpy() for each in items]
    return [~np.any([np.zeros(len(tasks), np.bool_), *named], axis=0), *named]
