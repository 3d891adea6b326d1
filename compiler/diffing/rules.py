"""Compares tables. A threshold that moved is one change, however many rules have it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

from ...runtimes.models.cells import Box, Ranges
from ...runtimes.models.conditions import spelled_box, spelled_value
from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.tables import ROUTING_OUTPUTS, Outputs, Table, TableChain

Moves = Mapping[str, Mapping[float | None, float | None]]


def routing_changes(old: ProcessModel, new: ProcessModel) -> Iterator[str]:
    before, after = (
        {table.name: table for decision in model.decisions.values() for table in decision.tables}
        for model in (old, new)
    )
    yield from _tables(before, after, old, new)


def chain_changes(old: TableChain, new: TableChain) -> Iterator[str]:
    before, after = ({table.name: table for table in chain.tables} for chain in (old, new))
    yield from _tables(before, after, None, None)


def _tables(
    before: dict[str, Table], after: dict[str, Table], old: ProcessModel | None, new: ProcessModel | None
) -> Iterator[str]:
    for name, table in after.items():
        if name in before:
            changes = list(_changes(before[name], table, old, new))
        else:
            changes = [f"new rule: when {when}, {then}" for when, then in _rules(table, new, {}).items()]
        yield from (f"{name}: {each}" if new or len(after) > 1 else each for each in changes)
    yield from (f"{name}: these rules are gone" for name in before if name not in after)


def _changes(was: Table, now: Table, old: ProcessModel | None, new: ProcessModel | None) -> Iterator[str]:
    if was.hit != now.hit:
        yield f"the hit policy is now {now.hit}, not {was.hit}"
    for name, values in now.output_values.items() if now.hit in ("priority", "output_order") else ():
        if values != was.output_values.get(name):
            yield f"the order of {name} is now {', '.join(map(spelled_value, values))}"
    after = _rules(now, new, {})
    moves = _moves(was, now, old, after)
    for name, moved in moves.items():
        for ends in moved.items():
            first, second = (spelled_value(each, now.inputs[name]) for each in ends)
            yield f"threshold on {name} moved from {first} to {second}"
    before = _rules(was, old, moves)
    for when, then in after.items():
        if when not in before:
            yield f"new rule: when {when}, {then}"
        elif then != before[when]:
            yield f"when {when}, now {then} (was {before[when]})"
    for (moved, then), written in zip(before.items(), _rules(was, old, {}), strict=False):
        if moved not in after:
            yield f"rule gone: when {written}, {then}"
    is_ordered = now.hit in ("first", "rule_order")
    if is_ordered and [each for each in before if each in after] != [
        each for each in after if each in before
    ]:
        yield "the rules are in another order"


def _moves(was: Table, now: Table, old: ProcessModel | None, after: dict[str, str]) -> Moves:
    """Pairs each threshold that went with the nearest that came, if some rule then stays the same."""
    moves: dict[str, dict[float | None, float | None]] = {}
    for name in (each for each in now.inputs if each in was.inputs):
        if old and old.variables[name].source == "prefix":
            continue
        before, later = _thresholds(was, name), _thresholds(now, name)
        moves[name] = {}
        for first, second in sorted(
            product(before - later, later - before), key=lambda p: (abs(p[0] - p[1]), p)
        ):
            if first not in moves[name] and second not in moves[name].values():
                moves[name][first] = second
    kept = [
        rule.when for rule in was.rules if spelled_box(_moved(rule.when, moves), was.inputs, old) in after
    ]
    return {
        name: {
            first: second
            for first, second in sorted(moved.items())
            if any(first in _bounds(b, name) for b in kept)
        }
        for name, moved in moves.items()
    }


def _thresholds(table: Table, name: str) -> set[float]:
    return {bound for rule in table.rules for bound in _bounds(rule.when, name)}


def _bounds(box: Box, name: str) -> list[float]:
    intervals = cell.intervals if isinstance(cell := box.get(name), Ranges) else ()
    return [bound for each in intervals for bound in (each.low, each.high) if bound is not None]


def _moved(box: Box, moves: Moves) -> Box:
    def moved(cell: Ranges, to: Mapping[float | None, float | None]) -> Ranges:
        ends = (
            replace(each, low=to.get(each.low, each.low), high=to.get(each.high, each.high))
            for each in cell.intervals
        )
        return replace(cell, intervals=tuple(ends))

    return {
        name: moved(cell, moves.get(name, {})) if isinstance(cell, Ranges) else cell
        for name, cell in sorted(box.items(), key=lambda each: each[0])
    }


def _rules(table: Table, model: ProcessModel | None, moves: Moves) -> dict[str, str]:
    """Each condition with all that its rules say."""
    rules: dict[str, str] = {}
    for rule in table.rules:
        when, then = spelled_box(_moved(rule.when, moves), table.inputs, model), _outcome(rule.then, table)
        rules[when] = f"{rules[when]}; {then}" if when in rules else then
    return rules | ({"no other rule applies": _outcome(table.otherwise, table)} if table.otherwise else {})


def _outcome(then: Outputs, table: Table) -> str:
    if then.keys() != ROUTING_OUTPUTS.keys():
        return ", ".join(
            f"{name} is {spelled_value(value, table.outputs[name])}" for name, value in then.items()
        )
    if then["automated"]:
        return f"{then['next']}, automated"
    return f"{then['next']}, as advice" if then["next"] else "a person decides"
