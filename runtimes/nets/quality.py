"""How well a net describes a log: the share of cases that fit, and precision by escaping edges."""

from dataclasses import dataclass

from rapidfuzz.distance import Prefix

from ..logs.variants import Variants
from ..models.nets import Net
from .automaton import Automaton
from .moves import MAX_MARKINGS, Moves


@dataclass(frozen=True)
class Quality:
    fitting_cases: float
    precision: float

    @property
    def balance(self) -> float:
        """The harmonic mean of the two."""
        total = self.fitting_cases + self.precision
        return 2 * self.fitting_cases * self.precision / total if total else 0.0


class PrefixTree:
    """All prefixes of a log's traces, in depth-first order, so that many nets can be scored on it."""

    def __init__(self, variants: Variants) -> None:
        self.activities = variants.activities
        self.cases = sum(variants.counts)
        self.letter, self.parent = [""], [0]
        # For each prefix: the cases that go on, end, or are still open there.
        self.going_on, self.ending, self.waiting = [0], [0], [0]
        path, previous = [0], ""
        for trace, finished, count in zip(variants.traces, variants.finished, variants.counts, strict=True):
            del path[Prefix.similarity(previous, trace) + 1 :]
            for letter in trace[len(path) - 1 :]:
                self.parent.append(path[-1])
                path.append(len(self.letter))
                self.letter.append(letter)
                for tally in (self.going_on, self.ending, self.waiting):
                    tally.append(0)
            (self.ending if finished else self.waiting)[path[-1]] += count
            previous = trace
        # The number of prefixes that start with each, itself included.
        self.extent = [1] * len(self.letter)
        for node in range(len(self.letter) - 1, 0, -1):
            self.extent[self.parent[node]] += self.extent[node]
            self.going_on[self.parent[node]] += self.going_on[node] + self.ending[node] + self.waiting[node]

    def quality_of(self, net: Net, budget: int = MAX_MARKINGS) -> Quality:
        state = Automaton(Moves(net, self.activities, budget), counts_steps=False).start
        states = [state] * len(self.letter)
        fitting = node = taken = 0
        allowed = self.going_on[0] * len(state.allowed)
        while (node := node + 1) < len(states):
            before, letter = states[self.parent[node]], self.letter[node]
            step = before.onward.get(letter) or before.after(letter)
            if step is None:
                node += self.extent[node] - 1
                continue
            state = states[node] = step[0]
            taken += self.going_on[self.parent[node]]
            if self.going_on[node]:
                allowed += self.going_on[node] * len(state.allowed)
            fitting += self.waiting[node] + (self.ending[node] if self.ending[node] and state.ending else 0)
        return Quality(fitting / self.cases, taken / allowed if allowed else 1.0)
