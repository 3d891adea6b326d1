"""All the ways in which a net can produce one trace.

Two branches can look the same in a log: both are empty, or both hold the same task. Replay takes the run
with the fewest silent steps, which knows nothing of rules. A case is blamed only for what it broke on the
run that is kindest to it.
"""

import heapq
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..decisions.samples import Visit
from ..models.graphs import reachable
from ..models.nets import Net
from ..models.processes import ProcessModel
from ..nets.moves import Moves

MAX_STATES = 20_000
# Each token's place, and the position of the event that it came from.
_Tokens = tuple[tuple[str, int], ...]


class TooManyRunsError(Exception):
    pass


class _Step(NamedTuple):
    target: int
    invented: int
    visits: tuple[Visit, ...]


@dataclass(frozen=True)
class Readings:
    """A graph from state 0 to the state that has no steps. Every path through it is a run."""

    steps: dict[int, list[_Step]]

    @cached_property
    def visits(self) -> list[Visit]:
        return sorted({visit for steps in self.steps.values() for step in steps for visit in step.visits})

    def kindest(self, broken: Container[Visit]) -> list[Visit]:
        """The visits of the run that invents the fewest tokens, then breaks the fewest rules."""
        queue: list[tuple[int, int, int, int, int, tuple[Visit, ...]]] = [(0, 0, 0, 0, 0, ())]
        came_by: dict[int, tuple[int, tuple[Visit, ...]]] = {}
        while True:
            invented, breaks, length, state, source, visits = heapq.heappop(queue)
            if state in came_by:
                continue
            came_by[state] = source, visits
            if not self.steps[state]:
                break
            for step in self.steps[state]:
                more = sum(visit in broken for visit in step.visits)
                cost = invented + step.invented, breaks + more, length + 1
                heapq.heappush(queue, (*cost, step.target, state, step.visits))
        found: list[Visit] = []
        while state:
            state, visits = came_by[state]
            found[:0] = visits
        return sorted(found, key=lambda visit: visit[1])


def is_deterministic(net: Net) -> bool:
    """Whether a case has just one token, and each activity, or the end, shows which way that went."""
    if any(len(side) != 1 for side in (net.initial, *(each.outputs for each in net.transitions))):
        return False
    for start in net.places:
        places, labels = [start], list[str]()
        for place in places:
            for step in net.consumers[place]:
                if step.label is not None:
                    labels.append(step.label)
                elif step.outputs[0] in places:
                    return False
                else:
                    places += step.outputs
        if len(set(labels)) < len(labels):
            return False
    return True


class Reader:
    def __init__(self, model: ProcessModel, moves: Moves) -> None:
        self.net, self.moves, self._branches = model.net, moves, model.branches_of

    def readings(self, trace: str, finished: bool, deviations: Sequence[int]) -> Readings | None:
        """None if there is just one run. Tokens may be invented only at the deviations."""
        letters = [*trace, *[""] * finished]
        states = [(0, self.moves.initial, tuple((place, 0) for place in sorted(self.net.initial)))]
        numbers, steps = {states[0]: 0}, list[list[_Step]]()
        sources: dict[int, list[int]] = {}
        for state in states:
            steps.append([])
            for after, invented, visits in self._onward(state, letters, deviations):
                if (target := numbers.setdefault(after, len(states))) == len(states):
                    states.append(after)
                steps[-1].append(_Step(target, invented, visits))
                sources.setdefault(target, []).append(len(steps) - 1)
            if len(states) > MAX_STATES + 10 * len(letters):
                raise TooManyRunsError
        ends = (number for number, state in enumerate(states) if state[0] == len(letters))
        live = set(reachable(ends, lambda number: sources.get(number, ())))
        kept = {number: [step for step in steps[number] if step.target in live] for number in sorted(live)}
        return Readings(kept) if any(len(each) > 1 for each in kept.values()) else None

    def _onward(
        self, state: tuple[int, int, _Tokens], letters: list[str], deviations: Sequence[int]
    ) -> Iterator[tuple[tuple[int, int, _Tokens], int, tuple[Visit, ...]]]:
        (position, marking, tokens), moves = state, self.moves
        if position == len(letters):
            return
        end = moves.finish if deviations else moves.exact_finish
        goal = moves.goals.get(letters[position]) if letters[position] else end
        if goal is None:
            yield (position + 1, marking, tokens), 0, ()
            return
        for transition in moves.worth_firing(marking, goal):
            after, visits = self._fired(tokens, [transition], position)
            reached = position + (transition not in goal.helpers)
            yield (reached, marking + moves.changes[transition], after), 0, visits
        if position + 1 in deviations:
            change, path, invented = moves.force(marking, goal)
            if invented:
                after, visits = self._fired(tokens, path, position)
                yield (position + 1, marking + change, after), invented, visits

    def _fired(
        self, tokens: _Tokens, path: Sequence[int], position: int
    ) -> tuple[_Tokens, tuple[Visit, ...]]:
        """Tokens carry positions just as they do for samples."""
        held, visits = list(tokens), list[Visit]()
        # The step to the end is none of the net's own.
        for transition in (self.net.transitions[each] for each in path if each < len(self.net.transitions)):
            taken: dict[str, int] = {}
            for place in transition.inputs:
                if newest := max((token for token in held if token[0] == place), default=None):
                    held.remove(newest)
                    taken[place] = newest[1]
            for choice, branch, places in self._branches[transition.id]:
                if all(place in taken for place in places):
                    visits.append((choice, max(taken[place] for place in places), branch))
            stamp = max(taken.values(), default=position) if transition.label is None else position + 1
            held += [(place, stamp) for place in transition.outputs]
        return tuple(sorted(held)), tuple(visits)
