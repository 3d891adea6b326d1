"""A summary of the activities of cases so far, which can be carried on along a predicted suffix."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, Mask

WINDOW = 8
# Only this many of the commonest activities are counted.
COUNTED = 48


@dataclass(frozen=True, eq=False)
class History:
    # The last activities, the latest first. Before the case's start, the code is that of the end.
    recent: NDArray[np.int16]
    counts: NDArray[np.int16]

    def __getitem__(self, rows: Indices) -> Self:
        return type(self)(self.recent[rows], self.counts[rows])

    @property
    def last(self) -> Indices:
        return self.recent[:, 0].astype(np.int64)

    def after(self, parents: Indices, activities: Indices) -> Self:
        recent = np.empty((len(parents), WINDOW), np.int16)
        recent[:, 0], recent[:, 1:] = activities, self.recent[parents, :-1]
        counts, counted = self.counts[parents], np.flatnonzero(activities < self.counts.shape[1])
        counts[counted, activities[counted]] += 1
        return type(self)(recent, counts)


def history_of(codes: Indices, first_rows: Indices, end: int) -> History:
    """After each event. One whose activity is unknown, a code past `end`, is passed over."""
    is_known: Mask = codes < end
    known = np.append(codes[is_known], end).astype(np.int16)
    seen = np.cumsum(is_known)
    before_case = (seen - is_known)[first_rows]
    recent = np.empty((len(codes), WINDOW), np.int16)
    for back in range(WINDOW):
        recent[:, back] = known[np.where(seen - back > before_case, seen - back - 1, -1)]
    counts = np.empty((len(codes), min(end, COUNTED)), np.int16)
    for code in range(counts.shape[1]):
        counts[:, code] = running_count(codes == code, first_rows)
    return History(recent, counts)


def running_count(flags: Mask, first_rows: Indices) -> Indices:
    """How many of the case's events so far are flagged."""
    total = np.cumsum(flags)
    return total - (total - flags)[first_rows]
