"""Finds the blocks of a net, by folding sequences, choices, loops and parallel branches until one is left."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

from ....runtimes.errors import ExportError
from ....runtimes.models.nets import Net
from ....runtimes.wording import listing


@dataclass(eq=False)
class Arm:
    """Steps between places. With several inputs it is a join, and with several outputs a fork."""

    inputs: list[str]
    outputs: list[str]
    steps: list[Part] = field(default_factory=list["Part"])
    # The net's transitions with which it can begin.
    starts: tuple[str, ...] = ()

    @property
    def is_plain(self) -> bool:
        return len(self.inputs) == len(self.outputs) == 1


@dataclass
class Either:
    arms: list[Arm]


@dataclass
class Together:
    arms: list[Arm]


@dataclass
class Repeat:
    body: list[Part]
    again: list[Arm]
    exits: tuple[str, ...]


Part = str | Either | Together | Repeat


def structure_of(net: Net) -> list[Part]:
    """The net must be free-choice."""
    folding = _Folding(net)
    while any([folding.fold_at(place) for place in list(folding.after)]):  # noqa: C419
        pass
    if len(folding.arms) > 1:
        tangled = [arm.steps[0] for arm in folding.arms if arm.steps and isinstance(arm.steps[0], str)]
        near = f" around {listing(dict.fromkeys(map(str, tangled)), most=4)}" if tangled else ""
        raise ExportError(
            f"a spec cannot hold this process: its flow{near} does not nest in blocks",
            "`miner: inductive` gives one that does; `bpmn` and `pnml` take this one",
        )
    return next(iter(folding.arms)).steps


class _Folding:
    def __init__(self, net: Net) -> None:
        self.arms: dict[Arm, None] = {}
        self.before: defaultdict[str, list[Arm]] = defaultdict(list)
        self.after: defaultdict[str, list[Arm]] = defaultdict(list)
        self._places = (f"\0{number}" for number in count())
        self._joins: dict[tuple[str, ...], str] = {}
        self._add(Arm([next(self._places)], [self._forked(net.initial)]))
        self._add(Arm([self._joined(net.final)], [next(self._places)]))
        for each in net.transitions:
            steps: list[Part] = [] if each.label is None else [each.label]
            self._add(Arm([self._joined(each.inputs)], [self._forked(each.outputs)], steps, (each.id,)))

    def fold_at(self, place: str) -> bool:
        return self._sequence(place) or self._choice(place) or self._loop(place) or self._parallel(place)

    def _joined(self, places: tuple[str, ...]) -> str:
        key = tuple(sorted(places))
        if len(key) != 1 and key not in self._joins:
            self._joins[key] = self._add(Arm(list(key), [next(self._places)])).outputs[0]
        return self._joins.get(key) or key[0]

    def _forked(self, places: tuple[str, ...]) -> str:
        return places[0] if len(places) == 1 else self._add(Arm([next(self._places)], list(places))).inputs[0]

    def _add(self, arm: Arm) -> Arm:
        self.arms[arm] = None
        for places, beside in ((arm.inputs, self.after), (arm.outputs, self.before)):
            for place in places:
                beside[place].append(arm)
        return arm

    def _remove(self, *arms: Arm) -> None:
        for arm in arms:
            del self.arms[arm]
            for places, beside in ((arm.inputs, self.after), (arm.outputs, self.before)):
                for place in places:
                    beside[place].remove(arm)

    def _rewire(self, arm: Arm, side: list[str], old: list[str], new: str) -> None:
        self._remove(arm)
        position = min(map(side.index, old))
        side[:] = [*side[:position], new, *(place for place in side[position:] if place not in old)]
        self._add(arm)

    def _sequence(self, place: str) -> bool:
        match self.before[place], self.after[place]:
            case [first], [second] if first is not second and first.is_plain and second.is_plain:
                self._remove(first, second)
                self._add(Arm(first.inputs, second.outputs, first.steps + second.steps, first.starts))
                return True
            case _:
                return False

    def _choice(self, place: str) -> bool:
        for arm in self.after[place]:
            alike = [each for each in self.after[place] if each.is_plain and each.outputs == arm.outputs]
            if len(alike) > 1:
                self._remove(*alike)
                self._add(Arm([place], list(arm.outputs), [Either(_spliced(alike))], _starts(alike)))
                return True
        return False

    def _loop(self, place: str) -> bool:
        """A loop that ends in the place."""
        if again := [each for each in self.after[place] if each.is_plain and each.outputs == [place]]:
            self._remove(*again)
            body = Arm([next(self._places)], [place])
            for arm in list(self.before[place]):
                self._rewire(arm, arm.outputs, [place], body.inputs[0])
            self._add(body)
        elif len(self.before[place]) == 1:
            (body,) = self.before[place]
            again = [each for each in self.after[place] if each.is_plain and each.outputs == body.inputs]
            if not again or not body.is_plain or self.after[body.inputs[0]] != [body]:
                return False
            self._remove(*again)
        else:
            return False
        body.steps = [Repeat(body.steps, _spliced(again), _starts(self.after[place]))]
        return True

    def _parallel(self, place: str) -> bool:
        """Branches from a fork that begins in the place to one join."""
        for fork in (each for each in self.after[place] if len(each.outputs) > 1):
            by_join: dict[Arm, list[Arm]] = {}
            for start in fork.outputs:
                arm = next((each for each in self.after[start] if each.is_plain), Arm([start], [start]))
                ends = start, arm.outputs[0]
                if all(len(self.before[each]) == len(self.after[each]) == 1 for each in ends):
                    by_join.setdefault(self.after[ends[1]][0], []).append(arm)
            for join, arms in by_join.items():
                if len(arms) > 1:
                    self._remove(*(each for each in arms if each in self.arms))
                    both = self._add(Arm([next(self._places)], [next(self._places)], [Together(arms)]))
                    self._rewire(fork, fork.outputs, [each.inputs[0] for each in arms], both.inputs[0])
                    self._rewire(join, join.inputs, [each.outputs[0] for each in arms], both.outputs[0])
                    return True
        return False


def _starts(arms: list[Arm]) -> tuple[str, ...]:
    return tuple(start for arm in arms for start in arm.starts)


def _spliced(arms: list[Arm]) -> list[Arm]:
    """An arm that is nothing but a part of the same choice gives way to its own arms."""

    def parts(arm: Arm) -> list[Arm]:
        match arm.steps:
            case [Either(arms=inner)] if _starts(inner) == arm.starts:
                return inner
            case _:
                return [arm]

    return [part for arm in arms for part in parts(arm)]
