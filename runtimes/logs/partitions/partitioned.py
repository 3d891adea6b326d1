"""An event log whose cases lie in parts, in a folder that all workers see."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...workers import Workers
from ..cases import Answer, Cases
from ..log import Log, in_case_order
from ..variants import Variants, merge_variants
from .spills import load, load_slice, spill

# Small groups, so that a batch of cases is read without much else.
_GROUP_ROWS = 16_384


@dataclass(frozen=True)
class Side:
    """A part's training cases, or its held-out ones."""

    count: int
    activities: frozenset[str]


@dataclass(frozen=True)
class Part:
    events: Path
    cases: Path
    # By `held_out`. A side with no cases is not there.
    sides: dict[bool, Side]

    @classmethod
    def stored(cls, log: Log, folder: Path) -> Self:
        marks = log.cases["held_out"].to_numpy()
        sides = {
            held_out: Side(
                int(chosen.sum()),
                frozenset(log.events["activity"].filter(chosen[log.case_of_event]).unique()),
            )
            for held_out in (False, True)
            if (chosen := marks == held_out).any()
        }
        return cls(spill(log.events, folder, _GROUP_ROWS), spill(log.cases, folder, _GROUP_ROWS), sides)


@dataclass(frozen=True, kw_only=True, eq=False)
class PartitionedLog(Cases):
    workers: Workers
    parts: tuple[Part, ...]
    columns: dict[str, pl.DataType]

    def map(self, function: Callable[[Log], Answer]) -> list[Answer]:
        return self.workers.map(partial(_answer, function, self._template()), self.parts)

    def whole(self) -> Log:
        template = replace(self._template(), alphabet=None)
        return in_case_order([_open(template, part) for part in self.parts])

    def batches(self, size: int) -> Iterator[Log]:
        template = replace(self._template(), alphabet=None)
        slices: defaultdict[int, list[tuple[Part, _Slice]]] = defaultdict(list)
        for part, found in zip(self.parts, self.workers.map(partial(_slices, size), self.parts), strict=True):
            for batch, each in found.items():
                slices[batch].append((part, each))
        for batch in sorted(slices):
            log = in_case_order([_open(template, part, each) for part, each in slices[batch]])
            if log.case_count:
                yield log

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema(self.columns)

    @property
    def case_count(self) -> int:
        return sum(side.count for part in self.parts for side in part.sides.values())

    @cached_property
    def activities(self) -> tuple[str, ...]:
        sides = (side for part in self.parts for side in part.sides.values())
        return tuple(sorted({name for side in sides for name in side.activities}))

    @cached_property
    def variants(self) -> Variants:
        return merge_variants(self.map(_numbered_variants))

    @cached_property
    def has_holdout(self) -> bool:
        return any(True in part.sides for part in self.parts)

    def _side(self, *, held_out: bool) -> Self:
        parts = tuple(
            replace(part, sides={held_out: part.sides[held_out]})
            for part in self.parts
            if held_out in part.sides
        )
        return replace(self, parts=parts or (replace(self.parts[0], sides={}),))

    def _template(self) -> Log:
        """A part with no rows."""
        common = {each.name: getattr(self, each.name) for each in fields(Cases)}
        return Log(**common, events=pl.DataFrame(), cases=pl.DataFrame(), alphabet=self.activities)


@dataclass(frozen=True)
class _Slice:
    """Some consecutive cases of a part, each as an offset and a length."""

    cases: tuple[int, int]
    events: tuple[int, int]


def _slices(size: int, part: Part) -> dict[int, _Slice]:
    """The part's share of each batch."""
    length = pl.col("length")
    rows = load(part.cases).with_row_index("row").with_columns(offset=length.cum_sum() - length)
    batches = rows.group_by(pl.col("number") // size).agg(
        pl.col("row").min(), pl.len(), pl.col("offset").min(), length.sum()
    )
    return {
        batch: _Slice((row, cases), (offset, events)) for batch, row, cases, offset, events in batches.rows()
    }


def _open(template: Log, part: Part, some: _Slice | None = None) -> Log:
    if some:
        events, cases = load_slice(part.events, *some.events), load_slice(part.cases, *some.cases)
    else:
        events, cases = load(part.events), load(part.cases)
    log = replace(template, events=events, cases=cases)
    return log.select(np.isin(cases["held_out"].to_numpy(), list(part.sides)))


def _answer(function: Callable[[Log], Answer], template: Log, part: Part) -> Answer:
    return function(_open(template, part))


def _numbered_variants(part: Log) -> tuple[Variants, NDArray[np.int64]]:
    return part.variants, part.cases["number"].to_numpy()
