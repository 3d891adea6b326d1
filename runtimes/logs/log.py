"""An event log in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import DataError
from ..models.expressions import LOOKING_BACK, Call, Column, Expression, Type, columns_of, rewrite
from .cases import Answer, Cases
from .columns import clock_of
from .variants import Variants, find_variants


def case_ends(events: pl.DataFrame) -> pl.Series:
    """Marks each case's last event."""
    return (events["case"] != events["case"].shift(-1)).fill_null(True)


@dataclass(frozen=True, kw_only=True, eq=False)
class Log(Cases):
    # Activity instances, case by case and in order: `case`, `activity`, then `time` and `start` (UTC) if
    # known, then the attributes. Learners read attributes through `States`, which honours `known`.
    events: pl.DataFrame
    # A row for each case, in the same order: `case`, `length`, `finished`, `held_out`, `number`.
    cases: pl.DataFrame
    # In a part, the activities of all parts.
    alphabet: tuple[str, ...] | None = None

    def map(self, function: Callable[["Log"], Answer]) -> list[Answer]:
        return [function(self)]

    def whole(self) -> "Log":
        return self

    def batches(self, size: int) -> Iterator["Log"]:
        bounds = np.arange(0, int(self.cases["number"].to_numpy().max(initial=0)) + size + 1, size)
        for first, last in pairwise(np.searchsorted(self.cases["number"].to_numpy(), bounds).tolist()):
            if first < last:
                events = self.events[int(self.offsets[first]) : int(self.offsets[last])]
                yield replace(self, events=events, cases=self.cases[first:last], alphabet=None)

    @property
    def schema(self) -> pl.Schema:
        return self.events.schema

    @property
    def case_count(self) -> int:
        return self.cases.height

    @cached_property
    def activities(self) -> tuple[str, ...]:
        return self.alphabet or tuple(self.events["activity"].unique().sort())

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        """Each event's activity, as its place in `activities`."""
        return (
            self.events["activity"].cast(pl.Enum(self.activities)).to_physical().to_numpy().astype(np.int32)
        )

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """Case `i` has the events from `offsets[i]` up to `offsets[i + 1]`."""
        return np.concatenate([[0], self.cases["length"].to_numpy().cumsum(dtype=np.int64)])

    @cached_property
    def case_of_event(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(self.cases.height), self.cases["length"].to_numpy())

    @cached_property
    def position_of_event(self) -> NDArray[np.int64]:
        """How many events its case has had before each."""
        return np.arange(self.events.height) - self.offsets[self.case_of_event]

    @cached_property
    def variants(self) -> Variants:
        return find_variants(self.activities, self.codes, self.offsets, self.cases["finished"].to_numpy())

    @cached_property
    def has_holdout(self) -> bool:
        return self.cases["held_out"].any()

    def _side(self, *, held_out: bool) -> Self:
        return self.select(self.cases["held_out"].to_numpy() == held_out)

    def select(self, keep: NDArray[np.bool_]) -> Self:
        """Some of the cases. The metrics stay those of the whole log."""
        if keep.all():
            return self
        return replace(
            self, events=self.events.filter(keep[self.case_of_event]), cases=self.cases.filter(keep)
        )

    def clock(self, name: str = "time") -> pl.Series:
        """What the clock showed: in the log's `zone`, or else by each time's own offset."""
        return clock_of(self.events, name)

    def about_cases(
        self, expression: Expression, option: str | None = None, wanted: Type | None = None
    ) -> pl.Series:
        """An expression's value for each whole case."""
        resolved = self.evaluator.resolve(expression, self.events)
        bare = rewrite(
            resolved,
            lambda node: (
                Column(column="case") if isinstance(node, Call) and node.call in LOOKING_BACK else None
            ),
        )
        for name in columns_of(bare):
            if name != "case" and name not in self.reading.case_attributes:
                message = f"`{name}` can change within a case, or is missing on some of its events"
                raise DataError(message, f"write `first({name})` or `latest({name})`", option=option)
        values = self.evaluator.evaluate(resolved, self.events, option, wanted).gather(self.offsets[1:] - 1)
        return values.fill_null(False) if wanted == "boolean" else values


def in_case_order(parts: list[Log]) -> Log:
    """One log of several parts. It uses up the list, so that there are never two copies of the events."""
    cases = pl.concat(part.cases for part in parts)
    log = replace(
        parts[0], events=pl.concat(part.events.clone() for part in parts), cases=cases.sort("number")
    )
    parts.clear()
    order = pl.Series(np.argsort(np.repeat(cases["number"], cases["length"]), kind="stable"))
    columns = [log.events.drop_in_place(name).rechunk().gather(order) for name in log.events.columns]
    return replace(log, events=pl.DataFrame(columns))
