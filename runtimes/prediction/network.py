"""A small feed-forward network that predicts any number of steps ahead, in NumPy.

It reads the times and attributes of the last real event, and the activities up to the step in question.
So a suffix depends on a case's data, and no future time or attribute has to be made up.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, Indices
from .arrays import Singles, one_hot, softmax
from .features import Features
from .history import COUNTED, History
from .spreading import Spread

_WINDOW = 4
_AHEAD = 4


def history_inputs(history: History, ahead: Indices, classes: int) -> Singles:
    """`ahead` is how many of the activities came after the last real event."""
    older = min(classes, COUNTED)
    codes = np.column_stack([history.recent[:, :_WINDOW], np.minimum(ahead, _AHEAD - 1)]).astype(np.int64)
    flags = one_hot(codes, np.array([classes, *[older] * (_WINDOW - 1), _AHEAD]))
    counts = history.counts.astype(np.float32)
    return np.concatenate([flags, np.minimum(counts, 1), np.log1p(counts) / 2], axis=1, dtype=np.float32)


def layers(arrays: Arrays, from_data: Singles, inputs: Singles) -> tuple[Singles, Singles, Singles]:
    """The two hidden layers and the probabilities."""
    first = np.maximum(from_data + inputs @ arrays["history"] + arrays["first_bias"], 0)
    second = np.maximum(first @ arrays["second"] + arrays["second_bias"], 0)
    return first, second, softmax(second @ arrays["output"] + arrays["output_bias"])


@dataclass(frozen=True, eq=False)
class Network:
    """The arrays are the weights and those of a `Spread`."""

    arrays: Arrays

    def start(self, features: Features, rows: Indices) -> "NetworkWalk":
        data = Spread(self.arrays)(features.numbers[rows], features.categories[rows])
        return NetworkWalk(self.arrays, data @ self.arrays["data"], features.history[rows])


@dataclass(frozen=True, eq=False)
class NetworkWalk:
    arrays: Arrays
    # What times and attributes add to the first layer.
    from_data: Singles
    history: History
    ahead: int = 0
    waits: None = None

    @property
    def probabilities(self) -> Singles:
        ahead = np.full(len(self.from_data), self.ahead)
        inputs = history_inputs(self.history, ahead, len(self.arrays["output_bias"]))
        return layers(self.arrays, self.from_data, inputs)[-1]

    def after(self, parents: Indices, activities: Indices) -> "NetworkWalk":
        history = self.history.after(parents, activities)
        return NetworkWalk(self.arrays, self.from_data[parents], history, self.ahead + 1)
