"""What a search finds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .sets import Ints, Items, Sets

# A pattern is a sequence of states, and a state its traits in rising order.
Pattern = tuple[tuple[int, ...], ...]


class PatternList(NamedTuple):
    """Many patterns. Each is one of the `sequences`, whose items are places in `states`."""

    sequences: Sets
    states: Sets

    @staticmethod
    def of(patterns: list[Pattern]) -> "PatternList":
        states: dict[tuple[int, ...], int] = {}
        sequences = [[states.setdefault(state, len(states)) for state in pattern] for pattern in patterns]
        return PatternList(Sets.of(sequences), Sets.of(list(states)))

    def take(self, numbers: Ints | Items) -> "PatternList":
        used, sequences = self.sequences.take(numbers).compacted()
        return PatternList(sequences, self.states.take(used))

    def tuples(self) -> list[Pattern]:
        states = self.states.tuples()
        return [tuple(states[state] for state in sequence) for sequence in self.sequences.tuples()]


@dataclass(frozen=True, eq=False)
class Concepts:
    # Each concept's traces. Only the bottom concept has none.
    extents: Sets
    support: Ints
    delta: Ints
    # A row for each: the lower bound, the upper bound, and the value itself or NaN.
    stability: NDArray[np.float64]
    patterns: PatternList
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
