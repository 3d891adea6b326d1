"""The shape of a network's queries: `and`, `or` and `not` over tests of one variable against constants."""

from collections.abc import Iterator
from dataclasses import dataclass

from .base import Scalar
from .evaluation import evaluate
from .expressions import MIRRORED, Call, Column, Expression, calls_any, columns_of
from .findings import Finding
from .network_knowledge import outsiders
from .network_options import NetworkMetrics, NetworkOptions, Probability, QueryOptions

CONNECTIVES = ("and", "or", "not")


@dataclass(frozen=True)
class StateTest:
    variable: str
    # `in`, `not in`, or an order such as `<=`.
    operator: str
    values: tuple[Scalar, ...]


def as_test(condition: Expression) -> StateTest | None:
    match condition:
        case Column():
            return StateTest(condition.column, "in", (True,))
        case Call(args=(Column() as column, *others)) if condition.call in ("in", *MIRRORED):
            operator = condition.call
        case Call(args=(other, Column() as column)) if condition.call in MIRRORED:
            operator, others = MIRRORED[condition.call], [other]
        case _:
            return None
    if any(columns_of(other) or calls_any(other, ("date", "seconds")) for other in others):
        return None
    values = tuple(evaluate(other, {}) for other in others)
    return (
        None
        if None in values
        else StateTest(column.column, {"==": "in", "!=": "not in"}.get(operator, operator), values)
    )


def operands(condition: Expression, connectives: tuple[str, ...]) -> Iterator[Expression]:
    if isinstance(condition, Call) and condition.call in connectives:
        for argument in condition.args:
            yield from operands(argument, connectives)
    else:
        yield condition


def query_conflicts(options: QueryOptions) -> Iterator[Finding]:
    for name, query in options.queries.items():
        place = f"queries.{name}"
        if name in NetworkMetrics.model_fields:
            yield Finding(
                "value", f"`{name}` is already a metric of a network", place, "give the query another name"
            )
        yield from malformed(query, place)
        if isinstance(options, NetworkOptions):
            conditions = _conditions(query, place).items()
            yield from outsiders(
                [(at, used) for at, each in conditions for used in columns_of(each)], options
            )


def malformed(query: Probability, place: str) -> Iterator[Finding]:
    for at, condition in _conditions(query, place).items():
        if not all(map(as_test, operands(condition, CONNECTIVES))):
            hint = 'write tests such as `size == "large"`, joined by `and`, `or` and `not`'
            yield Finding("value", "a query can only test one variable at a time against constants", at, hint)
    for at, condition in enumerate(query.do):
        if any(len(columns_of(part)) > 1 for part in operands(condition, ("and",))):
            yield Finding(
                "value", "`do` sets each variable to one state", f"{place}.do.{at}", "join them with `and`"
            )


def _conditions(query: Probability, place: str) -> dict[str, Expression]:
    return {f"{place}.event": query.event} | {
        f"{place}.{argument}.{at}": condition
        for argument, conditions in (("given", query.given), ("do", query.do))
        for at, condition in enumerate(conditions)
    }
