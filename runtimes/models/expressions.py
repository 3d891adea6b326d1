"""Expression trees. They are data: nothing in a spec is ever run as Python."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from .base import Frozen, Scalar
from .graphs import reachable
from .names import match_name


class Constant(Frozen):
    value: Scalar


class Column(Frozen):
    """A column or variable. In an `expect` line it is a metric, named `BLOCK.METRIC`."""

    column: str


class Call(Frozen):
    """An operator or a function. `x in [a, b]` is a call of `in` on x, a and b."""

    call: str
    args: tuple[Expression, ...] = ()


Expression = Constant | Column | Call
Type = Literal["number", "boolean", "text", "date", "duration"]


@dataclass(frozen=True)
class Scope:
    """Marks an option as an expression: what it is about, and the type that it must have."""

    about: Literal["row", "event", "case", "metrics"]
    result: Type | None = None


RowExpression = Annotated[Expression, Scope("row")]
RowCondition = Annotated[Expression, Scope("row", "boolean")]
EventExpression = Annotated[Expression, Scope("event")]
EventCondition = Annotated[Expression, Scope("event", "boolean")]
CaseExpression = Annotated[Expression, Scope("case")]
CaseCondition = Annotated[Expression, Scope("case", "boolean")]

# Each comparison, with its sides swapped.
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
CALENDAR = ("season", "month", "weekday", "hour")
LOOKING_BACK = ("latest", "first", "count")
WHOLE_CASE = ("has", "starts_with", "ends_with", "length", "started", "idle")
TAKES_ACTIVITY = ("count", "has", "starts_with", "ends_with")


def call(name: str, *args: Expression | Scalar) -> Call:
    return Call(call=name, args=tuple(a if isinstance(a, Expression) else Constant(value=a) for a in args))


def walk(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Call):
        for argument in expression.args:
            yield from walk(argument)


def columns_of(expression: Expression) -> list[str]:
    return list(dict.fromkeys(node.column for node in walk(expression) if isinstance(node, Column)))


def calls_any(expression: Expression, names: tuple[str, ...]) -> bool:
    return any(isinstance(node, Call) and node.call in names for node in walk(expression))


def rewrite(expression: Expression, replace: Callable[[Expression], Expression | None]) -> Expression:
    """Replaces the outermost nodes for which `replace` has an answer."""
    if (replacement := replace(expression)) is not None:
        return replacement
    if isinstance(expression, Call):
        return call(expression.call, *(rewrite(argument, replace) for argument in expression.args))
    return expression


def text_argument(expression: Call) -> str:
    """The text in `count("A")` or `date("2024-01-31")`."""
    argument = expression.args[0]
    assert isinstance(argument, Constant)
    return str(argument.value)


def activities_of(expression: Expression) -> list[str]:
    return [
        text_argument(node)
        for node in walk(expression)
        if isinstance(node, Call) and node.call in TAKES_ACTIVITY
    ]


def with_sources(
    names: Iterable[str], derived: Mapping[str, Expression], columns: Collection[str]
) -> list[str]:
    """The names, and all that they are derived from, spelled as among the `columns`."""

    def sources(name: str) -> list[str]:
        used = columns_of(derived[name]) if name in derived else []
        return [match_name(each, [*columns, *derived]) or each for each in used]

    return reachable(names, sources)
