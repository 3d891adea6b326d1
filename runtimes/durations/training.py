"""The training rows, their validation splits, and what every learner returns."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..threads import in_parallel
from .arrays import Eager
from .encoding import Coded

PARTS = ("base", "features", "actor", "item", "context", "pair")
BASE, FEATURES = 0, 1
# The part that each row of `Coded.groups` counts towards, up to the categorical features.
_GROUP_PARTS = tuple(map(PARTS.index, ("actor", "item", "context", "context", "pair")))
FOLDS = 5
# Further splits are made until this many rows validate.
_ENOUGH = 3000


def part_of(group: int) -> int:
    return _GROUP_PARTS[group] if group < len(_GROUP_PARTS) else FEATURES


class Estimator(Eager):
    @abstractmethod
    def parts(self, tasks: Coded) -> Floats:
        """A row for each of `PARTS`. They add up to each task's estimate."""

    def estimate(self, tasks: Coded) -> Floats:
        return self.parts(tasks).sum(axis=0)


def base_parts(base: float, size: int) -> Floats:
    parts = np.zeros((len(PARTS), size))
    parts[BASE] = base
    return parts


@dataclass(frozen=True, eq=False)
class Rows:
    tasks: Coded
    target: Floats
    # Each row's case, or the row itself, numbered by time or else at random. A case is never divided.
    order: Indices
    by_time: bool
    seed: int

    def __len__(self) -> int:
        return len(self.target)

    def select(self, keep: Mask) -> "Rows":
        return Rows(self.tasks.select(keep), self.target[keep], self.order[keep], self.by_time, self.seed)

    @cached_property
    def folds(self) -> Indices:
        """Each row's fifth, by `order`."""
        _, dense = np.unique(self.order, return_inverse=True)
        return dense * FOLDS // (dense.max() + 1)

    @cached_property
    def splits(self) -> list[tuple["Rows", "Rows"]]:
        """Rows to learn from, and rows to check on. They are chosen as the held-out rows were."""
        wanted = min(math.ceil(_ENOUGH * FOLDS / len(self)), FOLDS - 2 if self.by_time else FOLDS)
        return [
            self.divide(self.folds < fold if self.by_time else self.folds != fold, self.folds == fold)
            for fold in range(FOLDS - 1, FOLDS - 1 - wanted, -1)
        ]

    def divide(self, learned: Mask, checked: Mask) -> tuple["Rows", "Rows"]:
        fit, check = self.select(learned), self.select(checked)
        return fit, replace(check, tasks=check.tasks.as_seen_from(fit.tasks))

    @cached_property
    def checked_target(self) -> Floats:
        return np.concatenate([check.target for _, check in self.splits])

    def validate(self, fit: Callable[["Rows"], Estimator]) -> Floats:
        """The estimates for `checked_target`, by models that have not seen those rows."""
        return np.concatenate(in_parallel(lambda split: fit(split[0]).estimate(split[1].tasks), self.splits))

    def loss(self, checked: Floats) -> float:
        return float(np.mean((self.checked_target - checked) ** 2))


E = TypeVar("E", bound=Estimator, covariant=True)


class Recipe(Generic[E]):
    """A learner with its settings chosen. The estimator is fitted, and validated, only if asked for.

    These are no `cached_property`: in Python 3.11 all instances share its lock, and recipes nest in threads.
    """

    def __init__(self, rows: Rows, fit: Callable[[Rows], E], checked: Floats | None = None) -> None:
        """`checked` holds the validation estimates, if choosing the settings gave them already."""
        self._rows, self._fit, self._checked = rows, fit, checked
        self._estimator: E | None = None

    def fit(self, part: Rows) -> E:
        if part is not self._rows:
            return self._fit(part)
        if self._estimator is None:
            self._estimator = self._fit(part)
        return self._estimator

    @property
    def estimator(self) -> E:
        return self.fit(self._rows)

    @property
    def checked(self) -> Floats:
        if self._checked is None:
            self._checked = self._rows.validate(self._fit)
        return self._checked
