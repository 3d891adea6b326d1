"""The baselines that average earlier durations: the mean, the moving average and exponential smoothing."""

from typing import Literal

import numpy as np
import polars as pl

from ..arrays import Floats
from ..models.duration_options import Mean, MovingAverage, Smoothing
from .arrays import Array, Eager
from .encoding import ACTOR, ITEM, PAIR, UNKNOWN, Coded
from .training import BASE, Estimator, Rows, base_parts, part_of

# From the widest circle of peers to the narrowest. None is all rows.
_CIRCLES = {"all": [None], "actor": [None, ACTOR], "item": [None, ITEM], "pair": [None, ACTOR, ITEM, PAIR]}
_MIN_PEERS = 2


class Averages(Eager):
    """For each level of a grouping, its average as it stood after each time. Sorted by time."""

    group: int | None
    levels: Array
    times: Array
    averages: Array

    def before(self, tasks: Coded) -> Floats:
        """NaN where there is none yet."""
        asked = pl.DataFrame({"level": _levels(tasks, self.group), "time": tasks.time}).with_row_index()
        known = pl.DataFrame({"level": self.levels, "time": self.times, "average": self.averages})
        found = asked.sort("time").join_asof(
            known, on="time", by="level", allow_exact_matches=False, check_sortedness=False
        )
        return found.sort("index")["average"].to_numpy()


class History(Estimator):
    kind: Literal["history"] = "history"
    base: float
    circles: tuple[Averages, ...]

    def parts(self, tasks: Coded) -> Floats:
        parts = base_parts(self.base, len(tasks))
        for circle in self.circles:
            part = BASE if circle.group is None else part_of(circle.group)
            parts[part] += np.nan_to_num(circle.before(tasks) - parts.sum(axis=0))
        return parts


def fit_history(rows: Rows, options: Mean | MovingAverage | Smoothing) -> History:
    sizes = rows.tasks.encoding.sizes
    groups = _CIRCLES[options.by]
    # A pair falls back to its actor, or to its item if there are no actors.
    groups = [each for each in groups if each != ITEM or options.by == "item" or not sizes[ACTOR]]
    return History(base=rows.target.mean(), circles=tuple(_averages(rows, each, options) for each in groups))


def _averages(rows: Rows, group: int | None, options: Mean | MovingAverage | Smoothing) -> Averages:
    target = pl.col("target")
    # Rows without a time count as the earliest, in file order. The mean takes no notice of time.
    untimed = np.isinf(rows.tasks.time) | isinstance(options, Mean)
    match options:
        case Mean():
            average = target.cum_sum() / target.cum_count()
        case MovingAverage():
            average = target.rolling_mean(options.window, min_samples=1)
        case Smoothing():
            average = target.ewm_mean(alpha=options.alpha)
    table = (
        pl.DataFrame(
            {
                "level": _levels(rows.tasks, group),
                "time": np.where(untimed, -np.inf, rows.tasks.time),
                "target": rows.target,
            }
        )
        .sort("time", maintain_order=True)
        .with_columns(average=average.over("level"), peers=target.cum_count().over("level"))
        .filter(pl.col("level") != UNKNOWN, pl.col("peers") >= _MIN_PEERS)
        .unique(["level", "time"], keep="last", maintain_order=True)
    )
    levels, times, averages = (table[name].to_numpy() for name in ("level", "time", "average"))
    return Averages(group=group, levels=levels, times=times, averages=averages)


def _levels(tasks: Coded, group: int | None) -> Array:
    return np.zeros(len(tasks), np.int32) if group is None else tasks.groups[group]
