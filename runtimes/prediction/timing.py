"""Boosted trees for the remaining time, and for the chance of missing a deadline."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Arrays, Floats
from ..errors import DataError
from ..models.predictor_options import Boosted
from .arrays import Singles
from .boosting import Booster, boost
from .idling import idle_samples
from .lessons import Lessons
from .trees import sigmoid

_FOR_TIME, _FOR_BREACH = Boosted(leaves=64), Boosted(rate=0.05)
# The weight of the belief that the trees' odds need no correction, in samples.
_CALIBRATION_PRIOR = 20


def _columns(*values: Floats) -> Singles:
    return np.column_stack(values).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Remaining:
    """Two sets of trees for the median: one for right after an event, and one for any idle time."""

    arrays: Arrays

    @cached_property
    def _boosters(self) -> dict[str, Booster]:
        return {name: Booster(text) for name, text in self.arrays.items()}

    def days(self, table: Singles) -> Floats:
        at_once = np.maximum(self._boosters["at_once"].predict(table), 0)
        return (at_once + self._when_idle(table, np.zeros(len(table)))) / 2

    def after_idling(self, days: Floats, table: Singles, idle: Floats) -> Floats:
        """Moves any model's estimate as the trees' own moves. Their difference fades as time runs out."""
        before, now = self._when_idle(table, np.zeros(len(idle))), self._when_idle(table, idle)
        return np.maximum(now + (days - before) * np.minimum((now + 1e-9) / (before + 1e-9), 1), 0)

    def _when_idle(self, table: Singles, idle: Floats) -> Floats:
        return np.maximum(self._boosters["idle"].predict(np.hstack([table, _columns(idle)])), 0)


def learn_remaining(lessons: Lessons) -> Remaining | None:
    """None if no training case shows how long it took."""
    remaining = lessons.outcomes.remaining
    rows = np.flatnonzero(~np.isnan(remaining))
    if not len(rows):
        return None
    at_once = boost(lessons, rows, remaining[rows], "l1", _FOR_TIME, random_splits=True)
    rows, idle = idle_samples(lessons, rows)
    when_idle = boost(lessons, rows, remaining[rows] - idle, "l1", _FOR_TIME, extra=_columns(idle))
    return Remaining({"at_once": at_once.booster.text, "idle": when_idle.booster.text})


@dataclass(frozen=True, eq=False)
class Breach:
    arrays: Arrays

    @cached_property
    def _booster(self) -> Booster:
        return Booster(self.arrays["trees"])

    def probability(self, table: Singles, idle: Floats, left: Floats) -> Floats:
        """For cases that go on. `left` is the days from the end of the idle time to the deadline."""
        slope, shift = self.arrays["calibration"]
        scores = self._booster.predict(np.hstack([table, _columns(idle, left)]))
        return np.where(left < 0, 1, sigmoid(slope * scores + shift))


def learn_breach(lessons: Lessons, deadline: float) -> Breach:
    breached = lessons.outcomes.breached(deadline)
    rows = np.flatnonzero(~np.isnan(breached))
    if not len(rows):
        message = "no training case shows whether the deadline is met"
        raise DataError(message, "a log must be longer than its deadline", option="deadline")
    rows, idle = idle_samples(lessons, rows)
    left = deadline - lessons.features.elapsed[rows] - idle
    rows, idle, left = (each[left >= 0] for each in (rows, idle, left))
    fitted = boost(lessons, rows, breached[rows], "binary", _FOR_BREACH, extra=_columns(idle, left))
    calibration = calibrate(fitted.scores, breached[rows[fitted.validation]])
    return Breach({"trees": fitted.booster.text, "calibration": calibration})


def calibrate(scores: Floats, labels: Floats) -> Floats:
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
    return line.astype(np.float64)
