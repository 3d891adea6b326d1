"""Samples: each time that a token arrives at a choice, when that was and which branch later took it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Indices, Mask
from ..logs import Log
from ..models.processes import ProcessModel
from ..nets.replay import UNKNOWN, Replay, Run

# The branch of a choice that an open case has reached and not yet made.
UNDECIDED = -1
# A choice's number, the number of events before the token arrived, and the branch's number.
Visit = tuple[int, int, int]


@dataclass(frozen=True, eq=False)
class Samples:
    """In case order."""

    case: Indices
    position: Indices
    choice: Indices
    branch: Indices

    def __len__(self) -> int:
        return len(self.case)

    def select(self, keep: Mask | Indices) -> Self:
        return type(self)(self.case[keep], self.position[keep], self.choice[keep], self.branch[keep])


def take_samples(log: Log, model: ProcessModel, replay: Replay, min_fitness: float = 0.0) -> Samples:
    """Includes the choices that open cases are waiting at."""
    tracer = Tracer(model)
    visits = [
        tracer.visits(run, finished) if run.tokens.fitness >= min_fitness else []
        for run, finished in zip(replay.runs, replay.variants.finished, strict=True)
    ]
    flat = np.array([visit for each in visits for visit in each], np.int64).reshape(-1, 3)
    sizes = np.array([len(each) for each in visits], np.int64)
    per_case = sizes[log.variants.of_case]
    case = np.repeat(np.arange(len(per_case)), per_case)
    rows = (
        np.arange(len(case))
        + ((sizes.cumsum() - sizes)[log.variants.of_case] - (per_case.cumsum() - per_case))[case]
    )
    return Samples(case, flat[rows, 1], flat[rows, 0], flat[rows, 2])


class Tracer:
    """Plays a run with tokens that carry an event's position."""

    def __init__(self, model: ProcessModel) -> None:
        self.model = model
        self.transitions = model.net.transitions
        self.branch_of = model.branches_of

    def visits(self, run: Run, finished: bool) -> list[Visit]:
        """In the order of arrival."""
        tokens: dict[str, list[int]] = {}
        for place in self.model.net.initial:
            tokens.setdefault(place, []).append(0)
        visits: list[Visit] = []
        position = 0
        for step in run.steps:
            if step == UNKNOWN:
                position += 1
                continue
            transition = self.transitions[step]
            # The newest token is taken: an older one in the same place was left behind by a deviation.
            taken = {place: stack.pop() for place in transition.inputs if (stack := tokens.get(place))}
            for choice, branch, places in self.branch_of[transition.id]:
                stamps = [taken[place] for place in places if place in taken]
                if len(stamps) == len(places):
                    visits.append((choice, max(stamps), branch))
            position += transition.label is not None
            stamp = max(taken.values(), default=position) if transition.label is None else position
            for place in transition.outputs:
                tokens.setdefault(place, []).append(stamp)
        if not finished:
            visits += self._waiting(tokens, run.deviations[-1] if run.deviations else 0)
        return sorted(visits, key=lambda visit: visit[1])

    def _waiting(self, tokens: dict[str, list[int]], since: int) -> list[Visit]:
        """Tokens go on by silent steps that have no rival, until they rest at a task or a choice."""
        model = self.model
        resting = {place: stack[-1] for place, stack in tokens.items() if stack and stack[-1] >= since}
        for _ in self.transitions:
            enabled = model.net.enabled(tuple(resting))
            forced = next(
                (each for each in enabled if each.label is None and not self.branch_of[each.id]), None
            )
            if forced is None:
                break
            stamp = max((resting.pop(place) for place in forced.inputs), default=0)
            resting |= dict.fromkeys(forced.outputs, stamp)
        return [
            (number, max(resting[place] for place in choice.places), UNDECIDED)
            for number, choice in enumerate(model.choices)
            if all(place in resting for place in choice.places)
        ]
