"""Rewrites an expression so that no operator meets a null, since each dialect treats that in its own way."""

from collections.abc import Collection
from functools import reduce

from ....runtimes.models.expressions import Call, Column, Constant, Expression, call

_FALSE, _NULL = Constant(value=False), Constant(value=None)
# When a function has no value, though its arguments have.
_UNDEFINED = {"/": ("==", -1), "sqrt": ("<", 0), "log": ("<=", 0)}


def null_safe(expression: Expression, never_null: Collection[str]) -> Expression:
    if isinstance(expression, Call) and expression.call == "coalesce":
        *firsts, last = expression.args
        rest = null_safe(last, never_null)
        for missing, value in (_parts(each, never_null) for each in reversed(firsts)):
            rest = _choose(missing, rest, value)
        return rest
    if not isinstance(expression, Call):
        return expression
    missing, value = _parts(expression, never_null)
    return _choose(missing, _NULL, value)


def _parts(node: Expression, never_null: Collection[str]) -> tuple[Expression, Expression]:
    """A test for whether the node is null, and its value if it is not."""
    if isinstance(node, Constant):
        return Constant(value=node.value is None), node
    if isinstance(node, Column):
        return _FALSE if node.column in never_null else call("is null", node), node
    parts = [_parts(each, never_null) for each in node.args]
    missing, values = [each for each, _ in parts], [each for _, each in parts]
    match node.call:
        case "is null":
            return _FALSE, missing[0]
        case "if":
            holds = _join("and", _not(missing[0]), values[0])
            return _choose(holds, missing[1], missing[2]), _choose(holds, values[1], values[2])
        case "coalesce":
            value = reduce(lambda rest, part: _choose(part[0], rest, part[1]), parts[-2::-1], values[-1])
            return _join("and", *missing), value
        case "and" | "or":
            settling = (value if node.call == "or" else _not(value) for value in values)
            settled = _join("or", *(_join("and", _not(a), b) for a, b in zip(missing, settling, strict=True)))
            return _join("and", _not(settled), _join("or", *missing)), settled if node.call == "or" else _not(
                settled
            )
        case "in":
            return _join("or", *missing), _join("or", *(call("==", values[0], each) for each in values[1:]))
        case "concat":
            return _join("or", *missing), reduce(lambda left, right: call("concat", left, right), values)
        case name:
            undefined = (
                [call(_UNDEFINED[name][0], values[_UNDEFINED[name][1]], 0)] if name in _UNDEFINED else []
            )
            return _join("or", *missing, *undefined), call(name, *values)


def _is(node: Expression, value: bool) -> bool:
    return isinstance(node, Constant) and node.value is value


def _not(node: Expression) -> Expression:
    return Constant(value=not node.value) if isinstance(node, Constant) else call("not", node)


def _join(word: str, *tests: Expression) -> Expression:
    decisive = word == "or"
    open_tests = [each for each in dict.fromkeys(tests) if not _is(each, not decisive)]
    if any(_is(each, decisive) for each in open_tests):
        return Constant(value=decisive)
    return (
        reduce(lambda left, right: call(word, left, right), open_tests)
        if open_tests
        else Constant(value=not decisive)
    )


def _choose(test: Expression, then: Expression, otherwise: Expression) -> Expression:
    if isinstance(test, Constant):
        return then if test.value else otherwise
    return _FALSE if _is(then, False) and _is(otherwise, False) else call("if", test, then, otherwise)
