"""What a search finds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .intents import Pattern
from .sets import Ints, Sets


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
    # Those that pass the thresholds, if not all do.
    eligible: Ints | None = None

    def take(self, numbers: Ints) -> "Concepts":
        """Some of the concepts, without their parents."""
        figures = self.support[numbers], self.delta[numbers], self.stability[numbers]
        return Concepts(self.extents.take(numbers), *figures, self.patterns, self.intents.take(numbers))
