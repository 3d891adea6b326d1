"""Boosted trees for the remaining time, and for the chance of missing a deadline."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import DataError
from ..models.predictor_options import Boosted
from .arrays import Arrays, Doubles, Floats
from .boosting import Booster, boost
from .idling import idle_samples
from .lessons import Lessons
from .trees import sigmoid

# The weight of the belief that the trees' odds need no correction, in samples.
_CALIBRATION_PRIOR = 20


@dataclass(frozen=True, eq=False)
class _Timed:
    arrays: Arrays

    @cached_property
    def _booster(self) -> Booster:
        return Booster(self.arrays["trees"])

    def _scores(self, table: Floats, *extra: Doubles) -> Doubles:
        return self._booster.predict(np.hstack([table, _columns(*extra)]))


def _columns(*values: Doubles) -> Floats:
    return np.column_stack(values).astype(np.float32)


class Remaining(_Timed):
    def days(self, table: Floats, idle: Doubles) -> Doubles:
        """The median, counted from the end of the idle time."""
        return np.maximum(self._scores(table, idle), 0)

    def after_idling(self, days: Doubles, table: Floats, idle: Doubles) -> Doubles:
        """Moves another model's estimate as the trees' own moves. Their difference fades as time runs out."""
        before, now = self.days(table, np.zeros(len(idle))), self.days(table, idle)
        return np.maximum(now + (days - before) * np.minimum((now + 1e-9) / (before + 1e-9), 1), 0)


def learn_remaining(lessons: Lessons, options: Boosted) -> Remaining | None:
    """None if no training case shows how long it took."""
    remaining = lessons.outcomes.remaining
    rows = np.flatnonzero(~np.isnan(remaining))
    if not len(rows):
        return None
    rows, idle = idle_samples(lessons, rows)
    fitted = boost(lessons, rows, remaining[rows] - idle, "l1", options, extra=_columns(idle))
    return Remaining({"trees": fitted.booster.text})


class Breach(_Timed):
    def probability(self, table: Floats, idle: Doubles, left: Doubles) -> Doubles:
        """For cases that go on. `left` is the days from the end of the idle time to the deadline."""
        slope, shift = self.arrays["calibration"]
        return np.where(left < 0, 1, sigmoid(slope * self._scores(table, idle, left) + shift))


def learn_breach(lessons: Lessons, deadline: float, options: Boosted) -> Breach:
    breached = lessons.outcomes.breached(deadline)
    rows = np.flatnonzero(~np.isnan(breached))
    if not len(rows):
        message = "no training case shows whether the deadline is met"
        raise DataError(message, "a log must be longer than its deadline", option="deadline")
    rows, idle = idle_samples(lessons, rows)
    left = deadline - lessons.features.elapsed[rows] - idle
    rows, idle, left = (each[left >= 0] for each in (rows, idle, left))
    fitted = boost(lessons, rows, breached[rows], "binary", options, extra=_columns(idle, left))
    calibration = calibrate(fitted.scores, breached[rows[fitted.validation]])
    return Breach({"trees": fitted.booster.text, "calibration": calibration})


def calibrate(scores: Doubles, labels: Doubles) -> Doubles:
    """Platt's slope and shift for the logarithms of odds, by Newton's method."""
    inputs, unchanged = (
        np.column_stack([np.clip(scores, -10, 10), np.ones(len(scores))]),
        np.array([1.0, 0.0]),
    )
    line = unchanged
    for _ in range(25):
        predicted = sigmoid(inputs @ line)
        slope = inputs.T @ (predicted - labels) + _CALIBRATION_PRIOR * (line - unchanged)
        curve = (inputs.T * (predicted * (1 - predicted))) @ inputs + _CALIBRATION_PRIOR * np.eye(2)
        line = line - np.clip(np.linalg.solve(curve, slope), -0.25, 0.25)
    return line
