"""Writes a rule's condition as a spec would, for people to read."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import takewhile

from .base import Scalar
from .cells import Box, Cell, Interval, Ranges, ValueType, just
from .moments import iso_time
from .processes import OUTSIDE, ProcessModel
from .tables import Rule, Table

_KEYWORDS = ("and", "or", "not", "in", "is", "null", "true", "false", "none", "by", "when")
ALWAYS = "always"
_LISTED = 3


def plain_number(number: float) -> str:
    """Without an exponent, which not every engine reads."""
    return format(Decimal(repr(number)), "f").removesuffix(".0") if number else "0"


def spelled_name(name: str) -> str:
    is_bare = re.fullmatch(r"[^\W\d]\w*", name) and name not in _KEYWORDS
    return name if is_bare else f"`{name.replace('`', '``')}`"


def spelled_value(value: Scalar, value_type: ValueType | None = None) -> str:
    if isinstance(value, str):
        return '"' + re.sub(r'["\\\n\r\t]', lambda found: json.dumps(found[0])[1:-1], value) + '"'
    if value is None or isinstance(value, bool):
        return "none" if value is None else json.dumps(value)
    return f'date("{iso_time(value)}")' if value_type == "date" else plain_number(value)


def condition_of(rule: Rule, table: Table, model: ProcessModel | None = None) -> str:
    """With a model, its own variables read naturally, and the null that they never hold is not mentioned."""
    return spelled_box(rule.when, table.inputs, model)


def spelled_box(box: Box, types: dict[str, ValueType], model: ProcessModel | None = None) -> str:
    tests: list[list[str]] = []
    for name, cell in box.items():
        variable = model.variables.get(name) if model else None
        subject = name if variable and variable.source == "count" else spelled_name(name)
        if model and variable and variable.source == "prefix":
            tests.append([_prefix_test(subject, *named_prefixes(cell, model))])
            continue
        if variable and variable.source == "count":
            cell = _never_or(cell)
        is_never_null = variable is not None and variable.initial is not None
        tests.append(_alternatives(subject, cell, types[name], mention_null=not is_never_null))
    brackets = "({})" if len(tests) > 1 else "{}"
    return (
        " and ".join(brackets.format(" or ".join(each)) if len(each) > 1 else each[0] for each in tests)
        or ALWAYS
    )


def named_prefixes(cell: Cell, model: ProcessModel) -> tuple[dict[int, list[str]], bool]:
    """The prefixes that a cell names, by their numbers, and whether it takes all others instead."""
    negated = cell.accepts(OUTSIDE)
    return {
        node: model.prefix(node) for node in (0, *model.prefixes) if cell.accepts(node) != negated
    }, negated


def _prefix_test(subject: str, named: dict[int, list[str]], negated: bool) -> str:
    """Several prefixes are one pattern, with what they share written once: "A > (B > C | C > B) > D"."""
    traces = sorted(named.values(), key=lambda trace: (len(trace), trace))
    if not traces:
        return json.dumps(negated)
    stem = _shared_start(traces)
    tail = _shared_start([trace[len(stem) :][::-1] for trace in traces])[::-1]
    middles = [" > ".join(trace[len(stem) : len(trace) - len(tail)]) or "-" for trace in traces]
    if len(middles) > _LISTED + 1:
        middles[_LISTED:] = [f"{len(middles) - _LISTED} more"]
    steps = [*stem, f"({' | '.join(middles)})", *tail] if len(traces) > 1 else stem
    return f"{subject} {'!=' if negated else '=='} {spelled_value(' > '.join(steps))}"


def _shared_start(traces: list[list[str]]) -> list[str]:
    return [steps[0] for steps in takewhile(lambda steps: len(set(steps)) == 1, zip(*traces, strict=False))]


def _never_or(cell: Cell) -> Cell:
    """A count that is at most 0 is 0."""
    is_never = isinstance(cell, Ranges) and cell.intervals == (Interval(high=0, has_high=True),)
    return just(0, "number") if is_never else cell


def _alternatives(subject: str, cell: Cell, value_type: ValueType, *, mention_null: bool) -> list[str]:
    if cell.has_every_value:
        tests = [f"{subject} is not null"]
    elif isinstance(cell, Ranges):
        tests = [_interval(subject, each, value_type) for each in cell.intervals]
    elif cell.is_boolean:
        tests = [subject if value else f"not {subject}" for value in cell.values]
    elif len(cell.values) > 1:
        tests = [
            f"{subject} {'not in' if cell.negated else 'in'} [{', '.join(map(spelled_value, cell.values))}]"
        ]
    else:
        tests = [
            f"{subject} {'!=' if cell.negated else '=='} {spelled_value(value)}" for value in cell.values
        ]
    return (
        [*tests, f"{subject} is null"] if cell.missing and (mention_null or not tests) else tests or ["false"]
    )


def bounds_of(interval: Interval) -> list[tuple[str, float]]:
    """The comparisons that together make the interval."""
    if interval.low is not None and interval.is_point:
        return [("==", interval.low)]
    ends = (
        (">=" if interval.has_low else ">", interval.low),
        ("<=" if interval.has_high else "<", interval.high),
    )
    return [(operator, bound) for operator, bound in ends if bound is not None]


def _interval(subject: str, interval: Interval, value_type: ValueType) -> str:
    return " and ".join(
        f"{subject} {operator} {spelled_value(bound, value_type)}" for operator, bound in bounds_of(interval)
    )


def spelled_inputs(values: Mapping[str, Scalar], types: Mapping[str, ValueType]) -> str:
    """As a `test` line would give them."""
    pairs = (f"{spelled_name(name)}: {spelled_value(value, types[name])}" for name, value in values.items())
    return f"{{ {', '.join(pairs)} }}" if values else "any input"
