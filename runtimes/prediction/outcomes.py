"""What really followed each event: the labels that predictors learn from and are scored on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import NOWHERE, Floats, Indices, Mask
from ..logs.states import NEVER, first_positions
from .arrays import DAY
from .features import Features


def stop_rows(features: Features, until: str | None) -> Indices:
    """For each event, the row at which its case first completes `until`, or `NEVER`."""
    states = features.states
    positions = first_positions(states.log, (until,) if until else ())[states.case]
    return np.where(positions == NEVER, NEVER, features.first_rows + np.minimum(positions, 2**32) - 1)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Times are in days, and NaN where the log does not tell them."""

    features: Features
    until: str | None = None

    @cached_property
    def last_rows(self) -> Indices:
        states = self.features.states
        return states.log.offsets[states.case + 1] - 1

    @cached_property
    def goes_on(self) -> Mask:
        return np.arange(len(self.last_rows)) < self.last_rows

    @cached_property
    def finished(self) -> Mask:
        states = self.features.states
        return states.log.cases["finished"].to_numpy()[states.case]

    @cached_property
    def next(self) -> Indices:
        """`NOWHERE` after the last event of an open case."""
        at_last = np.where(self.finished, self.features.vocabulary.end, NOWHERE)
        return np.where(self.goes_on, np.roll(self.features.codes, -1), at_last)

    @cached_property
    def wait(self) -> Floats:
        """Until the next event. An open case has waited at least until the log's last."""
        elapsed = self.features.elapsed
        at_last = np.where(self.finished, np.nan, self._until_export)
        return np.where(self.goes_on, np.roll(elapsed, -1) - elapsed, at_last)

    @cached_property
    def remaining(self) -> Floats:
        """Until the case ends or completes `until`. NaN from then on, and if it is never seen to."""
        is_seen = self._reached if self.until else self.finished
        return np.where(is_seen & self._before_stop, self._at_stop - self.features.elapsed, np.nan)

    @cached_property
    def ends_without_until(self) -> int:
        return int((self.finished & ~self._reached & ~self.goes_on).sum()) if self.until else 0

    def breached(self, deadline: float) -> Floats:
        """1 or 0 while the clock runs and the deadline is ahead. The end of a case stops the clock too."""
        elapsed = self.features.elapsed
        has_stopped = self._reached | self.finished
        age = elapsed + self._until_export
        # Of the cases too young to tell, only the quick ones have stopped, so none of them counts.
        too_young = age[~has_stopped & (age <= deadline)].max(initial=-np.inf)
        counts = (age > too_young + 1e-9) & (elapsed <= deadline) & (self._before_stop | ~has_stopped)
        return np.where(counts, ~has_stopped | (self._at_stop > deadline), np.nan)

    @cached_property
    def _stops(self) -> Indices:
        return stop_rows(self.features, self.until)

    @cached_property
    def _reached(self) -> Mask:
        return self._stops != NEVER

    @cached_property
    def _before_stop(self) -> Mask:
        return self.goes_on & (np.arange(len(self._stops)) < self._stops)

    @cached_property
    def _at_stop(self) -> Floats:
        return self.features.elapsed[np.minimum(self._stops, self.last_rows)]

    @cached_property
    def _until_export(self) -> Floats:
        log = self.features.states.log
        if not log.has_times:
            return self.features.elapsed
        times = log.events["time"].dt.epoch("us").to_numpy()
        return (times.max() - times) / 1e6 / DAY
