"""Boosted trees for the next activity.

Each activity has trees of its own, which start from how often it follows the last one. They see only the
cases in which it is in doubt, so their cost grows with the process's choices and not with its activities.
"""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Arrays, Floats, Indices, Mask
from ..models.predictor_options import Boosted
from ..progress import track
from .arrays import Singles, normalised
from .boosting import Booster, Fitted, boost
from .features import Features
from .lessons import Lessons
from .ngram import Counts, count_ngrams

_CERTAIN = 0.002
_MIN_SAMPLES = 10


@dataclass(frozen=True, eq=False)
class Trees:
    """The arrays of first-order `Counts`, and a booster under the code of each activity that has one."""

    arrays: Arrays

    @cached_property
    def _boosters(self) -> dict[int, Booster]:
        return {int(name): Booster(text) for name, text in self.arrays.items() if name.isdigit()}

    def predict(self, features: Features, rows: Indices) -> Singles:
        shares, table = Counts(self.arrays).predict(features.history[rows]), features.table(rows)
        for code, booster in self._boosters.items():
            open_ = _in_doubt(shares[:, code])
            shares[open_, code] = sigmoid(_logit(shares[open_, code]) + booster.predict(table[open_]))
        return normalised(shares)


def learn_trees(lessons: Lessons, options: Boosted, pool: Executor) -> tuple[Trees, Singles]:
    """Also gives the probabilities for the validation rows, from trees that had not seen them."""
    history, following = lessons.features.history, lessons.outcomes.next
    counts = count_ngrams(lessons, lessons.rows, 1)
    # A row for each last activity.
    first_order = counts.arrays["probabilities"][1:]
    context = np.searchsorted(counts.arrays["keys"], history.last[lessons.rows])

    def learn(code: int) -> tuple[Indices, Fitted] | None:
        shares = first_order[context, code]
        rows = lessons.rows[_in_doubt(shares)]
        labels = (following[rows] == code).astype(np.float64)
        if min(labels.sum(), len(rows) - labels.sum()) < _MIN_SAMPLES:
            return None
        offsets = _logit(shares[_in_doubt(shares)])
        return rows, boost(
            lessons, rows, labels, "binary", options, offsets=offsets, random_splits=True, column_share=0.4
        )

    arrays, aside = dict(counts.arrays), lessons.validation_rows
    shares = count_ngrams(lessons, lessons.fit_rows, 1).predict(history[aside])
    jobs = [pool.submit(learn, code) for code in range(lessons.classes)]
    for code, job in enumerate(track(jobs, "boosting trees")):
        if learned := job.result():
            rows, fitted = learned
            arrays[str(code)] = fitted.booster.text
            _, places, own = np.intersect1d(aside, rows[fitted.validation], return_indices=True)
            shares[places, code] = sigmoid(_logit(shares[places, code]) + fitted.scores[own])
    return Trees(arrays), normalised(shares)


def _in_doubt(shares: Singles) -> Mask:
    return (shares > _CERTAIN) & (shares < 1 - _CERTAIN)


def _logit(shares: Singles) -> Floats:
    bounded = np.clip(shares.astype(np.float64), 1e-9, 1 - 1e-9)
    return np.log(bounded / (1 - bounded))


def sigmoid(scores: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(scores, -30, 30)))
