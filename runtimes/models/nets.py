"""Labelled Petri nets: the one meaning of a process, whether mined, written or imported."""

from collections import Counter
from functools import cached_property

from .base import Frozen

# A marking lists a place once for each of its tokens, in sorted order.
Marking = tuple[str, ...]


class Transition(Frozen):
    id: str
    # The activity, or None for a silent step.
    label: str | None
    # A place is listed once for each token that is taken or given.
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    def is_enabled(self, marking: Marking) -> bool:
        return all(marking.count(place) >= self.inputs.count(place) for place in self.inputs)

    def fire(self, marking: Marking) -> Marking:
        tokens = list(marking)
        for place in self.inputs:
            tokens.remove(place)
        return tuple(sorted((*tokens, *self.outputs)))


class Net(Frozen):
    places: tuple[str, ...]
    transitions: tuple[Transition, ...]
    initial: Marking
    final: Marking

    @cached_property
    def by_id(self) -> dict[str, Transition]:
        return {transition.id: transition for transition in self.transitions}

    @cached_property
    def consumers(self) -> dict[str, list[Transition]]:
        return self._by_place("inputs")

    @cached_property
    def producers(self) -> dict[str, list[Transition]]:
        return self._by_place("outputs")

    @cached_property
    def activities(self) -> tuple[str, ...]:
        return tuple(sorted({each.label for each in self.transitions if each.label is not None}))

    @property
    def size(self) -> int:
        arcs = sum(len(each.inputs) + len(each.outputs) for each in self.transitions)
        return len(self.places) + len(self.transitions) + arcs

    def enabled(self, marking: Marking) -> list[Transition]:
        near = {each.id: each for place in marking for each in self.consumers[place]}
        return [each for each in (*near.values(), *self._sourceless) if each.is_enabled(marking)]

    @cached_property
    def _sourceless(self) -> list[Transition]:
        return [each for each in self.transitions if not each.inputs]

    def _by_place(self, side: str) -> dict[str, list[Transition]]:
        found: dict[str, list[Transition]] = {place: [] for place in self.places}
        for transition in self.transitions:
            for place in dict.fromkeys(getattr(transition, side)):
                found[place].append(transition)
        return found


def covers(marking: Marking, other: Marking) -> bool:
    return not Counter(other) - Counter(marking)
