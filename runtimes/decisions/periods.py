"""Divides a log's time into about a dozen periods of the calendar."""

import numpy as np
import polars as pl

from ..arrays import Indices
from ..logs import Cases, Log

_UNITS = ("1h", "2h", "6h", "12h", "1d", "2d", "1w", "2w", "1mo", "2mo", "1q", "6mo", "1y", "2y", "5y", "10y")
_USUAL, _MOST = 12, 18


def period_starts(cases: Cases) -> pl.Series:
    """Times in UTC, or without times the numbers of cases. A stretch with no events is no period."""
    if not cases.has_times:
        return pl.Series(np.unique(np.arange(_USUAL) * cases.case_count // _USUAL))
    hours = pl.concat(cases.map(_hours))
    choices = (hours.dt.truncate(unit).unique().sort() for unit in _UNITS)
    return next((each for each in choices if len(each) <= _MOST), hours.sort().head(1))


def _hours(part: Log) -> pl.Series:
    return part.events["time"].dt.truncate("1h").unique()


def periods_of(part: Log, case: Indices, position: Indices, starts: pl.Series) -> Indices:
    """A choice belongs to the period of the event before it, or else of its case's first event."""
    moments = (
        part.events["time"].gather(part.offsets[case] + np.maximum(position - 1, 0))
        if part.has_times
        else part.cases["number"].gather(case)
    )
    return np.searchsorted(starts.to_physical().to_numpy(), moments.to_physical().to_numpy(), "right") - 1


def period_names(starts: pl.Series) -> pl.Series:
    if not starts.dtype.is_temporal():
        return "case " + (starts + 1).cast(pl.String)
    return starts.dt.to_string("%F %H:%M" if starts.dt.hour().max() else "%F")
