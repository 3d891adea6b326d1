"""A net as a deterministic automaton over activities, built only as far as the log leads."""

from dataclasses import dataclass, field
from functools import cached_property

from .moves import Moves

# For each marking of the next state: which marking it came from, and by which transitions.
Origins = list[tuple[int, tuple[int, ...]]]


@dataclass(eq=False)
class State:
    """The markings that a prefix can lead to, each with the silent steps that it takes beyond the fewest."""

    automaton: "Automaton"
    markings: tuple[tuple[int, int], ...]
    onward: dict[str, "tuple[State, Origins] | None"] = field(
        default_factory=dict[str, "tuple[State, Origins] | None"]
    )

    def after(self, letter: str) -> "tuple[State, Origins] | None":
        if letter not in self.onward:
            self.onward[letter] = self.automaton.step(self, letter)
        return self.onward[letter]

    @cached_property
    def allowed(self) -> frozenset[str]:
        return frozenset[str]().union(*(self.automaton.allowed(marking) for marking, _ in self.markings))

    @cached_property
    def ending(self) -> tuple[int, tuple[int, ...]] | None:
        """The best marking from which to reach the end, and the silent steps that do."""
        moves = self.automaton.moves
        ways = [
            (cost + len(path), number, path)
            for number, (marking, cost) in enumerate(self.markings)
            if (path := moves.ending(marking)) is not None
        ]
        return min(ways)[1:] if ways else None


class Automaton:
    def __init__(self, moves: Moves, *, counts_steps: bool) -> None:
        """Without `counts_steps` there are fewer states, but runs are not the shortest."""
        self.moves = moves
        self._weight = int(counts_steps)
        self._states: dict[tuple[tuple[int, int], ...], State] = {}
        self._allowed: dict[int, list[str]] = {}
        self.start = State(self, ((moves.initial, 0),))

    def allowed(self, marking: int) -> list[str]:
        if marking not in self._allowed:
            every, goals = self.moves.every, self.moves.goals
            self._allowed[marking] = [
                each for each in self.moves.near(marking) if every(marking, goals[each])
            ]
        return self._allowed[marking]

    def step(self, state: State, letter: str) -> tuple[State, Origins] | None:
        goal = self.moves.goals.get(letter)
        if goal is None:
            return None
        best: dict[int, tuple[int, int, tuple[int, ...]]] = {}
        for number, (marking, cost) in enumerate(state.markings):
            for change, path in self.moves.every(marking, goal):
                after, option = marking + change, (cost + self._weight * len(path), number, path)
                if after not in best or option < best[after]:
                    best[after] = option
        if not best:
            return None
        self.moves.spend(len(best))
        ordered = sorted(best, key=lambda marking: (best[marking][0], marking))
        markings = tuple((marking, best[marking][0] - best[ordered[0]][0]) for marking in ordered)
        if markings not in self._states:
            self._states[markings] = State(self, markings)
        return self._states[markings], [best[marking][1:] for marking in ordered]
