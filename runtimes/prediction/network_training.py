"""Trains the feed-forward network with Adam, and keeps a running average of its weights."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, Indices
from .arrays import Singles, chunks
from .lessons import Lessons
from .network import Network, history_inputs, layers
from .spreading import learn_spread

_FIRST, _SECOND = 96, 64
_BATCH = 256
_RATE = 0.005
_DECAY = 0.2
_DROPOUT = 0.15
_MAX_ROUNDS = 30
_PATIENCE = 2
_MIN_GAIN = 0.001
# A round is one pass over the samples, but within these numbers of batches.
_ROUND = (60, 1000)
_MAX_VALIDATED = 20_000


@dataclass(frozen=True)
class Samples:
    """What follows `rows`, with the times and attributes of `origins`, which are no later."""

    rows: Indices
    origins: Indices

    def __getitem__(self, places: Indices) -> "Samples":
        return Samples(self.rows[places], self.origins[places])


def with_later_steps(lessons: Lessons, rows: Indices, random: np.random.Generator) -> Samples:
    """Each row as the first step, and then each as a later step from an earlier event of its case."""
    position = lessons.features.states.position
    later = rows[position[rows] > 1]
    return Samples(np.append(rows, later), np.append(rows, later - random.integers(1, position[later])))


class Trainer:
    def __init__(self, lessons: Lessons) -> None:
        self.lessons, self.random = lessons, np.random.default_rng(lessons.seed)
        self.spread = learn_spread(lessons.features, lessons.features.numbers.shape[1])
        _, history = self.inputs(Samples(lessons.rows[:1], lessons.rows[:1]))
        self.shapes = {
            "data": (self.spread.width, _FIRST),
            "history": (history.shape[1], _FIRST),
            "second": (_FIRST, _SECOND),
            "output": (_SECOND, lessons.classes),
            "first_bias": (_FIRST,),
            "second_bias": (_SECOND,),
            "output_bias": (lessons.classes,),
        }
        # All weights lie in one vector, so that a step of Adam is a few array operations.
        size = sum(int(np.prod(shape)) for shape in self.shapes.values())
        self.weights, self.slope, self.mean, self.square, self.average = np.zeros((5, size), np.float32)
        self.named, self.slopes, self.steps = self.by_name(self.weights), self.by_name(self.slope), 0
        for name, scale in (("data", 0.02), ("history", 0.3), ("second", 0.14), ("output", 0.1)):
            self.named[name][:] = self.random.normal(0, scale, self.shapes[name])

    def by_name(self, vector: Singles) -> Arrays:
        parts = np.split(vector, np.cumsum([np.prod(shape) for shape in self.shapes.values()])[:-1])
        return {
            name: part.reshape(shape) for (name, shape), part in zip(self.shapes.items(), parts, strict=True)
        }

    def inputs(self, samples: Samples) -> tuple[Singles, Singles]:
        features, origins = self.lessons.features, samples.origins
        history = history_inputs(features.history[samples.rows], samples.rows - origins, self.lessons.classes)
        return self.spread(features.numbers[origins], features.categories[origins]), history

    def train_round(self, rows: Indices) -> None:
        samples = with_later_steps(self.lessons, rows, self.random)
        batches = int(np.clip(len(samples.rows) // _BATCH, *_ROUND))
        order = np.resize(self.random.permutation(len(samples.rows)), batches * _BATCH)
        for block in chunks(order, 4 * _BATCH):
            data, history = self.inputs(samples[block])
            kept = self.random.integers(256, size=data.shape, dtype=np.uint8) >= 256 * _DROPOUT
            data *= kept * np.float32(1 / (1 - _DROPOUT))
            labels = self.lessons.outcomes.next[samples.rows[block]]
            for first in range(0, len(block), _BATCH):
                batch = slice(first, first + _BATCH)
                self.differentiate(data[batch], history[batch], labels[batch])
                self._step(batches)

    def differentiate(self, data: Singles, history: Singles, labels: Indices) -> None:
        """Sets `slopes` to the gradient of the mean cross-entropy."""
        weights, slopes = self.named, self.slopes
        first, second, error = layers(weights, data @ weights["data"], history)
        error[np.arange(len(labels)), labels] -= 1
        error /= len(labels)
        for name, below in (("output", second), ("second", first)):
            slopes[name][:], slopes[f"{name}_bias"][:] = below.T @ error, error.sum(axis=0)
            error = (error @ weights[name].T) * (below > 0)
        slopes["data"][:], slopes["history"][:] = data.T @ error, history.T @ error
        slopes["first_bias"][:] = error.sum(axis=0)

    def _step(self, averaged: int) -> None:
        self.steps += 1
        # The small terms keep idle weights' moments from becoming subnormal numbers, which are slow.
        self.mean += 0.1 * (self.slope - self.mean) + 1e-20
        self.square += 0.01 * (self.slope**2 - self.square) + 1e-20
        rate = _RATE * (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.weights -= rate * self.mean / (np.sqrt(self.square) + 1e-5) + _RATE * _DECAY * self.weights
        self.average += max(1 / averaged, 4 / (self.steps + 3)) * (self.weights - self.average)

    def predict(self, samples: Samples, vector: Singles) -> Singles:
        weights, parts = self.by_name(vector), list[Singles]()
        for block in chunks(np.arange(len(samples.rows)), 4 * _BATCH):
            data, history = self.inputs(samples[block])
            parts.append(layers(weights, data @ weights["data"], history)[-1])
        return np.concatenate(parts)


def learn_network(lessons: Lessons) -> tuple[Network, Samples, Singles]:
    """Also gives validation samples, with their probabilities from before the network saw them."""
    trainer = Trainer(lessons)
    aside = with_later_steps(lessons, lessons.validation_rows, trainer.random)
    watched = aside[trainer.random.permutation(len(aside.rows))[:_MAX_VALIDATED]]
    labels = lessons.outcomes.next[watched.rows]
    least, best, stale = np.inf, trainer.average, 0
    for _ in range(_MAX_ROUNDS):
        trainer.train_round(lessons.fit_rows)
        loss = -np.log(
            trainer.predict(watched, trainer.average)[np.arange(len(labels)), labels] + 1e-6
        ).mean()
        stale = 0 if loss < least - _MIN_GAIN else stale + 1
        if loss < least:
            least, best = loss, trainer.average.copy()
        if stale == _PATIENCE:
            break
    probabilities = trainer.predict(aside, best)
    trainer.weights[:] = trainer.average[:] = best
    trainer.train_round(lessons.rows)
    return Network(trainer.by_name(trainer.average) | trainer.spread.arrays), aside, probabilities
