"""Turns tasks into arrays, the same way in training and afterwards."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from ..arrays import NOWHERE, Floats, Mask, find
from ..errors import LimitError
from ..models.base import Frozen
from .arrays import Array, Codes
from .tasks import ROLES, Tasks, as_labels, as_numbers

MAX_FEATURES = 500
# The rows of `Coded.groups`. Those of the categorical features follow.
ACTOR, ITEM, CONTEXT, ACTOR_IN_CONTEXT, PAIR, CATEGORIES = range(6)
UNKNOWN = NOWHERE
_MIN_LEVEL = 5
_MAX_DUMMIES = 30
_MAX_WIDTH = 1000


@dataclass(frozen=True, eq=False)
class Coded:
    encoding: "Encoding"
    # A row for each numeric feature, standardised, with NaN for a missing value.
    numbers: Floats
    # A row for each way to group the tasks, with each task's level or `UNKNOWN`.
    groups: Codes
    time: Floats

    def __len__(self) -> int:
        return len(self.time)

    def select(self, keep: Mask | slice) -> Self:
        columns = (np.ascontiguousarray(getattr(self, field.name)[..., keep]) for field in fields(self)[1:])
        return type(self)(self.encoding, *columns)

    def level_counts(self) -> list[Floats]:
        """For each row of `groups`, the tasks at each level, and a last count of 0 for `UNKNOWN`."""
        return [
            np.bincount(codes[codes != UNKNOWN], minlength=size + 1).astype(np.float64)
            for codes, size in zip(self.groups, self.encoding.sizes, strict=True)
        ]

    def as_seen_from(self, learned: Self) -> Self:
        """With the levels that `learned` lacks unknown, as they would be in new data."""
        counts = [each[codes] for each, codes in zip(learned.level_counts(), self.groups, strict=True)]
        return replace(self, groups=np.where(np.array(counts) > 0, self.groups, UNKNOWN))

    def design(self) -> Floats:
        """The features as a row of numbers for each task. What is missing or new stands at the average."""
        rows = [np.nan_to_num(self.numbers)]
        for number, values in zip(self.encoding.numbers, self.numbers, strict=True):
            if number.missing:
                rows.append(np.isnan(values)[None] - number.missing)
        for category, codes in zip(self.encoding.categories, self.groups[CATEGORIES:], strict=True):
            shares = np.array(category.shares)[:, None]
            rows.append(((codes == np.arange(len(shares))[:, None]) - shares) * (codes != UNKNOWN))
        return np.concatenate(rows).T


class Number(Frozen):
    name: str
    mean: float
    spread: float
    # The share of training rows without a value.
    missing: float

    def encode(self, values: pl.Series) -> Floats:
        standard = (as_numbers(values) - self.mean) / self.spread
        return standard if self.missing else np.nan_to_num(standard)


class Category(Frozen):
    name: str
    # The commonest first. For a feature, a missing value can be one of them.
    levels: tuple[str | None, ...]
    # The shares of the first levels, which get a column in the design.
    shares: tuple[float, ...] = ()

    def encode(self, values: pl.Series) -> Codes:
        labels, levels = as_labels(values), pl.Series(self.levels, dtype=pl.String)
        codes = pl.int_range(len(levels), dtype=pl.Int32, eager=True)
        if levels.is_empty():
            return np.full(len(values), UNKNOWN, np.int32)
        return labels.replace_strict(levels, codes, default=UNKNOWN, return_dtype=pl.Int32).to_numpy()


class Encoding(Frozen):
    roles: tuple[Category, ...]
    numbers: tuple[Number, ...]
    categories: tuple[Category, ...]
    # The sorted keys of the pairs that were seen.
    actors_in_context: Array
    pairs: Array

    @cached_property
    def sizes(self) -> list[int]:
        """How many levels each row of `Coded.groups` has."""
        roles, categories = ([len(each.levels) for each in part] for part in (self.roles, self.categories))
        return [*roles, len(self.actors_in_context), len(self.pairs), *categories]

    def encode(self, tasks: Tasks) -> Coded:
        roles = [role.encode(tasks.roles[role.name]) for role in self.roles]
        in_context, pairs = _keys(roles)
        groups = [*roles, _places(self.actors_in_context, in_context), _places(self.pairs, pairs)]
        groups += [each.encode(tasks.features[each.name]) for each in self.categories]
        numbers = np.array([each.encode(tasks.features[each.name]) for each in self.numbers])
        return Coded(self, numbers.reshape(len(self.numbers), len(tasks)), np.array(groups), tasks.time)


def learn_encoding(tasks: Tasks) -> Encoding:
    """Features that never vary are left out."""
    varying = {name: values for name, values in tasks.features.items() if values.n_unique() > 1}
    if len(varying) > MAX_FEATURES:
        message = f"there are {len(varying):,} features, and the limit is {MAX_FEATURES}"
        raise LimitError(message, "name the ones that matter in `features`", option="features")
    texts = {name: values for name, values in varying.items() if values.dtype == pl.String}
    dummies = min(_MAX_DUMMIES, _MAX_WIDTH // max(len(texts), 1))
    roles = tuple(_category(role, tasks.roles[role].drop_nulls(), 0) for role in ROLES)
    in_context, pairs = _keys([role.encode(tasks.roles[role.name]) for role in roles])
    return Encoding(
        roles=roles,
        numbers=tuple(_number(name, values) for name, values in varying.items() if name not in texts),
        categories=tuple(_category(name, values, dummies) for name, values in texts.items()),
        actors_in_context=np.unique(in_context[in_context != UNKNOWN]),
        pairs=np.unique(pairs[pairs != UNKNOWN]),
    )


def _number(name: str, values: pl.Series) -> Number:
    numbers = as_numbers(values)
    present = numbers[~np.isnan(numbers)]
    return Number(
        name=name, mean=present.mean(), spread=present.std() or 1, missing=1 - len(present) / len(numbers)
    )


def _category(name: str, values: pl.Series, dummies: int) -> Category:
    counts = as_labels(values).alias("level").value_counts().sort("count", "level", descending=[True, False])
    frequent = counts["count"].filter(counts["count"] >= _MIN_LEVEL).head(dummies)
    return Category(name=name, levels=tuple(counts["level"]), shares=tuple(frequent / len(values)))


def _keys(roles: list[Codes]) -> list[Array]:
    """One number for each task's actor with its context, and for its actor with its item."""
    actor = roles[ACTOR].astype(np.int64)
    return [
        np.where((actor == UNKNOWN) | (other == UNKNOWN), UNKNOWN, actor << 32 | other)
        for other in (roles[CONTEXT], roles[ITEM])
    ]


def _places(known: Array, keys: Array) -> Codes:
    return find(known, keys).astype(np.int32)
