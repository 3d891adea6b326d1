"""An event log whose cases lie in parts, in a folder that all workers see."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..workers import Workers
from .cases import Answer, Cases
from .log import Log
from .spills import load, run, spill
from .variants import Variants, merge_variants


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
        return cls(spill(log.events, folder), spill(log.cases, folder), sides)


@dataclass(frozen=True, kw_only=True, eq=False)
class PartitionedLog(Cases):
    workers: Workers
    parts: tuple[Part, ...]
    columns: dict[str, pl.DataType]

    def map(self, function: Callable[[Log], Answer]) -> list[Answer]:
        return run(self.workers, partial(_answer, function, self._template()), self.parts)

    def whole(self) -> Log:
        template = replace(self._template(), alphabet=None)
        opened = [_open(template, part) for part in self.parts]
        cases = pl.concat(part.cases for part in opened)
        events = pl.concat(part.events for part in opened)
        del opened
        order = pl.Series(np.argsort(np.repeat(cases["number"], cases["length"]), kind="stable"))
        # Column by column, so that there are never two copies of the log.
        columns = [events.drop_in_place(name).rechunk().gather(order) for name in events.columns]
        return replace(template, events=pl.DataFrame(columns), cases=cases.sort("number"))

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


def _open(template: Log, part: Part) -> Log:
    log = replace(template, events=load(part.events), cases=load(part.cases))
    return log.select(np.isin(log.cases["held_out"].to_numpy(), list(part.sides)))


def _answer(function: Callable[[Log], Answer], template: Log, part: Part) -> Answer:
    return function(_open(template, part))


def _numbered_variants(part: Log) -> tuple[Variants, NDArray[np.int64]]:
    return part.variants, part.cases["number"].to_numpy()
