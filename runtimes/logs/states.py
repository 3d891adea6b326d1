"""What is known of cases at given moments. Learners read a log through this, so none sees the future."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..models.log_options import End
from .log import Log

Indices = NDArray[np.int64]
NEVER = np.iinfo(np.int64).max


def first_positions(log: Log, activities: tuple[str, ...]) -> Indices:
    """For each case, how many events it has had once the first of the activities is done, or `NEVER`."""
    rows = np.flatnonzero(log.events["activity"].is_in(activities).to_numpy())[::-1]
    cases = log.case_of_event[rows]
    positions = np.full(log.cases.height, NEVER)
    positions[cases] = rows - log.offsets[cases] + 1
    return positions


def known_from(log: Log, attribute: str) -> Indices:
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
            is_known &= self.position >= known_from(self.log, attribute)[self.case]
        return _gather(self.log.events[twin] if twin else values, rows, is_known)

    def count(self, activity: str) -> Indices:
        """How often the activity has completed."""
        if activity not in self.log.activities:
            return np.zeros(len(self.case), np.int64)
        rows = np.flatnonzero(self.log.codes == self.log.activities.index(activity))
        return np.searchsorted(rows, self._next_row) - np.searchsorted(rows, self._first_row)

    def last_activity(self) -> pl.Series:
        """Null before the first event."""
        return self._of_last_event(self.log.events["activity"])

    def duration(self) -> pl.Series:
        """The last activity's duration in seconds, if it has a start time."""
        events = self.log.events
        if "start" not in events.columns:
            return pl.repeat(None, len(self.case), dtype=pl.Float64, eager=True)
        return (
            self._of_last_event(events["time"]) - self._of_last_event(events["start"])
        ).dt.total_microseconds() / 1e6

    def elapsed(self) -> pl.Series:
        """The seconds from the start of the first activity to the end of the last."""
        events = self.log.events
        if not self.log.has_times:
            return pl.repeat(None, len(self.case), dtype=pl.Float64, eager=True)
        began = events["start"].fill_null(events["time"]) if "start" in events.columns else events["time"]
        return (
            self._of_last_event(events["time"]) - began.gather(self._first_row)
        ).dt.total_microseconds() / 1e6

    def _of_last_event(self, values: pl.Series) -> pl.Series:
        return _gather(values, self._next_row - 1, self.position > 0)


def _gather(values: pl.Series, rows: Indices, is_known: NDArray[np.bool_]) -> pl.Series:
    index = pl.Series(np.maximum(rows, 0), dtype=pl.UInt32)
    return values.gather(index if is_known.all() else index.set(pl.Series(~is_known), None))
