"""Chooses the rest of many cases at once, greedily or as the consensus of samples."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from ..arrays import Floats, Indices, Mask, spelled
from .arrays import Singles
from .prefix_tree import PrefixTree
from .walks import Walk


@dataclass(frozen=True, eq=False)
class Suffixes:
    # The next activity, or the end. Each suffix starts with it.
    next: Indices
    # As from `spelled`.
    texts: list[str]
    # The walk's waits, summed up to the activity `until` or the end.
    days: Floats


@dataclass(frozen=True, eq=False)
class _Branches:
    """The samples of a case that have gone the same way are one branch, which is computed once."""

    case: Indices
    samples: Indices
    # The number of the branch's first sample among those of its case.
    first: Indices
    # In the prefix tree.
    node: Indices
    days: Floats
    is_timed: Mask
    # The activities so far.
    path: NDArray[np.int16]

    def __getitem__(self, rows: Indices | Mask) -> "_Branches":
        return _Branches(**{name: values[rows] for name, values in vars(self).items()})


@dataclass(frozen=True, eq=False)
class Decoder:
    # One sample is greedy decoding.
    samples: int
    tree: PrefixTree | None
    until: int | None

    def guided(self, probabilities: Singles, nodes: Indices) -> Singles:
        return self.tree.guided(probabilities, nodes) if self.tree else probabilities

    def decode(self, walk: Walk, first_step: Singles, nodes: Indices, room: Indices) -> Suffixes:
        """`first_step` stands in for the walk's own probabilities. `room` is the most steps for each case."""
        cases, end = len(first_step), len(first_step[0]) - 1
        shares = self.guided(first_step, nodes)
        following = shares.argmax(axis=1)
        shares = _given_next(shares, following, self.samples)
        live = _Branches(
            np.arange(cases),
            np.full(cases, self.samples),
            np.zeros(cases, np.int64),
            nodes,
            np.zeros(cases),
            np.ones(cases, np.bool_),
            np.zeros((cases, 0), np.int16),
        )
        done: list[_Branches] = []
        while True:
            parents, steps, live = self._branch(live, shares)
            if walk.waits is not None:
                live.days[:] += walk.waits[parents] * (live.is_timed & (steps != end))
            live.is_timed[steps == self.until] = False
            onward = (steps != end) & (live.path.shape[1] < room[live.case])
            done.append(live[~onward])
            live = live[onward]
            if not len(live.case):
                return _choose(done, following, end)
            walk = walk.after(parents[onward], steps[onward])
            shares = self.guided(walk.probabilities, live.node)

    def _branch(self, live: _Branches, shares: Singles) -> tuple[Indices, Indices, _Branches]:
        """Deals each branch's samples out over the next steps, by systematic sampling."""
        if self.samples == 1:
            parents, steps = np.arange(len(shares)), shares.argmax(axis=1)
            children = live[parents]
        else:
            total, draw = live.samples[:, None], _draws(live.path.shape[1], self.samples)[live.first, None]
            dealt = np.minimum((np.cumsum(shares, axis=1) * total + draw).astype(np.int64), total)
            dealt[:, -1:] = total
            samples = np.diff(dealt, axis=1, prepend=0)
            parents, steps = np.nonzero(samples)
            children = live[parents]
            children.samples[:] = samples[parents, steps]
            children.first[:] += dealt[parents, steps] - children.samples
        if self.tree:
            children.node[:] = self.tree.after(children.node, steps)
        path = np.column_stack([children.path, steps.astype(np.int16)])
        return parents, steps, replace(children, path=path)


@cache
def _draws(step: int, samples: int) -> Floats:
    """All cases share these random numbers, so a case's suffix does not depend on the others."""
    return (np.random.default_rng(step).permutation(samples) + 0.5) / samples


def _given_next(shares: Singles, following: Indices, samples: int) -> Singles:
    """A case that is predicted to go on is sampled as going on, and some sample takes its next activity."""
    rows, ends = np.arange(len(shares)), following == shares.shape[1] - 1
    shares = shares * ~ends[:, None]
    shares[:, -1] = ends
    shares[rows, following] = np.maximum(shares[rows, following], 2 / samples)
    return shares / shares.sum(axis=1, keepdims=True)


def _choose(done: list[_Branches], following: Indices, end: int) -> Suffixes:
    texts: list[str] = []
    for each in done:
        text, length, ended = spelled(each.path), each.path.shape[1], (each.path[:, -1] == end).tolist()
        texts += [text[row * length : (row + 1) * length - cut] for row, cut in enumerate(ended)]
    case, samples = (
        np.concatenate([each.case for each in done]),
        np.concatenate([each.samples for each in done]),
    )
    fits = np.concatenate([each.path[:, 0] for each in done]) == following[case]
    # Within each case: those that start with the next activity, and the most sampled first.
    order = np.lexsort((-samples, ~fits, case))
    places: list[int] = order.tolist()
    texts, samples = [texts[place] for place in places], samples[order]
    bounds = np.searchsorted(case[order], np.arange(len(following) + 1)).tolist()
    fitting = np.bincount(case[fits], minlength=len(following)).tolist()
    chosen = [
        first + consensus(texts[first:last], samples[first:last], candidates)
        for (first, last), candidates in zip(pairwise(bounds), fitting, strict=True)
    ]
    days = np.concatenate([each.days for each in done])[order][chosen]
    return Suffixes(following, [texts[place] for place in chosen], days)


def consensus(texts: list[str], weights: Indices, candidates: int) -> int:
    """The place of the text, among the first `candidates`, that is most similar to all on average."""
    if candidates == 1:
        return 0
    return int((cdist(texts[:candidates], texts, scorer=OSA.normalized_similarity) @ weights).argmax())
