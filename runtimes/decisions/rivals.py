"""Scores the learners of `compare` on the same samples as the tables."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Indices
from .forest import forest_predictions
from .learning import Lesson
from .observations import Observations


def right_by(rival: str, lessons: Sequence[Lesson], tested: Observations) -> int:
    """How many of the samples the rival gets right."""
    commonest = np.bincount(np.concatenate([each.seen.branch for each in lessons]), minlength=1).argmax()
    predicted = np.full(len(tested), commonest)
    for lesson in lessons:
        rows = lesson.serves(tested)
        if rows.any() and len(lesson.seen):
            predicted[rows] = _predictions(rival, lesson, tested.select(rows))
    return int((predicted == tested.branch).sum())


def _predictions(rival: str, lesson: Lesson, tested: Observations) -> Indices:
    seen = lesson.seen
    if rival == "forest":
        return forest_predictions(lesson.features, seen.branch, tested.columns, len(tested))
    from .graph_network import graph_predictions

    return graph_predictions(
        lesson.features,
        seen.branch,
        seen.facts["case"].to_numpy(),
        seen.facts["recent"].to_numpy(),
        tested.facts["recent"].to_numpy(),
        tested.columns,
    )
