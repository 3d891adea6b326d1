"""Finds activities that ran at the same time, which is evidence that they are concurrent."""

import polars as pl

from ..logs import Log
from .follows import Pair

# The share of two activities' direct successions that must overlap. Less may be a slip of the clock.
_EVIDENCE = 0.1


def overlapping_pairs(log: Log) -> frozenset[Pair]:
    if "start" not in log.events.columns:
        return frozenset()
    pairs = (
        log.events.select("case", "start", "time", second=log.codes)
        .with_columns(first=pl.col("second").shift(), overlaps=pl.col("start") < pl.col("time").shift())
        .filter(pl.col("case") == pl.col("case").shift(), pl.col("first") != pl.col("second"))
        .group_by("first", "second")
        .agg(pl.col("overlaps").fill_null(False).mean())
        .filter(pl.col("overlaps") > _EVIDENCE)
    )
    return frozenset((chr(first), chr(second)) for first, second, _ in pairs.rows())
