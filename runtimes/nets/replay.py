"""Token replay, once for each distinct trace."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from ..logs.variants import Variants
from ..models.nets import Net
from .automaton import Automaton, Origins, State
from .moves import Moves

# Stands in a run for an event whose activity the net does not have.
UNKNOWN = -1


class Tokens(NamedTuple):
    produced: int
    consumed: int
    missing: int
    remaining: int

    @classmethod
    def total(cls, parts: Iterable[Sequence[int]]) -> Self:
        return cls(*map(sum, zip((0, 0, 0, 0), *parts, strict=True)))

    @property
    def fitness(self) -> float:
        return (1 - self.missing / max(self.consumed, 1)) / 2 + (
            1 - self.remaining / max(self.produced, 1)
        ) / 2


class Run(NamedTuple):
    # The transitions fired, by their place in the net. A fitting run has the fewest silent steps possible.
    steps: list[int]
    tokens: Tokens
    # The events, counted from 1, that the net did not allow. One past the last is a wrong end.
    deviations: list[int]


@dataclass(frozen=True)
class Replay:
    variants: Variants
    runs: list[Run]

    @property
    def tokens(self) -> Tokens:
        """Pooled over the cases. Totals of separate parts of a log add up."""
        weighted = (
            [count * each for each in run.tokens]
            for run, count in zip(self.runs, self.variants.counts, strict=True)
        )
        return Tokens.total(weighted)

    @property
    def fitting_cases(self) -> int:
        return sum(
            count for run, count in zip(self.runs, self.variants.counts, strict=True) if not run.deviations
        )


def replay_log(net: Net, variants: Variants) -> Replay:
    return Replayer(net, variants.activities).replay(variants)


class Replayer:
    def __init__(self, net: Net, activities: tuple[str, ...]) -> None:
        self.net = net
        self.moves = Moves(net, activities)
        self._start = Automaton(self.moves, counts_steps=True).start
        # An unknown activity, at index -1, takes a token that is missing and leaves one behind.
        self._taken = [*(len(each.inputs) for each in net.transitions), 1]
        self._given = [*(len(each.outputs) for each in net.transitions), 1]
        self._forced: dict[tuple[str, int], tuple[int, tuple[int, ...], int]] = {}

    def replay(self, variants: Variants) -> Replay:
        return Replay(variants, list(map(self.run, variants.traces, variants.finished)))

    def expected(self, trace: str, finished: bool) -> list[list[str | None]]:
        """At each of the run's deviations, the activities that the net allowed. None is the end."""
        moves, stops = self.moves, list[State | int]()
        self.run(trace, finished, stops)
        found: list[list[str | None]] = []
        for stop in stops:
            if isinstance(stop, State):
                letters, may_end = stop.allowed, stop.ending
            else:
                letters = [each for each in moves.near(stop) if moves.quickest(stop, moves.goals[each])]
                may_end = moves.quickest(stop, moves.finish)
            names = sorted(moves.activities[ord(letter)] for letter in letters)
            found.append([*names, None] if may_end else [*names])
        return found

    def run(self, trace: str, finished: bool, stops: list[State | int] | None = None) -> Run:
        """`stops` collects the state, or the marking, before each deviation."""
        stops = [] if stops is None else stops
        state, trail, deviations = self._start, list[Origins](), list[int]()
        for letter in trace:
            step = state.onward.get(letter) or state.after(letter)
            if step is None:
                if letter in self.moves.goals:
                    break
                step = state, [(number, (UNKNOWN,)) for number in range(len(state.markings))]
                deviations.append(len(trail) + 1)
                stops.append(state)
            state, origins = step
            trail.append(origins)
        done, missing = len(trail), len(deviations)
        ending = state.ending if finished and done == len(trace) else None
        number, last = ending or (0, ())
        paths = [last]
        for origins in reversed(trail):
            number, path = origins[number]
            paths.append(path)
        steps = [transition for path in reversed(paths) for transition in path]
        if not ending and (finished or done < len(trace)):
            deviations.append(done + 1)
            stops.append(state)
            rest = [*trace[done:], *[""] * finished]
            for position, (before, path, invented) in enumerate(self._astray(rest, state), start=done + 1):
                steps += path
                missing += invented
                if invented and position > done + 1:
                    deviations.append(position)
                    stops.append(before)
        return Run(steps, self._tokens(steps, finished, missing), deviations)

    def _astray(self, letters: list[str], state: State) -> Iterator[tuple[int, tuple[int, ...], int]]:
        """Goes on greedily. For each letter: the marking before it, the steps, and the tokens invented."""
        marking, goals = state.markings[0][0], self.moves.goals
        for letter in letters:
            goal = goals.get(letter) if letter else self.moves.finish
            if goal is None:
                change, path, invented = 0, (UNKNOWN,), 1
            elif (known := self._forced.get(key := (letter, marking & goal.mask))) is not None:
                change, path, invented = known
            else:
                change, path, invented = self._forced[key] = self.moves.force(key[1], goal)
            yield marking, path if letter else path[:-1], invented
            marking += change

    def _tokens(self, steps: list[int], finished: bool, missing: int) -> Tokens:
        produced = len(self.net.initial) + sum(map(self._given.__getitem__, steps))
        consumed = finished * len(self.net.final) + sum(map(self._taken.__getitem__, steps))
        left = produced + missing - consumed
        # An open case rightly holds tokens. Only as many as were invented count as left behind.
        return Tokens(produced, consumed, missing, left if finished else min(left, missing))
