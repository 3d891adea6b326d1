"""Counts of what followed the last few activities, smoothed towards shorter contexts (Witten-Bell)."""

from dataclasses import dataclass

import numpy as np

from ..arrays import NOWHERE, Arrays, Indices, find
from .arrays import Singles
from .features import Features
from .history import History
from .lessons import Lessons

# Past this many probabilities for one length of context, the rarest contexts are left to shorter ones.
_MAX_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Counts:
    """Context 0 is empty. Context `i + 1` has `keys[i]`: a shorter context and the activity before it."""

    arrays: Arrays

    def predict(self, history: History) -> Singles:
        keys, table = self.arrays["keys"], self.arrays["probabilities"]
        contexts = np.zeros(len(history.recent), np.int64)
        rows = np.arange(len(contexts))
        for back in range(int(self.arrays["order"][0])):
            longer = find(keys, contexts[rows] * table.shape[1] + history.recent[rows, back])
            rows = rows[longer != NOWHERE]
            contexts[rows] = longer[longer != NOWHERE] + 1
        return table[contexts]

    def start(self, features: Features, rows: Indices) -> "CountsWalk":
        return CountsWalk(self, features.history[rows])


@dataclass(frozen=True, eq=False)
class CountsWalk:
    counts: Counts
    history: History
    waits: None = None

    @property
    def probabilities(self) -> Singles:
        return self.counts.predict(self.history)

    def after(self, parents: Indices, activities: Indices) -> "CountsWalk":
        return CountsWalk(self.counts, self.history.after(parents, activities))


def count_ngrams(lessons: Lessons, rows: Indices, order: int, smoothing: float = 1.0) -> Counts:
    classes, following = lessons.classes, lessons.outcomes.next[rows]
    recent = lessons.features.history.recent[rows]
    table = (np.bincount(following, minlength=classes)[None] + 1 / classes) / (len(rows) + 1)
    keys, contexts = np.zeros(0, np.int64), np.zeros(len(rows), np.int64)
    for back in range(order):
        wanted = contexts * classes + recent[:, back]
        longer, sizes = np.unique(wanted, return_counts=True)
        longer = np.sort(longer[np.argsort(-sizes, kind="stable")[: max(_MAX_CELLS // classes, classes)]])
        places = find(longer, wanted)
        places, following, recent = (each[places != NOWHERE] for each in (places, following, recent))
        counts = np.bincount(places * classes + following, minlength=len(longer) * classes).reshape(
            -1, classes
        )
        doubt = smoothing * np.count_nonzero(counts, axis=1, keepdims=True)
        smoothed = (counts + doubt * table[longer // classes]) / (counts.sum(axis=1, keepdims=True) + doubt)
        contexts = places + len(table)
        keys, table = np.concatenate([keys, longer]), np.concatenate([table, smoothed])
    return Counts({"keys": keys, "probabilities": table.astype(np.float32), "order": np.array([order])})
