"""A log as it stood at a given time."""

from dataclasses import replace
from datetime import datetime

import numpy as np

from ..arrays import Floats
from ..errors import DataError
from ..logs import Log
from ..models.moments import read_moment
from ..notes import remark
from ..wording import counted
from .arrays import DAY


def moment_of(as_of: str | datetime, zone: str | None) -> datetime:
    """A time without an offset is in the log's zone, as its own times are."""
    try:
        return read_moment(as_of.strip() if isinstance(as_of, str) else as_of.isoformat(), zone)
    except ValueError:
        hint = "write it as 2024-05-31, 2024-05-31T14:30 or 2024-05-31T14:30+02:00"
        raise DataError(f"`{as_of}` is not a time", hint) from None


def log_as_of(log: Log, moment: datetime) -> tuple[Log, Floats]:
    """The events up to that moment, and the days that each case has been idle by then."""
    if not log.has_times:
        raise DataError("a log without times cannot be taken as of a time")
    idle = (round(moment.timestamp() * 1e6) - log.events["time"].dt.epoch("us").to_numpy()) / 1e6 / DAY
    happened = idle >= 0
    if not happened.any():
        raise DataError(f"the log has no event up to {moment.isoformat(' ')}")
    if not happened.all():
        lengths = np.bincount(log.case_of_event[happened], minlength=log.cases.height)
        unborn = int((lengths == 0).sum())
        remark(
            f"left out {counted(int((~happened).sum()), 'event')} after {moment.isoformat(' ')}"
            + (f", and so {counted(unborn, 'case')} that had not begun" if unborn else "")
        )
        cases = log.cases.with_columns(length=lengths).filter(lengths > 0)
        log = replace(log, events=log.events.filter(happened), cases=cases)
    return log, idle[happened][log.offsets[1:] - 1]
