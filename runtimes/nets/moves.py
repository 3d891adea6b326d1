"""Finds the silent steps that let an activity occur, firing no more of them than it needs.

A marking is one integer with a counter for each place, so firing is an addition. An answer depends only on
the places that lead silently to the activity, and is remembered by those.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..errors import LimitError
from ..models.bits import lowest
from ..models.nets import Net

MAX_MARKINGS = 1_000_000
# A case that has already left the net gets a quick search, not a complete one.
_MAX_QUICK_MARKINGS = 200
_BITS = 24
# What a move adds to the marking, and its transitions by number.
Move = tuple[int, tuple[int, ...]]
# For each input place: its number, its counter's mask, and the tokens needed in that counter.
Needs = tuple[tuple[int, int, int], ...]


@dataclass
class Goal:
    """Transitions of which one is to fire, with the silent steps that can help."""

    transitions: Sequence[int]
    helpers: frozenset[int]
    mask: int
    every: dict[int, list[Move]] = field(default_factory=dict[int, list[Move]])
    quickest: dict[int, list[Move]] = field(default_factory=dict[int, list[Move]])


def _tokens(marking: int) -> dict[int, int]:
    """The counters that are not 0, by place."""
    tokens: dict[int, int] = {}
    while marking:
        place = (marking.bit_length() - 1) // _BITS
        tokens[place] = marking >> _BITS * place
        marking &= (1 << _BITS * place) - 1
    return tokens


def _counts(needs: Needs) -> list[tuple[int, int]]:
    return [(place, amount >> _BITS * place) for place, _, amount in needs]


class Moves:
    def __init__(self, net: Net, activities: Sequence[str], budget: int = MAX_MARKINGS) -> None:
        self.budget = budget
        self._number = {place: number for number, place in enumerate(net.places)}
        self.initial, self.final = self.tokens(net.initial), self.tokens(net.final)
        self.needs = [self._needs(each.inputs) for each in net.transitions]
        self._counts = list(map(_counts, self.needs))
        self.changes = [self.tokens(each.outputs) - self.tokens(each.inputs) for each in net.transitions]
        silent = [number for number, each in enumerate(net.transitions) if each.label is None]
        self._givers: list[list[int]] = [[] for _ in net.places]
        self._takers: list[list[int]] = [[] for _ in net.places]
        for number in silent:
            for side, places in (
                (self._takers, net.transitions[number].inputs),
                (self._givers, net.transitions[number].outputs),
            ):
                for place in dict.fromkeys(places):
                    side[self._number[place]].append(number)
        labelled: dict[str | None, list[int]] = {}
        for number, each in enumerate(net.transitions):
            labelled.setdefault(each.label, []).append(number)
        # The net may allow activities that the log never has. They get the letters after the log's own.
        self.activities = tuple(dict.fromkeys((*activities, *net.activities)))
        self.goals = {
            chr(code): self._goal(labelled[name])
            for code, name in enumerate(self.activities)
            if name in labelled
        }
        # For each place, the activities that a token there can help. Under -1, those that need no token.
        self._helped: dict[int, list[str]] = {}
        for letter, goal in self.goals.items():
            is_free = not all(self.needs[each] for each in (*goal.transitions, *goal.helpers))
            for place in (*_tokens(goal.mask), *[-1] * is_free):
                self._helped.setdefault(place, []).append(letter)
        # Reaching the end is a transition of our own, which takes nothing.
        self.finish = self._probe(self._needs(net.final))
        self.exact_finish = Goal(self.finish.transitions, frozenset(silent), -1)
        self._probes: dict[Needs, Goal] = {}

    def tokens(self, places: Iterable[str]) -> int:
        return sum(1 << _BITS * self._number[place] for place in places)

    def near(self, marking: int) -> list[str]:
        """The only activities that the marking can allow."""
        return sorted({letter for place in (-1, *_tokens(marking)) for letter in self._helped.get(place, ())})

    def every(self, marking: int, goal: Goal) -> list[Move]:
        """Each marking that the goal can lead to, by the fewest silent steps."""
        key = marking & goal.mask
        if (found := goal.every.get(key)) is None:
            found = goal.every[key] = self._search(key, goal, quick=False)
        return found

    def quickest(self, marking: int, goal: Goal) -> list[Move]:
        """At most one move."""
        key = marking & goal.mask
        if (found := goal.quickest.get(key)) is None:
            found = goal.quickest[key] = self._search(key, goal, quick=True)
        return found

    def ending(self, marking: int) -> tuple[int, ...] | None:
        """The fewest silent steps to exactly the final marking."""
        found = self.every(marking, self.exact_finish)
        return found[0][1][:-1] if found else None

    def force(self, marking: int, goal: Goal) -> tuple[int, tuple[int, ...], int]:
        """Fires the goal with as few invented tokens as a quick search finds: the move, and how many."""
        for change, path in self.quickest(marking, goal):
            return change, path, 0
        options: list[tuple[int, int, int, tuple[int, ...]]] = []
        for transition in goal.transitions:
            reached, steps, met = marking, (), ()
            for need in self.needs[transition] if len(self.needs[transition]) > 1 else ():
                if (*met, need) not in self._probes:
                    self._probes[(*met, need)] = self._probe((*met, need))
                for change, path in self.quickest(reached, self._probes[(*met, need)]):
                    reached, steps, met = reached + change, steps + path[:-1], (*met, need)
            lacking = [
                (max(0, amount - (reached & mask)), place) for place, mask, amount in self.needs[transition]
            ]
            invented = sum(amount >> _BITS * place for amount, place in lacking)
            reached += sum(amount for amount, _ in lacking) + self.changes[transition]
            options.append((invented, len(steps), reached, (*steps, transition)))
        invented, _, reached, path = min(options)
        return reached - marking, path, invented

    def _needs(self, places: Iterable[str]) -> Needs:
        counted = ((self._number[place], count) for place, count in Counter(places).items())
        return tuple(
            (place, ((1 << _BITS) - 1) << _BITS * place, count << _BITS * place) for place, count in counted
        )

    def _probe(self, needs: Needs) -> Goal:
        self.needs.append(needs)
        self._counts.append(_counts(needs))
        self.changes.append(0)
        return self._goal([len(self.needs) - 1])

    def _goal(self, transitions: list[int]) -> Goal:
        involved, mask = list(transitions), 0
        helpers: set[int] = set()
        for transition in involved:
            for place, counter, _ in self.needs[transition]:
                mask |= counter
                involved += [giver for giver in self._givers[place] if giver not in helpers]
                helpers.update(self._givers[place])
        return Goal(transitions, frozenset(helpers), mask)

    def _search(self, start: int, goal: Goal, *, quick: bool) -> list[Move]:
        is_exact = goal is self.exact_finish
        found: dict[int, tuple[int, ...]] = {}
        paths: dict[int, tuple[int, ...]] = {start: ()}
        queue = [start]
        for marking in queue:
            for transition in self.worth_firing(marking, goal):
                after, path = marking + self.changes[transition], (*paths[marking], transition)
                if transition not in goal.helpers:
                    found.setdefault(after - start, path)
                elif after not in paths:
                    paths[after] = path
                    queue.append(after)
            if (found and (quick or is_exact)) or (quick and len(queue) > _MAX_QUICK_MARKINGS):
                break
            if not quick:
                self.spend(1)
        return list(found.items())[: 1 if quick else None]

    def spend(self, markings: int) -> None:
        self.budget -= markings
        if self.budget < 0:
            message = f"replay on this net takes more than the {MAX_MARKINGS:,} markings that are explored"
            raise LimitError(message, "use `miner: auto`, or more `noise`")

    def _first_lacking(self, transition: int, tokens: dict[int, int]) -> int | None:
        for place, count in self._counts[transition]:
            if tokens.get(place, 0) < count:
                return place
        return None

    def worth_firing(self, marking: int, goal: Goal) -> list[int]:
        """A stubborn set's enabled part: any run to the goal can be reordered to start with one of these."""
        seeds, helpers, tokens = goal.transitions, goal.helpers, _tokens(marking)
        if (
            goal is self.exact_finish
            and marking != self.final
            and self._first_lacking(seeds[0], tokens) is None
        ):
            seeds = self._takers[lowest(marking - self.final) // _BITS]
        enabled: list[int] = []
        pending, seen = list(seeds), set(seeds)
        for transition in pending:
            place = self._first_lacking(transition, tokens)
            if place is None:
                enabled.append(transition)
                related = [rival for own, _ in self._counts[transition] for rival in self._takers[own]]
            else:
                related = self._givers[place]
            for other in related:
                if other not in seen and other in helpers:
                    seen.add(other)
                    pending.append(other)
        return enabled
