"""Follows every route through a process together with what its choices reveal about the data.

That shows branches that are never taken, variables that are read before they are set, and loops that the
data can never leave. Of parallel steps that do not touch each other's variables, one order is enough.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ...wording import listing
from ..conditions import spelled_inputs
from ..findings import Finding
from ..graphs import reachable
from ..nets import Marking, Transition
from ..processes import ProcessModel
from ..tables import Rule
from .axes import Axis

MAX_STATES = 20_000


@dataclass(frozen=True)
class RouteFinding:
    finding: Finding
    # A branch of the choice that it is about.
    transition: str | None = None
    variable: str | None = None


class _State(NamedTuple):
    marking: Marking
    # For each variable that may still be read: the atoms that its value can lie in, or None before it is set.
    known: tuple[tuple[str, int | None], ...]


def verify_routes(model: ProcessModel, optional: Collection[str] | None = None) -> list[RouteFinding]:
    """The net must be sound. Only `optional` variables may be missing; by default, all may."""
    if not model.decisions:
        return []
    search = _Search(model, model.variables if optional is None else optional)
    if not search.explore():
        message = f"the routes are not fully verified: there are more than {MAX_STATES:,} states"
        return [*search.unset.values(), RouteFinding(Finding("unverified", message))]
    return list(search.unset.values()) or list(search.endless()) or list(search.dead())


class _Search:
    def __init__(self, model: ProcessModel, optional: Collection[str]) -> None:
        self.model, self.net, self.optional = model, model.net, optional
        tables = [each.table for each in model.decisions.values()]
        listed = {name: values for table in tables for name, values in table.input_values.items()}
        self.axes = {
            name: Axis(
                each.type,
                (rule.when[name] for table in tables for rule in table.rules if name in rule.when),
                listed.get(name, ()),
                whole=each.source == "count",
            )
            for name, each in model.variables.items()
        }
        # Of any other variable it is not known when it changes, so it may have any value at any time.
        self.followed = {
            name
            for name, each in model.variables.items()
            if each.is_supplied and (each.set_by or each.at_start)
        }
        self.rules: dict[str, list[Rule]] = {}
        self.reads: dict[str, set[str]] = {each.id: set() for each in self.net.transitions}
        for choice in model.choices:
            for branch, key in choice.branches.items() if choice.id in model.decisions else ():
                table = model.decisions[choice.id].table
                self.rules[key] = [rule for rule in table.rules if rule.allows(branch)]
                self.reads[key] = self.followed & table.inputs.keys()
        self.writes = {
            each.id: {name for name in self.followed if each.label in model.variables[name].set_by}
            for each in self.net.transitions
        }
        self.reached: dict[_State, tuple[_State, Transition] | None] = {}
        self.onward: dict[_State, list[tuple[Transition, _State]]] = {}
        self.unset: dict[str, RouteFinding] = {}
        self.needed, self.enough = cache(self._needed), cache(self._enough)

    def explore(self) -> bool:
        known = {
            name: self._any(name) if self.model.variables[name].at_start else None for name in self.followed
        }
        queue = [self._state(self.net.initial, known)]
        self.reached[queue[0]] = None
        for state in queue:
            self.onward[state] = list(self._steps(state))
            for transition, after in self.onward[state]:
                if after not in self.reached:
                    self.reached[after] = state, transition
                    queue.append(after)
            if len(queue) > MAX_STATES:
                return False
        return True

    def endless(self) -> Iterator[RouteFinding]:
        sources: dict[_State, list[_State]] = {state: [] for state in self.reached}
        for state, steps in self.onward.items():
            for _, after in steps:
                sources[after].append(state)
        ends = (each for each in self.reached if each.marking == self.net.final)
        can_finish = set(reachable(ends, sources.__getitem__))
        if not (state := next((each for each in self.reached if each not in can_finish), None)):
            return
        route: dict[_State, Transition] = {}
        while state not in route and self.onward[state]:
            route[state], state = self.onward[state][0]
        turn = list(route)[list(route).index(state) :] if state in route else []
        at = next((each for each in turn if route[each].id in self.rules), state)
        read = self.reads[route[at].id] if at in route else self.followed
        values = {name: self.axes[name].value(mask) for name, mask in at.known if name in read and mask}
        data = spelled_inputs(values, {name: self.model.variables[name].type for name in values})
        problem = "never leaves this loop" if turn else "is left with no branch to take"
        message = f"a case{f' with {data}' if values else ''} {problem}, {self._history(state)}"
        hint = "let a task in the loop set what its condition reads" if turn else None
        yield RouteFinding(Finding("endless", message, hint=hint), route[at].id if at in route else None)

    def dead(self) -> Iterator[RouteFinding]:
        fired = {transition.id for steps in self.onward.values() for transition, _ in steps}
        for choice in self.model.choices:
            for branch, key in choice.branches.items() if fired & set(choice.branches.values()) else ():
                if key not in fired:
                    arrival = next(each for each in self.reached if choice.places[0] in each.marking)
                    message = f"the branch to `{branch}` is never taken, {self._history(arrival)}"
                    hint = "no data that comes this far meets its rule"
                    yield RouteFinding(Finding("dead", message, hint=hint), key)

    def _any(self, name: str) -> int:
        axis, is_kept = self.axes[name], self.model.variables[name].initial is not None
        return axis.present | axis.missing * (name in self.optional and not is_kept)

    def _state(self, marking: Marking, known: dict[str, int | None]) -> _State:
        return _State(marking, tuple((name, known[name]) for name in self.needed(marking)))

    def _steps(self, state: _State) -> Iterator[tuple[Transition, _State]]:
        for transition in self.enough(state.marking):
            marking, known = transition.fire(state.marking), dict(state.known)
            for name in sorted(self.reads[transition.id]):
                if known[name] is None:
                    self._read_too_soon(name, transition, state)
                    known[name] = self.axes[name].missing
            fresh = {name: self._any(name) for name in self.writes[transition.id]}
            rules = self.rules.get(transition.id)
            for narrowed in [{}] if rules is None else (self._under(rule, known) for rule in rules):
                if all(narrowed.values()):
                    yield transition, self._state(marking, known | narrowed | fresh)

    def _under(self, rule: Rule, known: dict[str, int | None]) -> dict[str, int | None]:
        return {
            name: self.axes[name].mask(cell) & (known.get(name) or self._any(name))
            for name, cell in rule.when.items()
        }

    def _read_too_soon(self, name: str, transition: Transition, state: _State) -> None:
        if name not in self.optional and name not in self.unset:
            message = f"`{name}` is read before any task sets it, {self._history(state)}"
            hint = f"set it earlier, add it to `inputs`, or say what `{name} is null` leads to"
            self.unset[name] = RouteFinding(Finding("unset", message, hint=hint), transition.id, name)

    def _history(self, state: _State) -> str:
        activities: list[str] = []
        while step := self.reached[state]:
            state = step[0]
            activities += [step[1].label] if step[1].label else []
        return f"after {listing(reversed(activities))}" if activities else "at the start"

    def _possible(self, marking: Collection[str]) -> list[Transition]:
        """All that could still occur from these tokens."""
        places, marked, found = list(marking), set(marking), dict[str, Transition]()
        for place in places:
            for each in self.net.consumers[place]:
                if each.id not in found and marked.issuperset(each.inputs):
                    found[each.id] = each
                    places += [output for output in each.outputs if output not in marked]
                    marked.update(each.outputs)
        return list(found.values())

    def _needed(self, marking: Marking) -> list[str]:
        return sorted({name for each in self._possible(marking) for name in self.reads[each.id]})

    def _enough(self, marking: Marking) -> list[Transition]:
        """One token's steps, if nothing that can happen meanwhile bears on them. Otherwise all steps."""
        enabled = self.net.enabled(marking)
        for inputs in dict.fromkeys(each.inputs for each in enabled):
            own = list({each.id: each for place in inputs for each in self.net.consumers[place]}.values())
            if any(set(each.inputs) != set(inputs) for each in own):
                continue
            reads = {name for each in own for name in self.reads[each.id]}
            writes = {name for each in own for name in self.writes[each.id]}
            others = self._possible([place for place in marking if place not in inputs])
            if not any(self.writes[o.id] & (reads | writes) or self.reads[o.id] & writes for o in others):
                return own
        return enabled
