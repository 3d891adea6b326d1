"""Tells which cases were still running when the log was exported."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

# A case is open if more than this share of the cases that were idle as long went on.
GOING_ON = 0.2
_TAIL = 0.1
_HARDLY_ANY = 0.01
_GRACE = 2


def _waits(events: pl.DataFrame) -> pl.DataFrame:
    """For each event, the seconds until its case's next event, or else until the log's last."""
    went_on = (pl.col("case") == pl.col("case").shift(-1)).fill_null(False)
    until = pl.when(went_on).then(pl.col("time").shift(-1)).otherwise(pl.col("time").max())
    return events.select(
        "activity", went_on=went_on, wait=(until - pl.col("time")).dt.total_microseconds() / 1e6
    )


def idle_limits(events: pl.DataFrame) -> dict[str, float]:
    """For each activity, the idle seconds below which a case that ends with it is open."""
    groups = _waits(events).partition_by("activity", as_dict=True)
    limits = {
        str(key[0]): _limit(rows["wait"].to_numpy(), rows["went_on"].to_numpy())
        for key, rows in groups.items()
    }
    return {activity: limit for activity, limit in sorted(limits.items()) if limit > 0}


def _limit(waits: NDArray[np.float64], went_on: NDArray[np.bool_]) -> float:
    """By Kaplan-Meier. The chance of going on only falls with the wait, so one limit says it all."""
    times, resumed = np.unique(waits[went_on], return_counts=True)
    at_risk = len(waits) - np.searchsorted(np.sort(waits), times)
    # The curve's tail rests on few cases. Where most cases stop, a handful that were reopened late must
    # not make them all open, so the cases at risk count as no fewer than a share of those that stopped.
    stopped = len(waits) - resumed.sum()
    at_risk = np.maximum(at_risk, _TAIL * stopped**2 / len(waits))
    never = np.cumprod((1 - resumed / at_risk)[::-1])[::-1]
    likely = times[1 - never > GOING_ON]
    if not len(likely):
        return 0.0
    # Nor does a case end, where hardly any do, by waiting a little longer than all others have.
    return float(likely[-1] * (_GRACE if never[0] < _HARDLY_ANY and likely[-1] == times[-1] else 1))


def are_open(events: pl.DataFrame, limits: dict[str, float]) -> pl.Series:
    """One value for each case."""
    limit = pl.col("activity").replace_strict(limits, default=0.0, return_dtype=pl.Float64)
    return _waits(events).filter(~pl.col("went_on")).select(pl.col("wait") < limit).to_series()
