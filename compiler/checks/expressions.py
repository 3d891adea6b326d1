"""Lowers an expression's syntax to an expression tree, checking its functions and types."""

from collections.abc import Callable, Iterable, Mapping

from ...runtimes.models.expression_types import TypeMismatchError, require
from ...runtimes.models.expressions import (
    CALENDAR,
    LOOKING_BACK,
    TAKES_ACTIVITY,
    WHOLE_CASE,
    Column,
    Constant,
    Expression,
    Scope,
    Type,
    call,
)
from ...runtimes.models.moments import read_moment
from ...runtimes.wording import suggest
from ..diagnostics import Code, Span, error
from ..ir import Mentioned
from ..syntax import tree

WORDS = {"true": True, "false": False, "none": None}
_ON_METRICS = ("abs", "sqrt", "log", "coalesce", "if")
_ON_ROWS = (*_ON_METRICS, "concat", "date", *CALENDAR)
_ON_LOGS = (*_ON_ROWS, *LOOKING_BACK, *WHOLE_CASE)
FUNCTIONS = {"metrics": _ON_METRICS, "row": _ON_ROWS, "event": _ON_LOGS, "case": _ON_LOGS}


def lower_expression(
    node: tree.Node,
    scope: Scope,
    mentions: list[Mentioned],
    metric: Callable[[tree.Metric], Expression] | None = None,
    types: Mapping[str, Type] | None = None,
) -> Expression:
    """`metric` resolves `BLOCK.METRIC` where that is allowed. `types` are those known without data."""
    lowering = _Lowering(scope, mentions, metric)
    expression = lowering.lower(node)
    try:
        require(expression, scope.result, types or {})
    except TypeMismatchError as mismatch:
        span = lowering.spans.get(id(mismatch.node), node.span)
        raise error(Code.TYPE_MISMATCH, span, mismatch.message, mismatch.hint) from None
    return expression


class _Lowering:
    def __init__(
        self, scope: Scope, mentions: list[Mentioned], metric: Callable[[tree.Metric], Expression] | None
    ) -> None:
        self.scope = scope
        self.mentions = mentions
        self.metric = metric
        self.spans: dict[int, Span] = {}

    def lower(self, node: tree.Node) -> Expression:
        expression = self._lower(node)
        self.spans[id(expression)] = node.span
        return expression

    def _lower(self, node: tree.Node) -> Expression:
        match node:
            case tree.Text() | tree.Number():
                return Constant(value=node.value)
            case tree.Duration():
                return call("seconds", node.value.total_seconds())
            case tree.Name(quoted=False) if node.value in WORDS:
                return Constant(value=WORDS[node.value])
            case tree.Name() if self.metric:
                hint = "write a metric as `BLOCK.METRIC`, such as `flow.fitness`"
                raise error(Code.UNKNOWN_METRIC, node.span, f"`{node.value}` is not a metric", hint)
            case tree.Name():
                self.mentions.append(Mentioned(what="column", name=node.value, span=node.span))
                return Column(column=node.value)
            case tree.Metric() if self.metric:
                return self.metric(node)
            case tree.Metric():
                hint = "put a column with a dot in its name in backticks"
                raise error(Code.WRONG_VALUE, node.span, "a metric can be used only in `expect`", hint)
            case tree.Operation():
                return self._operation(node)
            case tree.Call():
                return self._function(node)
            case _:
                raise error(
                    Code.WRONG_VALUE, node.span, f"expected an expression, but found {tree.describe(node)}"
                )

    def _operation(self, node: tree.Operation) -> Expression:
        match node.operator, node.operands:
            case "in", (value, tree.List(items=items)) if items:
                operands = (value, *items)
            case "in", (_, other):
                raise error(Code.WRONG_VALUE, other.span, "`in` needs a list with at least one value")
            case "-", (value,):
                return call("*", -1, self.lower(value))
            case _:
                operands = node.operands
        refuse_null(operands)
        lowered = [self.lower(operand) for operand in operands]
        return (
            _paired(node.operator, lowered)
            if node.operator in ("and", "or")
            else call(node.operator, *lowered)
        )

    def _function(self, node: tree.Call) -> Expression:
        name, allowed = node.name.value, FUNCTIONS[self.scope.about]
        if name not in allowed:
            if name in _ON_LOGS:
                where = "on metrics" if self.scope.about == "metrics" else "here: it needs the cases of a log"
                raise error(Code.UNKNOWN_FUNCTION, node.name.span, f"`{name}` cannot be used {where}")
            message = f"there is no function `{name}`"
            raise error(Code.UNKNOWN_FUNCTION, node.name.span, message, suggest(name, allowed))
        if name == "date" or name in TAKES_ACTIVITY:
            self._check_text_argument(node)
        return call(name, *map(self.lower, node.arguments))

    def _check_text_argument(self, node: tree.Call) -> None:
        match node.name.value, node.arguments:
            case "date", (tree.Text() as text,):
                try:
                    read_moment(text.value)
                except ValueError:
                    hint = 'write "2024-01-31" or "2024-01-31 14:30"'
                    raise error(Code.BAD_LITERAL, text.span, f'"{text.value}" is not a date', hint) from None
            case _, (tree.Text() as text,):
                self.mentions.append(Mentioned(what="activity", name=text.value, span=text.span))
            case name, _:
                what = "date" if name == "date" else "activity"
                raise error(Code.WRONG_VALUE, node.span, f"`{name}` takes one {what}, in quotes")


def refuse_null(operands: Iterable[tree.Node]) -> None:
    for operand in operands:
        if isinstance(operand, tree.Name) and not operand.quoted and operand.value in ("none", "null"):
            hint = "write `is null` or `is not null`"
            raise error(Code.TYPE_MISMATCH, operand.span, "nothing equals a missing value", hint)


def _paired(operator: str, operands: list[Expression]) -> Expression:
    """A long chain of `and` or `or` becomes a shallow tree."""
    if len(operands) == 1:
        return operands[0]
    half = (len(operands) + 1) // 2
    return call(operator, _paired(operator, operands[:half]), _paired(operator, operands[half:]))
