"""Finds attributes that are recorded early in a case, but seem to have been filled in after its outcome."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...arrays import Indices
from ...models.conditions import spelled_name, spelled_value
from ...models.names import words_of
from ...results import Lint
from ..cases import Cases
from ..excerpts import spread_cases
from ..log import Log
from ..states import NEVER, first_marked, first_positions

_ENOUGH = 30
# The shares of cases that count as nearly all, and as nearly none.
_MOST, _FEW = 0.9, 0.1
_OUTCOME_WORDS = {"outcome", "result", "label", "status", "verdict", "resolution", "final"}


def hindsight_lints(cases: Cases, attributes: Iterable[str]) -> list[Lint]:
    names = [name for name in attributes if name not in cases.known and name not in cases.derived]
    evidence = _Evidence(spread_cases(cases)) if names else None
    return [lint for name in names if evidence and (lint := evidence.about(name))]


@dataclass(frozen=True, eq=False)
class _Evidence:
    log: Log

    def about(self, name: str) -> Lint | None:
        since = first_marked(self.log, self.log.events[name].is_not_null())
        found = self._only_if_reached(since) or self._only_if_over(since) or self._tells_the_end(name)
        if found is None:
            return None
        reason, moment = found
        return Lint(
            "hindsight",
            f"`{name}` seems to be filled in afterwards: {reason}",
            f"if so, write `known: {{ {spelled_name(name)}: {moment} }}` in the log",
        )

    @cached_property
    def _finished(self) -> NDArray[np.bool_]:
        return self.log.cases["finished"].to_numpy()

    @cached_property
    def _endings(self) -> Indices:
        return self.log.codes[self.log.offsets[1:] - 1].astype(np.int64)

    @cached_property
    def _occurrences(self) -> tuple[Indices, Indices]:
        """The distinct pairs of a case and an activity that it has."""
        size = len(self.log.activities)
        return np.divmod(np.unique(self.log.case_of_event * size + self.log.codes), size)

    def _only_if_reached(self, since: Indices) -> tuple[str, str] | None:
        """The cases without a value just stop short: they have no step of their own that a rule chose."""
        filled, empty = self._finished & (since != NEVER), self._finished & (since == NEVER)
        if min(filled.sum(), empty.sum()) < _ENOUGH:
            return None
        size, (case, activity) = len(self.log.activities), self._occurrences
        with_value, without = (
            np.bincount(activity[each[case]], minlength=size) / each.sum() for each in (filled, empty)
        )
        ends, other_ends = (
            np.bincount(self._endings[each], minlength=size) / each.sum() for each in (filled, empty)
        )
        if (without - with_value).max() > 2 * _FEW or np.minimum(ends, other_ends).sum() > 0.5:
            return None
        name = self.log.activities[best := int((with_value - without).argmax())]
        if with_value[best] < _MOST or without[best] > _FEW:
            return None
        # The value must stand before that activity, at a step that the cases without it also had.
        is_early = (since < first_positions(self.log, (name,)))[filled].mean() >= _MOST
        carriers = self.log.codes[(self.log.offsets[:-1] + since - 1)[filled]]
        if not is_early or without[carriers].mean() < _MOST:
            return None
        reason = (
            f"{with_value[best]:.0%} of the cases that have it later reach `{name}`, "
            f"and {without[best]:.0%} of the others"
        )
        return reason, f"after({spelled_value(name)})"

    def _only_if_over(self, since: Indices) -> tuple[str, str] | None:
        running = ~self._finished
        if min(running.sum(), self._finished.sum()) < _ENOUGH:
            return None
        if (since == 1)[self._finished].mean() < _MOST or (since != NEVER)[running].mean() > _FEW:
            return None
        return "finished cases have it from their first event, and open cases lack it", "end"

    def _tells_the_end(self, name: str) -> tuple[str, str] | None:
        """A true rule can tell the end as well, so the name must also speak of an outcome."""
        log = self.log
        if name not in log.case_attributes or not _OUTCOME_WORDS & set(words_of(name)):
            return None
        cases = pl.DataFrame({"value": log.events[name].gather(log.offsets[:-1]), "end": self._endings})
        pairs = cases.filter(self._finished).group_by("value", "end").len()
        total = int(self._finished.sum())
        if total < _ENOUGH * pairs["value"].n_unique() or not total:
            return None
        wrong = total - int(pairs.group_by("value").agg(pl.col("len").max())["len"].sum())
        wrong_anyway = total - int(np.bincount(self._endings[self._finished]).max())
        if wrong_anyway < _ENOUGH or wrong > _FEW * wrong_anyway:
            return None
        return "it is there from the start, and tells how a case ends", "end"
