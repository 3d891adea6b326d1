"""What a search finds, and the order among the concepts that it keeps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .intents import Pattern
from .sets import Ints, Sets, intersections, transposed


@dataclass(frozen=True, eq=False)
class Concepts:
    # Each concept's traces. Only the bottom concept has none.
    extents: Sets
    support: Ints
    delta: Ints
    # A row for each: the lower bound, the upper bound, and the value itself or NaN.
    stability: NDArray[np.float64]
    patterns: list[Pattern]
    # Each concept's maximal patterns.
    intents: Sets
    # The concepts directly above each, if the search has found them.
    parents: Sets | None = None


def direct_parents(extents: Sets, support: Ints, traces: int) -> Sets:
    """For each concept, the smallest of these concepts that hold all its cases."""
    above = intersections(extents, transposed(extents, traces), extents.size).tuples()
    sizes: list[int] = support.tolist()
    parents: list[list[int]] = []
    for concept, ancestors in enumerate(above):
        direct: list[int] = []
        covered = {concept}
        for ancestor in sorted(ancestors, key=sizes.__getitem__):
            if ancestor not in covered:
                direct.append(ancestor)
                covered.update(above[ancestor])
        parents.append(direct)
    return Sets.of(parents)
