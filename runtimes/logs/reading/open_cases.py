"""Tells which cases were still running when the log was exported."""

from collections.abc import Iterable
from datetime import datetime
from functools import reduce

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..log import case_ends
from ..values.times import in_seconds

# A case is open if more than this share of the cases that were idle as long went on.
GOING_ON = 0.2
_TAIL = 0.1
_HARDLY_ANY = 0.01
_GRACE = 2
# Waits are counted to one part in 4,096, so that the counts stay small however long the log is.
_PRECISION = np.uint64(~((1 << 40) - 1) % 2**64)


def count_waits(end: datetime, events: pl.DataFrame) -> pl.DataFrame:
    """How often each activity was followed by each wait: until the case's next event, or else until `end`."""
    went_on = ~case_ends(events)
    until = pl.when(went_on).then(pl.col("time").shift(-1)).otherwise(end)
    seconds = events.select(in_seconds(until - pl.col("time"))).to_series().to_numpy()
    waits = (seconds.view(np.uint64) & _PRECISION).view(np.float64)
    rows = pl.DataFrame({"activity": events["activity"], "wait": waits, "resumed": went_on})
    return rows.group_by("activity", "wait").agg(
        pl.col("resumed").sum().cast(pl.Int64), all=pl.len().cast(pl.Int64)
    )


def idle_limits(counts: Iterable[pl.DataFrame]) -> dict[str, float]:
    """For each activity, the idle seconds below which a case that ends with it is open."""
    merged = reduce(lambda one, other: pl.concat([one, other]).group_by("activity", "wait").sum(), counts)
    limits = {
        str(key[0]): _limit(rows["wait"].to_numpy(), rows["resumed"].to_numpy(), rows["all"].to_numpy())
        for key, rows in merged.sort("wait").partition_by("activity", as_dict=True).items()
    }
    return {activity: limit for activity, limit in sorted(limits.items()) if limit > 0}


def _limit(waits: NDArray[np.float64], resumed: NDArray[np.int64], counts: NDArray[np.int64]) -> float:
    """By Kaplan-Meier. The chance of going on only falls with the wait, so one limit says it all."""
    at_risk = np.cumsum(counts[::-1])[::-1][resumed > 0]
    times, resumed = waits[resumed > 0], resumed[resumed > 0]
    # The curve's tail rests on few cases. Where most cases stop, a handful that were reopened late must
    # not make them all open, so the cases at risk count as no fewer than a share of those that stopped.
    stopped = float(counts.sum() - resumed.sum())
    never = np.cumprod((1 - resumed / np.maximum(at_risk, _TAIL * stopped**2 / counts.sum()))[::-1])[::-1]
    likely = times[1 - never > GOING_ON]
    if not len(likely):
        return 0.0
    # Nor does a case end, where hardly any do, by waiting a little longer than all others have.
    return float(likely[-1] * (_GRACE if never[0] < _HARDLY_ANY and likely[-1] == times[-1] else 1))


def are_open(events: pl.DataFrame, limits: dict[str, float], end: datetime) -> pl.Series:
    """One value for each case."""
    limit = pl.col("activity").replace_strict(limits, default=0.0, return_dtype=pl.Float64)
    idle = in_seconds(end - pl.col("time"))
    return events.select("activity", "time").filter(case_ends(events)).select(idle < limit).to_series()
