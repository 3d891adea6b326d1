"""An event log in memory."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import DataError
from ..models.expressions import LOOKING_BACK, Call, Column, Expression, Type, columns_of, rewrite
from ..models.log_options import After, End, LogReading
from ..results import Result
from .expressions import Evaluator
from .raw import clock_of, visible
from .variants import Variants, find_variants

CORE = ("case", "activity", "time", "start")


def case_ends(events: pl.DataFrame) -> pl.Series:
    """Marks each case's last event."""
    return (events["case"] != events["case"].shift(-1)).fill_null(True)


@dataclass(frozen=True, kw_only=True, eq=False)
class Log(Result):
    # Activity instances, case by case and in order: `case`, `activity`, then `time` and `start` (UTC) if
    # known, then the attributes. Learners read attributes through `States`, which honours `known`.
    events: pl.DataFrame
    # A row for each case, in the same order: `case`, `length`, `finished`, `held_out`.
    cases: pl.DataFrame
    reading: LogReading
    evaluator: Evaluator = field(default_factory=Evaluator)
    resource: str | None = None
    # The moments that must all have passed before an attribute is known.
    known: dict[str, tuple[After | End, ...]] = field(default_factory=dict[str, tuple[After | End, ...]])
    # The derived attributes' expressions, with columns named as in `events`.
    derived: dict[str, Expression] = field(default_factory=dict[str, Expression])

    @property
    def attributes(self) -> list[str]:
        return [name for name in visible(self.events.columns) if name not in CORE]

    @property
    def case_attributes(self) -> list[str]:
        return [name for name in self.reading.case_attributes if name in self.events.columns]

    @property
    def has_times(self) -> bool:
        return "time" in self.events.columns

    @cached_property
    def activities(self) -> tuple[str, ...]:
        return tuple(self.events["activity"].unique().sort())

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
    def variants(self) -> Variants:
        return find_variants(self.activities, self.codes, self.offsets, self.cases["finished"].to_numpy())

    @cached_property
    def has_holdout(self) -> bool:
        return self.cases["held_out"].any()

    @cached_property
    def training(self) -> Self:
        return self.select(~self.cases["held_out"].to_numpy())

    @cached_property
    def scoring(self) -> Self:
        """The held-out cases, or all cases if none are held out."""
        return self.select(self.cases["held_out"].to_numpy()) if self.has_holdout else self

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

    def names(self) -> dict[str, list[str]]:
        return {
            "column": [*visible(self.events.columns), *self.evaluator.aliases],
            "activity": list(self.activities),
        }
