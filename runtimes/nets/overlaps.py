"""Finds activities that ran at the same time, which is evidence that they are concurrent."""

import polars as pl

from ..logs import Cases, Log
from .follows import Pair

# The share of two activities' direct successions that must overlap. Less may be a slip of the clock.
_EVIDENCE = 0.1


def overlapping_pairs(log: Cases) -> frozenset[Pair]:
    if "start" not in log.schema:
        return frozenset()
    totals = pl.concat(log.map(_successions)).group_by("first", "second").sum()
    pairs = totals.filter(pl.col("overlapping") > _EVIDENCE * pl.col("all"))
    return frozenset((chr(first), chr(second)) for first, second in pairs.select("first", "second").rows())


def _successions(part: Log) -> pl.DataFrame:
    """How often each activity directly follows another, and how often it began before that one ended."""
    return (
        part.events.select("case", "start", "time", second=part.codes)
        .with_columns(first=pl.col("second").shift(), overlapping=pl.col("start") < pl.col("time").shift())
        .filter(pl.col("case") == pl.col("case").shift(), pl.col("first") != pl.col("second"))
        .group_by("first", "second")
        .agg(pl.col("overlapping").sum().cast(pl.Int64), all=pl.len().cast(pl.Int64))
    )
