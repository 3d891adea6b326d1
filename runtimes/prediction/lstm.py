"""Runs a trained LSTM in NumPy, so that a built model loads quickly and needs no PyTorch."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, Indices
from .arrays import Singles, one_hot, softmax
from .features import POSITION, SINCE_LAST, SINCE_START, TIME_OF_DAY, WEEKDAY, Features
from .spreading import Spread

# The first layer feeds the other two. Weights are named and laid out as in PyTorch.
LAYERS = ("shared", "activity", "time")


def event_inputs(spread: Spread, codes: Indices, numbers: Singles, categories: Indices, end: int) -> Singles:
    return np.hstack([one_hot(codes[:, None], np.array([end])), spread(numbers, categories)])


@dataclass(frozen=True, eq=False)
class Recurrent:
    """The arrays are the weights, the `time_unit` in days, and those of a `Spread`."""

    arrays: Arrays

    def start(self, features: Features, rows: Indices) -> "RecurrentWalk":
        """Reads each case once, however many of its prefixes are asked for."""
        numbers = features.numbers[:, : len(self.arrays["medians"])]
        firsts, case = np.unique(features.first_rows[rows], return_inverse=True)
        positions, lengths = features.states.position[rows], np.zeros(len(firsts), np.int64)
        np.maximum.at(lengths, case, positions)
        shape = (len(LAYERS), 2, self.arrays["shared.weight_hh_l0"].shape[1])
        memory, found = np.zeros((len(firsts), *shape), np.float32), np.empty((len(rows), *shape), np.float32)
        for done in range(int(lengths.max())):
            cases = np.flatnonzero(lengths > done)
            cases = cases[features.codes[firsts[cases] + done] < features.vocabulary.end]
            at = firsts[cases] + done
            memory[cases] = self.read(memory[cases], features.codes[at], numbers[at], features.categories[at])
            found[positions == done + 1] = memory[case[positions == done + 1]]
        return RecurrentWalk(self, found, numbers[rows], features.categories[rows])

    def read(self, memory: Singles, codes: Indices, numbers: Singles, categories: Indices) -> Singles:
        """`memory` holds each case's output and cell for each layer."""
        end = len(self.arrays["next.bias"]) - 1
        inputs = event_inputs(Spread(self.arrays), codes, numbers, categories, end)
        updated = np.empty_like(memory)
        for number, name in enumerate(LAYERS):
            gates = (updated[:, 0, 0] if number else inputs) @ self.arrays[f"{name}.weight_ih_l0"].T
            gates += memory[:, number, 0] @ self.arrays[f"{name}.weight_hh_l0"].T
            gates += self.arrays[f"{name}.bias_ih_l0"] + self.arrays[f"{name}.bias_hh_l0"]
            admit, keep, news, show = np.split(gates, 4, axis=1)
            cell = updated[:, number, 1] = _gate(keep) * memory[:, number, 1] + _gate(admit) * np.tanh(news)
            updated[:, number, 0] = _gate(show) * np.tanh(cell)
        return updated


def _gate(scores: Singles) -> Singles:
    return (np.tanh(scores / 2) / 2 + 0.5).astype(np.float32, copy=False)


@dataclass(frozen=True, eq=False)
class RecurrentWalk:
    model: Recurrent
    memory: Singles
    numbers: Singles
    categories: Indices

    def _head(self, name: str, layer: str) -> Singles:
        arrays = self.model.arrays
        return self.memory[:, LAYERS.index(layer), 0] @ arrays[f"{name}.weight"].T + arrays[f"{name}.bias"]

    @property
    def probabilities(self) -> Singles:
        return softmax(self._head("next", "activity"))

    @property
    def waits(self) -> Singles:
        return np.maximum(self._head("wait", "time")[:, 0], 0) * self.model.arrays["time_unit"]

    def after(self, parents: Indices, activities: Indices) -> "RecurrentWalk":
        """The event comes at the predicted time, and attributes keep their values."""
        numbers, categories, waits = self.numbers[parents], self.categories[parents], self.waits[parents]
        days, numbers[:, TIME_OF_DAY] = np.divmod(numbers[:, TIME_OF_DAY] + waits, 1)
        numbers[:, WEEKDAY] = (numbers[:, WEEKDAY] + days) % 7
        numbers[:, POSITION] += 1
        numbers[:, SINCE_LAST] = waits
        numbers[:, SINCE_START] += waits
        memory = self.model.read(self.memory[parents], activities, numbers, categories)
        return RecurrentWalk(self.model, memory, numbers, categories)
