"""Draws written steps as a net in which each written choice has a place of its own."""

from dataclasses import dataclass, field

from ..drafts import Draft
from ..drafts import Step as Arcs
from ..nets import Net
from .options import Choose, Loop, Parallel, Step, Task
from .variables import branches_of


@dataclass
class WrittenChoice:
    step: Choose | Loop
    place: str
    # The first transition of each branch, in the written order. A loop's way out comes last.
    arcs: list[Arcs] = field(default_factory=list[Arcs])
    transitions: list[str] = field(default_factory=list[str])


@dataclass(frozen=True)
class _Token:
    """Where the drawing has got to. The next transition is a branch of `choice`, if there is one."""

    place: str
    choice: WrittenChoice | None = None


def draw_steps(steps: tuple[Step, ...]) -> tuple[Net, list[WrittenChoice]]:
    drawing = _Drawing()
    drawing.end_in(drawing.sequence(steps, _Token("source"), "steps"), "sink")
    return drawing.finished()


class _Drawing:
    def __init__(self) -> None:
        self._draft = Draft()
        self._arcs: list[Arcs] = []
        self._choices: list[WrittenChoice] = []
        self._same: dict[str, str] = {}

    def finished(self) -> tuple[Net, list[WrittenChoice]]:
        drawn = {
            each: self._draft.add(each.label, self._merged(each.inputs), self._merged(each.outputs))
            for each in self._arcs
        }
        net = self._draft.net()
        ids = dict(zip(self._draft.in_flow_order(), net.by_id, strict=True))
        for choice in self._choices:
            choice.transitions = [ids[drawn[each]] for each in choice.arcs]
        return net, self._choices

    def _merged(self, places: list[str]) -> list[str]:
        while any(place in self._same for place in places):
            places = [self._same.get(place, place) for place in places]
        return places

    def sequence(self, steps: tuple[Step, ...], token: _Token, path: str) -> _Token:
        for number, step in enumerate(steps):
            place = f"{path}.{number}"
            match step:
                case Task():
                    token = _Token(self._fire(step.task, token, 1)[0])
                case Parallel():
                    token = self._parallel(step, token, place)
                case Choose():
                    token = self._choose(step, token, place)
                case Loop():
                    token = self._loop(step, token, place)
        return token

    def end_in(self, token: _Token, place: str) -> None:
        self._same[self._plain(token)] = place

    def _fire(self, label: str | None, token: _Token, outputs: int) -> list[str]:
        self._arcs.append(Arcs(label, [token.place], [self._draft.place() for _ in range(outputs)]))
        if token.choice:
            token.choice.arcs.append(self._arcs[-1])
        return self._arcs[-1].outputs

    def _plain(self, token: _Token) -> str:
        """A place that may get more arcs, which neither a choice nor the source may."""
        return self._fire(None, token, 1)[0] if token.choice or token.place == "source" else token.place

    def _parallel(self, step: Parallel, token: _Token, place: str) -> _Token:
        starts = self._fire(None, token, len(step.parallel))
        ends = [
            self._plain(self.sequence(branch.steps, _Token(start), f"{path}.steps"))
            for (branch, path), start in zip(branches_of(step, place), starts, strict=True)
        ]
        self._arcs.append(Arcs(None, ends, [self._draft.place()]))
        return _Token(self._arcs[-1].outputs[0])

    def _choose(self, step: Choose, token: _Token, place: str) -> _Token:
        after = self._draft.place()
        self._branch_off(step, self._plain(token), after, place)
        return _Token(after)

    def _loop(self, step: Loop, token: _Token, place: str) -> _Token:
        start = self._plain(token)
        end = self._plain(self.sequence(step.loop, _Token(start), f"{place}.loop"))
        return self._branch_off(step, end, start, place)

    def _branch_off(self, step: Choose | Loop, before: str, after: str, place: str) -> _Token:
        self._choices.append(WrittenChoice(step, place))
        token = _Token(before, self._choices[-1])
        for branch, path in branches_of(step, place):
            self.end_in(self.sequence(branch.steps, token, f"{path}.steps"), after)
        return token
