"""A net under construction, and the rewrites that make it smaller without changing what it does."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import count
from typing import Self

from .names import identifier, unused_id
from .nets import Net, Transition


@dataclass(eq=False)
class Step:
    label: str | None
    inputs: list[str]
    outputs: list[str]


class Draft:
    def __init__(self) -> None:
        # Dicts serve as ordered sets, so that results never depend on hashing.
        self.steps: dict[Step, None] = {}
        self.consumers: defaultdict[str, dict[Step, None]] = defaultdict(dict)
        self.producers: defaultdict[str, dict[Step, None]] = defaultdict(dict)
        self.initial = ["source"]
        self.final = ["sink"]
        self._numbers = count()

    @classmethod
    def of(cls, net: Net, *, labelled: bool = True) -> Self:
        draft = cls()
        draft.initial, draft.final = list(net.initial), list(net.final)
        for each in net.transitions:
            draft.add(each.label if labelled else None, list(each.inputs), list(each.outputs))
        return draft

    def place(self) -> str:
        return f"#{next(self._numbers)}"

    def add(self, label: str | None, inputs: list[str], outputs: list[str]) -> Step:
        step = Step(label, inputs, outputs)
        self.steps[step] = None
        for place in inputs:
            self.consumers[place][step] = None
        for place in outputs:
            self.producers[place][step] = None
        return step

    def remove(self, step: Step) -> None:
        del self.steps[step]
        for place in step.inputs:
            self.consumers[place].pop(step, None)
        for place in step.outputs:
            self.producers[place].pop(step, None)

    def simplify(self) -> Self:
        """Removes the silent steps that make no difference. Traces, soundness and free choice are kept."""
        while True:
            before = len(self.steps)
            self._drop_twins()
            for step in list(self.steps):
                if step in self.steps and step.label is None and not self._fuse_places(step):
                    self._fuse_steps(step)
            if len(self.steps) == before:
                return self

    def drop_twin_places(self) -> bool:
        """Of places with the same arcs, one is enough."""
        seen: set[tuple[frozenset[Step], frozenset[Step]]] = set()
        dropped = False
        for place in [each for each in self.consumers if self._is_inner(each) and self.consumers[each]]:
            arcs = frozenset(self.producers[place]), frozenset(self.consumers[place])
            if any((*step.inputs, *step.outputs).count(place) != 1 for step in arcs[0] | arcs[1]):
                continue
            if arcs in seen:
                for step in self.producers.pop(place):
                    step.outputs.remove(place)
                for step in self.consumers.pop(place):
                    step.inputs.remove(place)
                dropped = True
            seen.add(arcs)
        return dropped

    def net(self) -> Net:
        """Places and silent steps are numbered in flow order; the rest are named after activities."""
        ordered = self.in_flow_order()
        met = [*self.initial, *(place for step in ordered for place in (*step.inputs, *step.outputs))]
        inner = [place for place in dict.fromkeys(met) if self._is_inner(place)]
        names: dict[str, str] = {}
        for place in (*dict.fromkeys(self.initial), *self.final):
            names.setdefault(place, unused_id("source" if place in self.initial else "sink", names.values()))
        names |= {place: f"p{number}" for number, place in enumerate(inner, 1)}
        transitions: dict[str, Transition] = {}
        silent = count(1)
        for step in ordered:
            base = f"silent_{next(silent)}" if step.label is None else identifier(f"task {step.label}")
            name = unused_id(base, transitions)
            inputs, outputs = (tuple(names[place] for place in side) for side in (step.inputs, step.outputs))
            transitions[name] = Transition(id=name, label=step.label, inputs=inputs, outputs=outputs)
        return Net(
            places=tuple(names[place] for place in dict.fromkeys([*self.initial, *inner, *self.final])),
            transitions=tuple(transitions.values()),
            initial=tuple(sorted(names[place] for place in self.initial)),
            final=tuple(sorted(names[place] for place in self.final)),
        )

    def in_flow_order(self) -> list[Step]:
        ordered: dict[Step, None] = {}
        waiting = deque(self.initial)
        while waiting:
            for step in sorted(
                self.consumers[waiting.popleft()], key=lambda each: (each.label is None, each.label)
            ):
                if step not in ordered:
                    ordered[step] = None
                    waiting += step.outputs
        return list(ordered | self.steps)

    def _is_inner(self, place: str) -> bool:
        return place not in self.initial and place not in self.final

    def _drop_twins(self) -> None:
        seen: set[tuple[str | None, tuple[str, ...], tuple[str, ...]]] = set()
        for step in list(self.steps):
            key = step.label, tuple(sorted(step.inputs)), tuple(sorted(step.outputs))
            is_idle = (
                step.label is None
                and key[1] == key[2]
                and len(key[1]) == 1
                and self.producers[key[1][0]].keys() - {step}
            )
            if key in seen or is_idle:
                self.remove(step)
            seen.add(key)

    def _fuse_places(self, step: Step) -> bool:
        if len(step.inputs) != 1 or len(step.outputs) != 1 or step.inputs == step.outputs:
            return False
        (before,), (after,) = step.inputs, step.outputs
        others_follow_freely = all(each.inputs == [after] for each in self.consumers[after])
        if len(self.consumers[before]) == 1 and self._is_inner(before) and self.producers[before]:
            gone, kept = before, after
        elif (
            len(self.producers[after]) == 1
            and self._is_inner(after)
            and self.consumers[after]
            and others_follow_freely
        ):
            gone, kept = after, before
        else:
            return False
        self.remove(step)
        for other in {**self.consumers[gone], **self.producers[gone]}:
            self.remove(other)
            self.add(
                other.label,
                *(
                    [kept if each == gone else each for each in side]
                    for side in (other.inputs, other.outputs)
                ),
            )
        return True

    def _fuse_steps(self, step: Step) -> None:
        for place in (*step.inputs, *step.outputs):
            if (
                not self._is_inner(place)
                or len(self.producers[place]) != 1
                or len(self.consumers[place]) != 1
            ):
                continue
            (first,), (second,) = self.producers[place], self.consumers[place]
            if first is second or second.inputs != [place] or first.outputs.count(place) != 1:
                continue
            rest = [each for each in first.outputs if each != place]
            if second.label is None or not rest:
                self.remove(first)
                self.remove(second)
                self.add(
                    second.label if first.label is None else first.label,
                    first.inputs,
                    [*rest, *second.outputs],
                )
                return
