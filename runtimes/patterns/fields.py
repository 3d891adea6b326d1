"""The kinds of field that a state may have.

A field turns a value into traits: all that can be said of the value, at every level of generality. The meet
of two values is the traits that both have, so the search needs to know nothing more about a kind.
"""

import json
import math
import re
from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field

from ..errors import DataError
from ..logs.values.text import as_text
from ..models.base import Frozen
from ..models.pattern_options import CategoryField, IntervalField, SetField, TaxonomyField
from ..wording import listing, suggest
from .taxonomy import Parents, Taxonomy, lineage

# Each chain runs from a general trait to ever more specific ones.
Chains = list[list[str]]
Taxonomies = Mapping[str, Taxonomy]
_AMBIGUOUS = re.compile(r'[,;\[\]()"\x00-\x1f]|(^| )(then|later|and)( |$)')


def shown(value: str) -> str:
    """In quotes, if it could be taken for the words around it."""
    return json.dumps(value, ensure_ascii=False) if _AMBIGUOUS.search(value) else value


class StateField(Frozen):
    # As the user wrote it, and as the data has it.
    name: str
    column: str

    def cells(self, values: pl.Series) -> pl.Series:
        """What matters of each value, as text or a small whole number. Null is anything."""
        return as_text(values)

    @abstractmethod
    def chains(self, cell: Any) -> Chains: ...

    @abstractmethod
    def words(self, traits: list[str]) -> str:
        """`traits` holds the most specific one of each chain."""


class Category(StateField):
    kind: Literal["category"] = "category"

    @classmethod
    def fitted(cls, name: str, _: CategoryField, values: pl.Series, __: Taxonomies) -> Self:
        return cls(name=name, column=values.name)

    def chains(self, cell: str) -> Chains:
        return [[cell]]

    def words(self, traits: list[str]) -> str:
        return f"{self.name} is {shown(traits[0])}"


class Members(StateField):
    kind: Literal["set"] = "set"
    separator: str

    @classmethod
    def fitted(cls, name: str, option: SetField, values: pl.Series, _: Taxonomies) -> Self:
        return cls(name=name, column=values.name, separator=option.separator)

    def cells(self, values: pl.Series) -> pl.Series:
        if values.dtype.is_float() and self.separator in ",.":
            raise DataError(
                f"`{self.name}` is a set, but was read as numbers",
                _as_text_hint(self.name),
                option=f"state.{self.name}",
            )
        return as_text(values)

    def chains(self, cell: str) -> Chains:
        return [[member] for member in {part.strip() for part in cell.split(self.separator)} if member]

    def words(self, traits: list[str]) -> str:
        return f"{self.name} with {' and '.join(map(shown, traits))}"


class Interval(StateField):
    kind: Literal["interval"] = "interval"
    cuts: tuple[float, ...]
    whole: bool

    @classmethod
    def fitted(cls, name: str, option: IntervalField, values: pl.Series, _: Taxonomies) -> Self:
        cuts = option.cuts or quartile_cuts(_numbers(name, values))
        return cls(name=name, column=values.name, cuts=cuts, whole=values.dtype.is_integer())

    def cells(self, values: pl.Series) -> pl.Series:
        numbers = _numbers(self.name, values)
        bins = pl.Series(np.searchsorted(self.cuts, numbers.to_numpy(), side="right"))
        return bins.set(numbers.is_null(), None)

    def chains(self, cell: int) -> Chains:
        return [[f">={cut!r}" for cut in self.cuts[:cell]], [f"<{cut!r}" for cut in self.cuts[cell:][::-1]]]

    def words(self, traits: list[str]) -> str:
        return f"{self.name} {self.span(traits)}"

    def span(self, traits: list[str]) -> str:
        low = next((float(trait[2:]) for trait in traits if trait.startswith(">=")), None)
        high = next((float(trait[1:]) for trait in traits if trait.startswith("<")), None)
        if self.whole:
            low, high = low and math.ceil(low), None if high is None else math.ceil(high) - 1
        if high is None:
            return f"{low:.15g} or more"
        if low is None:
            return f"{'at most' if self.whole else 'under'} {high:.15g}"
        return f"{low:.15g}" if low == high else f"{low:.15g} to {'' if self.whole else 'under '}{high:.15g}"


