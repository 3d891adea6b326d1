"""A running case's remaining time, as the work and the waiting of the activities that it has left."""

from dataclasses import replace

import numpy as np
import polars as pl

from ..arrays import Floats
from ..logs import Log
from ..models.base import Frozen
from ..models.duration_options import Rcpmf
from .fitted import Fitted
from .fitting import Fitting
from .log_tasks import LogColumns
from .steps import Steps, hours_since_previous, recorded_steps
from .tasks import Examples, Tasks, as_labels
from .training import FOLDS

_MAX_SAMPLE = 50_000


class Outlook(Frozen):
    # The model learned from steps whose actor and hour were known, and only from those with a duration.
    # These factors make its estimates for the steps ahead add up, for each activity, to the work recorded.
    factors: dict[str, float]
    # From the previous activity's end to this one's start, which is negative where the two overlap.
    # None if the durations hold the waiting already.
    waiting: Fitted | None

    def hours(self, steps: Steps, columns: LogColumns, work: Fitted) -> Floats:
        tasks = columns.foreseen(steps)
        factors = steps.activity.replace_strict(self.factors, default=1, return_dtype=pl.Float64)
        waiting = self.waiting.estimate(_as_waits(tasks, steps)) if self.waiting else 0
        return work.estimate(tasks) * factors.to_numpy() + waiting


def learn_outlook(log: Log, examples: Examples, columns: LogColumns, work: Fitted, seed: int) -> Outlook:
    """`examples` has a task for each event of the log."""
    steps = recorded_steps(log)
    tasks, worked = columns.foreseen(steps), np.nan_to_num(examples.target)
    is_later = steps.known.position > 0
    counts = is_later | columns.by_starts
    sampled = counts & (np.random.default_rng(seed).permutation(len(tasks)) < _MAX_SAMPLE)
    estimated = np.full(len(tasks), np.nan)
    estimated[sampled] = work.estimate(tasks.select(sampled))
    means = (
        pl.DataFrame({"activity": steps.activity, "worked": worked, "estimated": estimated})
        .filter(counts)
        .fill_nan(None)
        .partition_by("activity", as_dict=True)
    )
    factors = {
        str(name): float(np.mean(rows["worked"].to_numpy()) / np.mean(found))
        for (name,), rows in sorted(means.items())
        if (found := rows["estimated"].drop_nulls().to_numpy()).any()
    }
    waits = Examples(_as_waits(tasks, steps), hours_since_previous(steps) - worked, examples.units).complete()
    if not columns.by_starts or len(waits.target) < FOLDS:
        return Outlook(factors=factors, waiting=None)
    return Outlook(factors=factors, waiting=Fitting(waits, columns.by_time, seed).fit(Rcpmf()))


def _as_waits(tasks: Tasks, steps: Steps) -> Tasks:
    """A wait lies between two activities, so the one before it takes the actor's place."""
    roles = tasks.roles.with_columns(actor=as_labels(steps.previous), item=as_labels(steps.activity))
    return replace(tasks, roles=roles)
