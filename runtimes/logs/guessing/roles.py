"""Tells from a table's values which columns could be a log's case and activity.

In a process, cases begin and end with activities of their own. In a flat table, a group's first and last
rows look like any other.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

_MAX_ACTIVITIES = 1_000
_MIN_CASES = 20
_MAX_CANDIDATES = 25
# A column of cases or activities may lack this share of its values.
_GAPS = 0.05
_SHUFFLES = 5

Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Pairing:
    case: str
    activity: str
    # From 0 to 1: how well, beyond chance, an activity tells whether its row is first or last in the case.
    signal: float


def best_pairing(rows: pl.DataFrame, case: str | None, activity: str | None) -> Pairing | None:
    """`rows` are text or integers, in the order of time. `case` or `activity` may be known already."""
    codes = {each.name: _codes(each) for each in rows if each.null_count() <= _GAPS * len(each)}
    counts = {name: int(each.max()) for name, each in codes.items()}
    by_count = sorted(
        (name for name in codes if name not in (case, activity)), key=lambda name: -counts[name]
    )
    many = [name for name in by_count if counts[name] >= min(_MIN_CASES, rows.height // _MIN_CASES)]
    cases = [case] if case else many[:_MAX_CANDIDATES]
    few = [name for name in by_count if counts[name] <= _MAX_ACTIVITIES]
    activities = [activity] if activity else few[:_MAX_CANDIDATES]
    pairings: list[Pairing] = []
    for name in cases:
        grouping = _Grouping(_codes(rows[name]))
        pairings += [
            Pairing(name, other, grouping.signal(_codes(rows[other]) if activity else codes[other]))
            for other in activities
            if other != name and (activity or not grouping.counts_steps(rows[other]))
        ]
    # Of equals, the earlier columns.
    pairings.sort(key=lambda each: (rows.columns.index(each.case), rows.columns.index(each.activity)))
    return max(pairings, key=lambda each: round(each.signal, 6), default=None)


def _codes(values: pl.Series) -> Codes:
    return values.rank("dense").fill_null(0).to_numpy().astype(np.int64)


class _Grouping:
    """The rows, case by case."""

    def __init__(self, case: Codes) -> None:
        self.order = np.argsort(case, kind="stable")
        self.case = case[self.order]
        self.is_first = np.diff(self.case, prepend=-1) != 0
        self.is_last = np.roll(self.is_first, -1)
        chance = np.random.default_rng(0)
        self.shuffles = [np.argsort(case + chance.random(len(case))) for _ in range(_SHUFFLES)]

    def counts_steps(self, values: pl.Series) -> bool:
        """Such a column tells a row's place better than any activity."""
        if not values.dtype.is_integer():
            return False
        steps = np.diff(values.to_numpy()[self.order])[~self.is_first[1:]]
        return len(steps) > 0 and bool((steps == 1).mean() > 1 - _GAPS)

    def signal(self, activity: Codes) -> float:
        by_chance = max(self._told(activity[order]) for order in self.shuffles)
        return self._told(activity[self.order]) - by_chance

    def _told(self, activity: Codes) -> float:
        """Mutual information with the place, as a share of the place's entropy."""
        place = self.is_first + 2 * self.is_last
        spread = _entropy(place)
        return (spread + _entropy(activity) - _entropy(activity * 4 + place)) / spread if spread else 0.0


def _entropy(codes: Codes) -> float:
    counts = np.bincount(codes)
    shares = counts[counts > 0] / len(codes)
    return float(-(shares * np.log(shares)).sum())
