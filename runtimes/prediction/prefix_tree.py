"""The tree of training traces, which guides a prediction to stay on what has been seen (Sun, 2023)."""

from dataclasses import dataclass

import numpy as np

from ..arrays import NOWHERE, Arrays, Indices, find, nodes_along
from .arrays import Singles, normalised
from .features import Features
from .lessons import Lessons


@dataclass(frozen=True, eq=False)
class PrefixTree:
    """Node 0 is the root. Node `i + 1` has `keys[i]`: its parent, and its activity or the end."""

    arrays: Arrays

    def after(self, nodes: Indices, activities: Indices) -> Indices:
        """`NOWHERE` for a trace that leaves the tree, or has left it."""
        classes = int(self.arrays["classes"][0])
        places = find(self.arrays["keys"], nodes * classes + activities)
        return np.where(
            (places == NOWHERE) | (nodes == NOWHERE) | (activities >= classes), NOWHERE, places + 1
        )

    def nodes(self, features: Features) -> Indices:
        """After each event."""
        return nodes_along(features.states.log.offsets, features.codes, self.after)

    def guided(self, probabilities: Singles, nodes: Indices) -> Singles:
        """Keeps those of the `top` most probable steps that stay in the tree, if there are any."""
        inside = np.flatnonzero(nodes != NOWHERE)
        best = np.argsort(-probabilities[inside], axis=1, kind="stable")[:, : int(self.arrays["top"][0])]
        stays = self.after(nodes[inside, None], best) != NOWHERE
        kept = np.zeros_like(probabilities)
        kept[inside[:, None], best] = probabilities[inside[:, None], best] * stays
        return normalised(np.where(kept.any(axis=1, keepdims=True), kept, probabilities))


def grow_tree(lessons: Lessons, rows: Indices, top: int) -> PrefixTree:
    """From the cases that `rows` belong to. An open case has no end."""
    features, classes = lessons.features, lessons.classes
    rows = np.unique(features.first_rows[rows])
    keys, nodes = np.unique(features.codes[rows], return_inverse=True)
    levels, size, nodes = [keys], len(keys), nodes + 1
    while len(rows):
        following = lessons.outcomes.next[rows]
        rows, nodes, following = (each[following != NOWHERE] for each in (rows, nodes, following))
        keys, places = np.unique(nodes * classes + following, return_inverse=True)
        onward = following != classes - 1
        rows, nodes = rows[onward] + 1, places[onward] + size + 1
        levels.append(keys)
        size += len(keys)
    top = min(top, classes)
    return PrefixTree(
        {"keys": np.concatenate(levels), "classes": np.array([classes]), "top": np.array([top])}
    )
