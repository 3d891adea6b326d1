"""Token replay, once for each distinct trace."""

from dataclasses import dataclass
from typing import NamedTuple

from ..logs.variants import Variants
from ..models.nets import Net
from .automaton import Automaton, Origins
from .moves import Moves

# Stands in a run for an event whose activity the net does not have.
UNKNOWN = -1


class Tokens(NamedTuple):
    produced: int
    consumed: int
    missing: int
    remaining: int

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
        return Tokens(*map(sum, zip(*weighted, strict=True)))

    @property
    def fitting_cases(self) -> int:
        return sum(
            count for run, count in zip(self.runs, self.variants.counts, strict=True) if not run.deviations
        )


def replay_log(net: Net, variants: Variants) -> Replay:
    replayer = _Replayer(net, variants.activities)
    return Replay(variants, list(map(replayer.run, variants.traces, variants.finished)))


class _Replayer:
    def __init__(self, net: Net, activities: tuple[str, ...]) -> None:
        self.net = net
        self.moves = Moves(net, activities)
        self.start = Automaton(self.moves, counts_steps=True).start
        # An unknown activity, at index -1, takes a token that is missing and leaves one behind.
        self.taken = [*(len(each.inputs) for each in net.transitions), 1]
        self.given = [*(len(each.outputs) for each in net.transitions), 1]
        self.forced: dict[tuple[str, int], tuple[int, tuple[int, ...], int]] = {}

    def run(self, trace: str, finished: bool) -> Run:
        state, trail = self.start, list[Origins]()
        for letter in trace:
            step = state.onward.get(letter) or state.after(letter)
            if step is None:
                break
            state, origins = step
            trail.append(origins)
        ending = state.ending if finished and len(trail) == len(trace) else None
        number, last = ending or (0, ())
        paths = [last]
        for origins in reversed(trail):
            number, path = origins[number]
            paths.append(path)
        steps = [transition for path in reversed(paths) for transition in path]
        if ending or (len(trail) == len(trace) and not finished):
            return self._tally(steps, finished, 0, [])
        return self._run_astray(trace, finished, len(trail), state.markings[0][0], steps)

    def _run_astray(self, trace: str, finished: bool, done: int, marking: int, steps: list[int]) -> Run:
        """Goes on greedily from the first event that the net does not allow."""
        missing, deviations = 0, list[int]()
        goals = self.moves.goals
        for position, letter in enumerate([*trace[done:], *[""] * finished], start=done + 1):
            goal = goals.get(letter) if letter else self.moves.finish
            if goal is None:
                change, path, invented = 0, (UNKNOWN,), 1
            elif (known := self.forced.get(key := (letter, marking & goal.mask))) is not None:
                change, path, invented = known
            else:
                change, path, invented = self.forced[key] = self.moves.force(key[1], goal)
            marking += change
            steps += path if letter else path[:-1]
            if invented:
                missing += invented
                deviations.append(position)
        return self._tally(steps, finished, missing, deviations or [done + 1])

    def _tally(self, steps: list[int], finished: bool, missing: int, deviations: list[int]) -> Run:
        produced = len(self.net.initial) + sum(map(self.given.__getitem__, steps))
        consumed = finished * len(self.net.final) + sum(map(self.taken.__getitem__, steps))
        left = produced + missing - consumed
        # An open case rightly holds tokens. Only as many as were invented count as left behind.
        return Run(
            steps, Tokens(produced, consumed, missing, left if finished else min(left, missing)), deviations
        )
