"""What is known of a case after each of its events. Training, scoring and `apply` all read this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..arrays import NOWHERE, Floats, Indices
from ..errors import LimitError
from ..logs import Log
from ..logs.states import States
from .arrays import DAY, Singles
from .history import History, history_of, running_count
from .vocabulary import Attribute, Vocabulary

MAX_CASE_LENGTH = 20_000
# The first columns of `numbers`. The numeric attributes follow, and then what only some learners read.
EVENT_NUMBERS = ("position", "days_since_last", "days_since_start", "time_of_day", "weekday")
POSITION, SINCE_LAST, SINCE_START, TIME_OF_DAY, WEEKDAY = range(len(EVENT_NUMBERS))
_TREE_WINDOW = 5


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each event of a log."""

    states: States
    vocabulary: Vocabulary
    # Each activity that the vocabulary lacks has a code of its own, past that of the end.
    codes: Indices
    history: History
    # NaN if missing.
    numbers: Singles
    # `NOWHERE` if missing. A value that the vocabulary lacks has the code after its last.
    categories: Indices
    # Days since the case's start, more exactly than in `numbers`.
    elapsed: Floats

    @cached_property
    def first_rows(self) -> Indices:
        return self.states.log.offsets[self.states.case]

    def table(self, rows: Indices) -> Singles:
        """For trees. The first `categorical` columns are categories."""
        history = self.history[rows]
        parts = [history.recent[:, :_TREE_WINDOW], self.categories[rows], history.counts, self.numbers[rows]]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    @property
    def categorical(self) -> int:
        return _TREE_WINDOW + self.categories.shape[1]


def features_of(log: Log, vocabulary: Vocabulary) -> Features:
    _require_bounded(log)
    case = log.case_of_event
    first_rows = log.offsets[case]
    states = States.after_events(log)
    unknown = [name for name in log.activities if name not in vocabulary.activities]
    code = {name: number for number, name in enumerate([*vocabulary.activities, None, *unknown])}
    codes = np.array([code[name] for name in log.activities], np.int64)[log.codes]

    elapsed = _doubles(states.elapsed()) / DAY
    since_last = elapsed - _previous(elapsed, states, 0.0)
    numbers = [states.position, since_last, elapsed, *_calendar(log)]
    numbers += [_number(states, attribute) for attribute in vocabulary.numbers]
    numbers += [_previous(since_last, states, np.nan), _doubles(states.duration()) / DAY]
    categories = np.empty((len(case), len(vocabulary.categories)), np.int64)
    for column, attribute in enumerate(vocabulary.categories):
        values = states.latest(attribute.name).cast(pl.String)
        categories[:, column] = _category(values, attribute)
        if attribute.changes:
            numbers += _changes(values, states, first_rows)
    return Features(
        states,
        vocabulary,
        codes,
        history_of(codes, first_rows, vocabulary.end),
        np.clip(np.stack(numbers, axis=1), -1e30, 1e30).astype(np.float32),
        categories,
        elapsed,
    )


def _require_bounded(log: Log) -> None:
    length = int(np.diff(log.offsets).max(initial=0))
    if length > MAX_CASE_LENGTH:
        raise LimitError(
            f"a case has {length:,} events, and a predictor takes {MAX_CASE_LENGTH:,}",
            f"check the log's `case` column, or filter with `cases: length() <= {MAX_CASE_LENGTH}`",
        )


def _doubles(values: pl.Series) -> Floats:
    return values.cast(pl.Float64).to_numpy()


def _previous(values: Floats, states: States, at_first: float) -> Floats:
    return np.where(states.position > 1, np.roll(values, 1), at_first)


def _calendar(log: Log) -> list[Floats]:
    """The time of day as a share of the day, and the weekday, with Monday as 0."""
    if not log.has_times:
        return [np.full(len(log.codes), np.nan)] * 2
    clock = log.clock()
    return [_doubles(clock.dt.epoch("s")) % DAY / DAY, _doubles(clock.dt.weekday()) - 1]


def _number(states: States, attribute: Attribute) -> Floats:
    """A date counts from the last event, so that the model does not age. Dates and durations are in days."""
    values = states.latest(attribute.name)
    if attribute.type == "date" and states.log.has_times:
        values = values - states.log.events["time"]
    if values.dtype.is_temporal():
        return _doubles(values.dt.cast_time_unit("us").to_physical()) / 1e6 / DAY
    return _doubles(values)


def _category(values: pl.Series, attribute: Attribute) -> Indices:
    codes = values.cast(pl.Enum(attribute.values), strict=False).to_physical().cast(pl.Int64)
    return np.where(values.is_null().to_numpy(), NOWHERE, codes.fill_null(len(attribute.values)).to_numpy())


def _changes(values: pl.Series, states: States, first_rows: Indices) -> list[Floats]:
    """Hand-overs: how many there were, the events since the last, and whether the first value is back."""
    changed = values.ne_missing(values.shift()).to_numpy() | (states.position == 1)
    rows = np.arange(len(values))
    held_for = rows - np.maximum.accumulate(np.where(changed, rows, 0))
    is_first = values.eq_missing(values.gather(first_rows)).to_numpy()
    return [each.astype(np.float64) for each in (running_count(changed, first_rows), held_for, is_first)]