class Place(StateField):
    kind: Literal["taxonomy"] = "taxonomy"
    taxonomy: str
    parents: Parents
    root: str | None
    level: int | None

    @classmethod
    def fitted(cls, name: str, option: TaxonomyField, values: pl.Series, taxonomies: Taxonomies) -> Self:
        if option.name not in taxonomies:
            raise DataError(f"there is no taxonomy `{option.name}`", suggest(option.name, taxonomies))
        tree = taxonomies[option.name]
        return cls(
            name=name,
            column=values.name,
            taxonomy=option.name,
            parents=tree.parents,
            root=tree.root,
            level=option.level,
        )

    def cells(self, values: pl.Series) -> pl.Series:
        text = as_text(values)
        if strays := [value for value in text.drop_nulls().unique().sort() if value not in self.parents]:
            message = f"`{self.name}` holds {listing(strays, 5)}, which the taxonomy `{self.taxonomy}` lacks"
            hint = _as_text_hint(self.name) if values.dtype.is_float() else suggest(strays[0], self.parents)
            raise DataError(message, hint, option=f"state.{self.name}")
        if values.dtype.is_float():
            self._require_distinct_numbers(values)
        return text

    def _require_distinct_numbers(self, values: pl.Series) -> None:
        """Codes such as `250.1` and `250.10` are one value in a column that was read as numbers."""
        names = pl.Series(list(self.parents), dtype=pl.String)
        numbers = names.cast(pl.Float64, strict=False)
        alike = names.filter(numbers.is_duplicated() & numbers.is_in(values.implode()))
        if len(alike):
            message = f"`{self.name}` was read as numbers, which cannot tell apart {listing(alike, 6)}"
            raise DataError(message, _as_text_hint(self.name), option=f"state.{self.name}")

    def chains(self, cell: str) -> Chains:
        return [lineage(cell, self.parents, self.root)[: self.level]]

    def words(self, traits: list[str]) -> str:
        return f"{self.name} {'in' if traits[0] in self.groups else 'is'} {shown(traits[0])}"

    @cached_property
    def groups(self) -> set[str | None]:
        return set(self.parents.values())


AnyField = Annotated[Category | Members | Interval | Place, Field(discriminator="kind")]
FIELD_KINDS: dict[str, Any] = {"category": Category, "set": Members, "interval": Interval, "taxonomy": Place}


def quartile_cuts(numbers: pl.Series) -> tuple[float, ...]:
    """A bin starts at the first value past each quartile, so a value that most rows have gets its own."""
    ordered = np.sort(numbers.drop_nulls().to_numpy().astype(np.float64))
    ordered = ordered[np.isfinite(ordered)]
    if not len(ordered):
        return ()
    quartiles = np.quantile(ordered, [0.25, 0.5, 0.75], method="inverted_cdf")
    past = np.minimum(np.searchsorted(ordered, quartiles, side="right"), len(ordered) - 1)
    return tuple(cut for cut in np.unique(ordered[past]).tolist() if cut > ordered[0])


def _numbers(name: str, values: pl.Series) -> pl.Series:
    if not values.dtype.is_numeric() and values.null_count() < len(values):
        hint = "make it a `category`, or `derive` a number from it"
        raise DataError(f"`{name}` is an interval, but does not hold numbers", hint, option=f"state.{name}")
    return values.cast(pl.Float64).fill_nan(None)


def _as_text_hint(name: str) -> str:
    return f"to read it as written, give its data the option `types: {{ `{name}`: text }}`"
