"""What is known of cases at given moments. Learners read a log through this, so none sees the future."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from ..arrays import Indices, Mask
from ..models.log_options import End
from .columns import beginnings
from .log import Log
from .values.times import in_seconds

NEVER = np.iinfo(np.int64).max


def first_marked(log: Log, marks: pl.Series) -> Indices:
    """For each case, how many events it has had with its first marked one, or `NEVER`."""
    rows = np.flatnonzero(marks.to_numpy())[::-1]
    cases = log.case_of_event[rows]
    positions = np.full(log.cases.height, NEVER)
    positions[cases] = rows - log.offsets[cases] + 1
    return positions


def first_positions(log: Log, activities: tuple[str, ...]) -> Indices:
    return first_marked(log, log.events["activity"].is_in(activities))


def _known_from(log: Log, attribute: str) -> Indices:
    """For each case, the number of events from which the attribute is known while the case runs."""
    positions = np.zeros(log.cases.height, np.int64)
    for moment in log.known.get(attribute, ()):
        positions = np.maximum(
            positions, NEVER if isinstance(moment, End) else first_positions(log, moment.activities)
        )
    return positions


@dataclass(frozen=True, eq=False)
class States:
    """State `i` is that of case number `case[i]` after `position[i]` events."""

    log: Log
    case: Indices
    position: Indices

    @classmethod
    def after_events(cls, log: Log) -> Self:
        return cls(log, log.case_of_event, log.position_of_event + 1)

    @cached_property
    def _first_row(self) -> Indices:
        return self.log.offsets[self.case]

    @cached_property
    def _next_row(self) -> Indices:
        return self._first_row + self.position

    def latest(self, attribute: str, *, hindsight: bool = False, twin: str | None = None) -> pl.Series:
        """The latest value that is not missing. `hindsight` is for cases that are over, and lifts `known`."""
        values = self.log.events[attribute]
        rows = self._next_row - 1
        if attribute in self.log.reading.case_attributes:
            rows = np.maximum(rows, self._first_row)
        if values.has_nulls():
            filled = np.concatenate([[-1], np.flatnonzero(values.is_not_null().to_numpy())])
            rows = filled[np.searchsorted(filled, rows, side="right") - 1]
        is_known = rows >= self._first_row
        if attribute in self.log.known and not hindsight:
            is_known &= self.knows(attribute)
        return _gather(self.log.events[twin] if twin else values, rows, is_known)

    def knows(self, attribute: str) -> Mask:
        """Whether the moments that `known` gives for it have passed."""
        return self.position >= _known_from(self.log, attribute)[self.case]

    def if_known(self, attributes: Iterable[str], values: pl.Series) -> pl.Series:
        """A value for each state, which is missing until all of the attributes are known."""
        for name in attributes:
            if name in self.log.known:
                values = values.zip_with(pl.Series(self.knows(name)), values.clear(len(values)))
        return values

    def count(self, activity: str) -> Indices:
        """How often the activity has completed."""
        if activity not in self.log.activities:
            return np.zeros(len(self.case), np.int64)
        rows = np.flatnonzero(self.log.codes == self.log.activities.index(activity))
        return np.searchsorted(rows, self._next_row) - np.searchsorted(rows, self._first_row)

    def last_activity(self) -> pl.Series:
        return self.of_last_event(self.log.events["activity"])

    def duration(self) -> pl.Series:
        """The last activity's duration in seconds, if it has a start time."""
        events = self.log.events
        if "start" not in events.columns:
            return pl.repeat(None, len(self.case), dtype=pl.Float64, eager=True)
        return in_seconds(self.of_last_event(events["time"]) - self.of_last_event(events["start"]))

    def elapsed(self) -> pl.Series:
        """The seconds from the start of the first activity to the end of the last."""
        events = self.log.events
        if not self.log.has_times:
            return pl.repeat(None, len(self.case), dtype=pl.Float64, eager=True)
        return in_seconds(self.of_last_event(events["time"]) - beginnings(events).gather(self._first_row))

    def of_last_event(self, values: pl.Series) -> pl.Series:
        """Takes a value for each event. Null before the first."""
        return _gather(values, self._next_row - 1, self.position > 0)


def _gather(values: pl.Series, rows: Indices, is_known: Mask) -> pl.Series:
    index = pl.Series(np.maximum(rows, 0), dtype=pl.UInt32)
    return values.gather(index if is_known.all() else index.set(pl.Series(~is_known), None))
