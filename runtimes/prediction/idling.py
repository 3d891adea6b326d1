"""What it says about a case that it has been idle for some time."""

from dataclasses import dataclass

import numpy as np

from ..arrays import NOWHERE, Arrays, Floats, Indices, find
from .arrays import Singles, normalised
from .lessons import Lessons

_QUANTILES = 32


def idle_samples(lessons: Lessons, rows: Indices) -> tuple[Indices, Floats]:
    """The rows at no idle time, and about as many again at a time when their case was still waiting.

    The time is drawn first, and then a case that waited so long. Drawing a time within each case's own wait
    would count short waits too often.
    """
    random, last = np.random.default_rng(lessons.seed), lessons.features.history.last
    wait = lessons.outcomes.wait
    ordered = rows[np.lexsort((wait[rows], last[rows]))]
    chosen, idle = [rows], [np.zeros(len(rows))]
    for group in np.split(ordered, np.flatnonzero(np.diff(last[ordered])) + 1):
        waits = wait[group]
        times = (waits * np.sqrt(random.random(len(group))))[waits > 0]
        chosen.append(group[random.integers(np.searchsorted(waits, times), len(group))])
        idle.append(times)
    return np.concatenate(chosen), np.concatenate(idle)


@dataclass(frozen=True, eq=False)
class Waits:
    """For each pair of activities in `keys`, its `counts` and the `quantiles` of the wait between them."""

    arrays: Arrays

    def given_idle(self, probabilities: Singles, last: Indices, idle: Floats) -> Singles:
        """By Bayes' rule among the activities. The cases are running, so idling makes no end more likely."""
        classes: int = probabilities.shape[1]
        pairs = find(self.arrays["keys"], last[:, None] * classes + np.arange(classes - 1))
        rows, steps = np.nonzero(pairs != NOWHERE)
        counts, longer = np.zeros(pairs.shape), np.zeros(pairs.shape)
        counts[rows, steps] = self.arrays["counts"][pairs[rows, steps]]
        longer[rows, steps] = (self.arrays["quantiles"][pairs[rows, steps]] >= idle[rows, None]).mean(axis=1)
        longer *= counts
        # A rare pair is taken to wait as others do after the same activity.
        overall = (longer.sum(axis=1, keepdims=True) + 1) / (counts.sum(axis=1, keepdims=True) + 1)
        # Beyond the last quantiles, one long wait in training must not settle the matter.
        likelihood = (longer + overall) / (counts + 1) + 1 / _QUANTILES
        ends = probabilities[:, -1:]
        onward = normalised((probabilities[:, :-1] * likelihood + 1e-30).astype(np.float32))
        return np.hstack([onward * (1 - ends), ends])


def learn_waits(lessons: Lessons) -> Waits:
    outcomes, rows = lessons.outcomes, np.flatnonzero(lessons.outcomes.goes_on)
    pairs = lessons.features.history.last[rows] * lessons.classes + outcomes.next[rows]
    keys, counts = np.unique(pairs, return_counts=True)
    waits = outcomes.wait[rows][np.lexsort((outcomes.wait[rows], pairs))]
    ranks = (np.linspace(0, 1, _QUANTILES) * (counts[:, None] - 1)).round().astype(np.int64)
    return Waits(
        {"keys": keys, "counts": counts, "quantiles": waits[(np.cumsum(counts) - counts)[:, None] + ranks]}
    )
