"""Activities of a log's cases, recorded or predicted, each with what was known before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from ..arrays import Floats, Indices
from ..logs import Log
from ..logs.columns import shown_name
from ..logs.states import States
from .tasks import as_numbers

HOUR = 3600
_MICROSECONDS = HOUR * 1e6


@dataclass(frozen=True, eq=False)
class Steps:
    known: States
    activity: pl.Series
    previous: pl.Series
    # How often the case had done the activity before.
    repeats: pl.Series


def recorded_steps(log: Log) -> Steps:
    """One for each event."""
    case = log.case_of_event
    known = States(log, case, log.position_of_event)
    activity = log.events["activity"]
    return Steps(known, activity, known.last_activity(), _turns(case, activity))


def predicted_steps(states: States, suffixes: Sequence[Sequence[str]]) -> tuple[Steps, Indices]:
    """One for each activity of each suffix, and the number of the state that it belongs to."""
    owner = np.repeat(np.arange(len(suffixes)), [len(suffix) for suffix in suffixes])
    known = States(states.log, states.case[owner], states.position[owner])
    activity = pl.Series(list(chain.from_iterable(suffixes)), dtype=pl.String)
    is_first = pl.Series(np.diff(owner, prepend=-1) > 0)
    repeats = _turns(owner, activity).to_numpy(writable=True)
    for name in activity.unique():
        own = (activity == name).to_numpy()
        repeats[own] += states.count(name)[owner[own]]
    return Steps(
        known, activity, known.last_activity().zip_with(is_first, activity.shift()), pl.Series(repeats)
    ), owner


def _turns(owner: Indices, activity: pl.Series) -> pl.Series:
    steps = pl.DataFrame({"owner": owner, "activity": activity})
    return steps.select(pl.int_range(pl.len()).over("owner", "activity")).to_series()


def has_starts(log: Log) -> bool:
    return "start" in log.events.columns and log.events["start"].is_not_null().any()


def began(steps: Steps, *, by_starts: bool) -> tuple[pl.Series, pl.Series]:
    """When each recorded step started, or else when the one before it ended: in UTC, and by the clock."""
    log, events = steps.known.log, steps.known.log.events
    if not log.has_times:
        nothing = pl.repeat(None, events.height, dtype=pl.Datetime, eager=True)
        return nothing, nothing
    moment, clock = (steps.known.of_last_event(each) for each in (events["time"], log.clock()))
    if not (by_starts and has_starts(log)):
        return moment, clock
    has_twin = shown_name("start") in events.columns
    shown = log.clock("start") if has_twin else log.clock() - (events["time"] - events["start"])
    return events["start"].fill_null(moment), shown.fill_null(clock)


def hours_since_previous(steps: Steps) -> Floats:
    """From the end of the case's previous activity to the end of each recorded step."""
    ended = steps.known.log.events["time"]
    return as_numbers(ended - steps.known.of_last_event(ended)) / _MICROSECONDS


def hours_worked(log: Log) -> Floats:
    """NaN for an event with no start, or one after its end."""
    if not has_starts(log):
        return np.full(log.events.height, np.nan)
    hours = as_numbers(log.events["time"] - log.events["start"]) / _MICROSECONDS
    return np.where(hours >= 0, hours, np.nan)
