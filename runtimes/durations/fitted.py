"""An estimator with all that it needs to take tasks as they come."""

from typing import Annotated

import numpy as np
from pydantic import Field

from ..errors import DataError, counted
from ..models.base import Frozen
from .arrays import Floats
from .encoding import UNKNOWN, Encoding, learn_encoding
from .methods import Learned
from .tasks import Examples, Tasks
from .training import BASE, FOLDS, Rows


class Fitted(Frozen):
    encoding: Encoding
    estimator: Annotated[Learned, Field(discriminator="kind")]
    # No estimate leaves the range of the durations that were learned from.
    least: float
    most: float

    @classmethod
    def of(cls, estimator: Learned, rows: Rows) -> "Fitted":
        return cls(
            encoding=rows.tasks.encoding, estimator=estimator, least=rows.target.min(), most=rows.target.max()
        )

    def bounded(self, estimates: Floats) -> Floats:
        return np.clip(estimates, self.least, self.most)

    def estimate(self, tasks: Tasks) -> Floats:
        return self.explain(tasks)[0]

    def explain(self, tasks: Tasks) -> tuple[Floats, Floats]:
        """The estimates, and their parts. What the bounds cut off is taken from the parts by their size."""
        parts = self.estimator.parts(self.encoding.encode(tasks))
        total, sizes = parts.sum(axis=0), np.abs(parts)
        sizes[BASE] = ~sizes[BASE + 1 :].any(axis=0)
        estimates = self.bounded(total)
        return estimates, parts + (estimates - total) * sizes / sizes.sum(axis=0)

    def fallbacks(self, tasks: Tasks, noun: str) -> list[str]:
        """Sentences that count the values that the model had to do without."""
        encoding = self.encoding
        gaps: dict[str, tuple[int, int]] = {}
        named = [(each.name, each, tasks.roles[each.name]) for each in encoding.roles if each.levels]
        named += [(f"`{each.name}`", each, tasks.features[each.name]) for each in encoding.categories]
        for label, category, values in named:
            unknown, missing = category.encode(values) == UNKNOWN, values.is_null().to_numpy()
            gaps[label] = int((unknown & ~missing).sum()), int((unknown & missing).sum())
        for number in encoding.numbers:
            gaps[f"`{number.name}`"] = 0, 0 if number.missing else tasks.features[number.name].null_count()
        return [
            f"{counted(count, noun)} {'has' if count == 1 else 'have'} {what} {label}, taken as an average one"
            for label, counts in gaps.items()
            for what, count in zip(("a new", "no"), counts, strict=True)
            if count
        ]


def training_rows(examples: Examples, *, by_time: bool, seed: int) -> Rows:
    size = len(examples.target)
    if size < FOLDS:
        raise DataError(
            f"there are too few durations to learn from: {size}, and {FOLDS} are needed", option="target"
        )
    units = np.arange(size) if examples.units is None else examples.units
    if len(np.unique(units)) < FOLDS:
        units = np.argsort(np.argsort(units, kind="stable"))
    order = units if by_time else np.random.default_rng(seed).permutation(int(units.max()) + 1)[units]
    return Rows(learn_encoding(examples.tasks).encode(examples.tasks), examples.target, order, by_time, seed)
