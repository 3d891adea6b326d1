"""Data with known effects on durations."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

from caseloom.runtimes.durations import learn_durations
from caseloom.runtimes.logs import read_dataset, read_log
from caseloom.runtimes.models.duration_options import DurationOptions, LogDurationOptions
from caseloom.runtimes.models.expressions import Column
from caseloom.runtimes.models.log_options import DatasetOptions, Last, LogOptions

ROLES = {"target": "days", "actor": "who", "item": "what", "context": Column(column="shift")}
PACE = np.linspace(-8, 8, 9)
BULK = np.linspace(-5, 5, 12)
# Each activity's hours of work, and of waiting before it.
HOURS = {"call": (0.1, 0), "build": (20, 4), "check": (0.2, 9)}


def orders(size=1000, seed=0):
    """Days are 50, plus the features', the actor's, the item's and the shift's share, plus noise of 1."""
    random = np.random.default_rng(seed)
    who, what = random.integers(len(PACE), size=size), random.integers(len(BULK), size=size)
    weight, is_night = random.uniform(-5, 5, size).round(2), random.random(size) < 0.5
    kind = random.choice(["plain", "rush", "odd"], size)
    days = 50 + 2 * weight - 3 * (kind == "rush") + PACE[who] + BULK[what] + 4 * is_night
    return pl.DataFrame(
        {
            "placed": [datetime(2024, 1, 1) + timedelta(hours=7 * row) for row in range(size)],
            "who": who,
            "what": [f"item {each}" for each in what],
            "shift": np.where(is_night, "night", "day"),
            "weight": weight,
            "kind": kind,
            "days": (days + random.normal(0, 1, size)).round(3),
        }
    )


def from_rows(rows, reading=None, **options):
    """The last fifth of the rows is held out."""
    dataset = read_dataset(rows, DatasetOptions(**{"holdout": Last()} | (reading or {})))
    return learn_durations(dataset, DurationOptions(**ROLES | options))


def events(cases=200, seed=0):
    """A large job's work takes twice as long, and the slow hand's half as long again."""
    random, rows = np.random.default_rng(seed), []
    for case in range(cases):
        now, size = datetime(2024, 1, 1) + timedelta(hours=41 * case), str(random.choice(["small", "large"]))
        for activity, (work, wait) in HOURS.items():
            hand = str(random.choice(["quick", "slow"]))
            hours = work * (2 if size == "large" else 1) * (1.5 if hand == "slow" else 1)
            start = now + timedelta(seconds=round(3600 * wait * random.uniform(0.9, 1.1)))
            now = start + timedelta(seconds=round(3600 * hours * random.uniform(0.95, 1.05)))
            rows.append((f"c{case:03}", activity, start, now, hand, size))
    return pl.DataFrame(rows, ["case", "activity", "start", "time", "resource", "size"], orient="row")


def as_log(rows, **reading):
    return read_log(rows, LogOptions(**reading))


def from_events(rows, reading=None, **options):
    return learn_durations(as_log(rows, **reading or {}), LogDurationOptions(**options))


def rmse(estimates, actual):
    return float(np.sqrt(np.mean((np.asarray(estimates) - np.asarray(actual)) ** 2)))
