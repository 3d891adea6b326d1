"""Evaluates an expression on single values, for `expect` lines and for one running case.

A missing value makes the result missing, unless `and`, `or`, `if` or `coalesce` can do without it.
"""

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from .base import Scalar
from .expressions import Call, Column, Constant, Expression

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}


def evaluate(expression: Expression, values: Mapping[str, Scalar]) -> Scalar:
    match expression:
        case Constant():
            return expression.value
        case Column():
            return values.get(expression.column)
        case Call(call="if", args=(test, then, otherwise)):
            return evaluate(then if evaluate(test, values) else otherwise, values)
        case Call():
            return _apply(expression.call, [evaluate(argument, values) for argument in expression.args])


def _apply(name: str, args: list[Any]) -> Scalar:
    match name:
        case "is null":
            return args[0] is None
        case "coalesce":
            return next((value for value in args if value is not None), None)
        case "and" | "or":
            decisive = name == "or"
            return decisive if decisive in args else None if None in args else not decisive
        case _ if None in args:
            return None
        case "not":
            return not args[0]
        case "in":
            return args[0] in args[1:]
        case "/":
            return args[0] / args[1] if args[1] else None
        case "abs":
            return abs(args[0])
        case "sqrt":
            return math.sqrt(args[0]) if args[0] >= 0 else None
        case "log":
            return math.log(args[0]) if args[0] > 0 else None
        case "concat":
            return "".join(str(value).lower() if isinstance(value, bool) else str(value) for value in args)
        case _:
            return OPERATORS[name](*args)
