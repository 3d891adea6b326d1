"""What a log offers whether it lies in this process or in parts on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

import polars as pl

from ..models.expressions import Expression
from ..models.log_options import After, End, LogReading
from ..results import Result
from .columns import CORE, visible
from .expressions import Evaluator
from .variants import Variants

if TYPE_CHECKING:
    from .log import Log

Answer = TypeVar("Answer")


@dataclass(frozen=True, kw_only=True, eq=False)
class Cases(Result, ABC):
    """A `Log` or a `PartitionedLog`. A function that takes `Cases` runs with and without a cluster.

        counts = cases.training.map(partial(count_events, "Pay"))
        total = sum(counts)

    `map` calls a function on each part and gives the answers, which the caller merges. A part is a `Log`
    of whole cases, and a plain `Log` is its own single part.

    - How cases are dealt into parts is arbitrary. For one result in both modes, merge in an order that
      does not depend on it: `part.cases["number"]` is each case's place, from 0, in the log as it was
      read. It rises within a part, and `training` and `scoring` keep it.
    - A part has the `activities` of the `Cases` that it came from. So its `codes`, and the letters of its
      `variants.traces`, mean the same in every part and in the merged `variants`.
    - Choose `training` or `scoring` before `map`, not inside it: a part may have no held-out case.
    - The function and its answer travel between processes. Use a module-level function or a `partial` of
      one, with no side effects, and keep the answer small. A `UserError` comes back as itself.

    `whole` gathers one `Log`, for the blocks that need all of it in one process. `batches` brings the
    cases here a few at a time, in their order, for writing them out.
    """

    reading: LogReading
    evaluator: Evaluator = field(default_factory=Evaluator)
    resource: str | None = None
    # The moments that must all have passed before an attribute is known.
    known: dict[str, tuple[After | End, ...]] = field(default_factory=dict[str, tuple[After | End, ...]])
    # The derived attributes' expressions, with columns named as in the events.
    derived: dict[str, Expression] = field(default_factory=dict[str, Expression])

    @abstractmethod
    def map(self, function: Callable[["Log"], Answer]) -> list[Answer]:
        """The function's answer for each part. There is at least one."""

    @abstractmethod
    def whole(self) -> "Log":
        """All cases in this process, in their order."""

    @abstractmethod
    def batches(self, size: int) -> Iterator["Log"]:
        """The cases in their order, at most `size` at a time. The batches do not depend on the parts."""

    @property
    @abstractmethod
    def schema(self) -> pl.Schema:
        """The events' columns."""

    @property
    @abstractmethod
    def case_count(self) -> int: ...

    @cached_property
    @abstractmethod
    def activities(self) -> tuple[str, ...]:
        """Those that these cases have, sorted."""

    @cached_property
    @abstractmethod
    def variants(self) -> Variants:
        """The same however the cases are dealt into parts. `of_case` follows the cases' `number`."""

    @cached_property
    @abstractmethod
    def has_holdout(self) -> bool: ...

    @abstractmethod
    def _side(self, *, held_out: bool) -> Self: ...

    @cached_property
    def training(self) -> Self:
        """The cases that are not held out. The metrics stay those of the whole log."""
        return self._side(held_out=False) if self.has_holdout else self

    @cached_property
    def scoring(self) -> Self:
        """The held-out cases, or all cases if none are held out."""
        return self._side(held_out=True) if self.has_holdout else self

    @property
    def attributes(self) -> list[str]:
        return [name for name in visible(self.schema) if name not in CORE]

    @property
    def case_attributes(self) -> list[str]:
        columns = self.schema
        return [name for name in self.reading.case_attributes if name in columns]

    @property
    def has_times(self) -> bool:
        return "time" in self.schema

    def names(self) -> dict[str, list[str]]:
        return {
            "column": list(dict.fromkeys([*visible(self.schema), *self.evaluator.aliases])),
            "activity": list(self.activities),
        }
