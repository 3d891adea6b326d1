"""Mixes models of the next activity, with weights that are found on the validation cases."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Arrays, Indices
from ..models.base import Frozen
from ..models.predictor_options import Boosted
from .arrays import Singles
from .features import Features
from .lessons import Lessons
from .lstm import Recurrent
from .network import Network
from .network_training import learn_network
from .ngram import Counts, count_ngrams
from .prefix_tree import grow_tree
from .trees import Trees, learn_trees
from .walks import Walk, Walker

_WALKERS: dict[str, Callable[[Arrays], Walker]] = {"ngram": Counts, "network": Network, "lstm": Recurrent}
_ORDER = 6
_SMOOTHING = 4.0
# A model with a smaller weight is not worth running.
_MIN_WEIGHT = 0.1
GUIDE_TOP = 3


class Weights(Frozen):
    """Each model's share in the next step, and in the later steps of a suffix."""

    first: dict[str, float]
    later: dict[str, float]


@dataclass(frozen=True, eq=False)
class Blend:
    weights: Weights
    parts: dict[str, Arrays]

    @cached_property
    def _trees(self) -> Trees:
        return Trees(self.parts["trees"])

    def start(self, features: Features, rows: Indices) -> "BlendWalk":
        walkers = {name: kind(self.parts[name]) for name, kind in _WALKERS.items() if name in self.parts}
        walks = {name: walker.start(features, rows) for name, walker in walkers.items()}
        shares = {
            name: self._trees.predict(features, rows) if name == "trees" else walks[name].probabilities
            for name in self.weights.first
        }
        later = self.weights.later
        return BlendWalk(later, {name: walks[name] for name in later}, _mixed(shares, self.weights.first))


@dataclass(frozen=True, eq=False)
class BlendWalk:
    weights: dict[str, float]
    walks: dict[str, Walk]
    probabilities: Singles

    @property
    def waits(self) -> Singles | None:
        return next((walk.waits for walk in self.walks.values() if walk.waits is not None), None)

    def after(self, parents: Indices, activities: Indices) -> "BlendWalk":
        walks = {name: walk.after(parents, activities) for name, walk in self.walks.items()}
        shares = {name: walk.probabilities for name, walk in walks.items()}
        return BlendWalk(self.weights, walks, _mixed(shares, self.weights))


def _mixed(shares: dict[str, Singles], weights: dict[str, float]) -> Singles:
    first, *others = (np.float32(weight) * shares[name] for name, weight in weights.items())
    return sum(others, first)


def single(name: str, arrays: Arrays) -> Blend:
    return Blend(Weights(first={name: 1}, later={name: 1}), {name: arrays})


def learn_boosted(lessons: Lessons, options: Boosted, pool: Executor) -> Blend:
    """Trees are too slow to ask at every step of every sampled suffix, so the network goes on from them."""
    network = pool.submit(learn_network, lessons)
    parts = {"trees": learn_trees(lessons, options, pool)[0].arrays, "network": network.result()[0].arrays}
    return Blend(Weights(first={"trees": 1}, later={"network": 1}), parts)


def learn_blend(lessons: Lessons, pool: Executor) -> tuple[Blend, bool]:
    """Also tells whether the prefix tree clearly helps the blend on the validation cases."""
    job = pool.submit(learn_network, lessons)
    trees, by_trees = learn_trees(lessons, Boosted(), pool)
    network, aside, by_network = job.result()
    by_counts = count_ngrams(lessons, lessons.fit_rows, _ORDER, _SMOOTHING).predict(
        lessons.features.history[aside.rows]
    )
    labels, is_first = lessons.outcomes.next[aside.rows], aside.rows == aside.origins
    first = {"ngram": by_counts[is_first], "network": by_network[is_first], "trees": by_trees}
    later = {"ngram": by_counts[~is_first], "network": by_network[~is_first]}
    weights = Weights(first=weigh(first, labels[is_first]), later=weigh(later, labels[~is_first]))
    counts = count_ngrams(lessons, lessons.rows, _ORDER, _SMOOTHING)
    parts = {"ngram": counts.arrays, "network": network.arrays, "trees": trees.arrays}
    blend = Blend(weights, {name: parts[name] for name in weights.first | weights.later})
    return blend, guide_helps(lessons, _mixed(first, weights.first))


def weigh(shares: dict[str, Singles], labels: Indices) -> dict[str, float]:
    """The mixture under which the labels are most likely, by expectation maximisation."""
    if not len(labels):
        return {next(iter(shares)): 1}
    likelihoods = (
        np.array([each[np.arange(len(labels)), labels] for each in shares.values()], np.float64) + 1e-4
    )
    weights = np.full(len(shares), 1 / len(shares))
    for _ in range(100):
        weights *= (likelihoods / (weights @ likelihoods)).mean(axis=1)
    kept = {
        name: weight for name, weight in zip(shares, weights.tolist(), strict=True) if weight >= _MIN_WEIGHT
    }
    return {name: weight / sum(kept.values()) for name, weight in kept.items()}


def guide_helps(lessons: Lessons, probabilities: Singles) -> bool:
    """By a sign test, at two standard deviations."""
    rows = lessons.validation_rows
    tree = grow_tree(lessons, lessons.fit_rows, GUIDE_TOP)
    guided = tree.guided(probabilities, tree.nodes(lessons.features)[rows])
    with_tree, without = (
        each.argmax(axis=1) == lessons.outcomes.next[rows] for each in (guided, probabilities)
    )
    gained, lost = int((with_tree & ~without).sum()), int((without & ~with_tree).sum())
    return gained - lost > 2 * (gained + lost) ** 0.5
