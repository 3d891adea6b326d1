"""Works out an expression's type, with whatever is known of its columns."""

from collections.abc import Mapping

from ..errors import DataError
from .cells import type_of
from .expressions import Call, Column, Constant, Expression, Type

# A signature is the arguments' types, then the result's. "T" is any one type, and "..." repeats the last.
_ORDER = ["T T boolean"]
SIGNATURES: dict[str, list[str]] = {
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _ORDER),
    "in": ["T ... boolean"],
    "is null": ["T boolean"],
    "and": ["boolean boolean boolean"],
    "or": ["boolean boolean boolean"],
    "not": ["boolean boolean"],
    "+": ["number number number", "date duration date", "duration date date", "duration duration duration"],
    "-": ["number number number", "date date duration", "date duration date", "duration duration duration"],
    "*": ["number number number", "duration number duration", "number duration duration"],
    "/": ["number number number", "duration duration number", "duration number duration"],
    "season": ["date text"],
    **{name: ["date number"] for name in ("month", "weekday", "hour")},
    "abs": ["number number", "duration duration"],
    "sqrt": ["number number"],
    "log": ["number number"],
    "concat": ["any ... text"],
    "coalesce": ["T ... T"],
    "if": ["boolean T T T"],
    "date": ["text date"],
    "seconds": ["number duration"],
    "latest": ["T T"],
    "first": ["T T"],
    "count": ["text number"],
    **{name: ["text boolean"] for name in ("has", "starts_with", "ends_with")},
    "length": ["number"],
    "started": ["date"],
    "idle": ["duration"],
}
TYPE_WORDS: dict[Type | None, str] = {
    "number": "a number",
    "boolean": "true or false",
    "text": "text",
    "date": "a date",
    "duration": "a duration",
    None: "a value",
}
_TYPES: dict[str, Type] = {name: name for name in TYPE_WORDS if name}


class TypeMismatchError(DataError):
    def __init__(self, node: Expression, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.node = node


def infer(expression: Expression, columns: Mapping[str, Type | None]) -> Type | None:
    """None stands for a type that only the data can tell."""
    match expression:
        case Constant():
            return None if expression.value is None else type_of(expression.value)
        case Column():
            return columns.get(expression.column)
        case Call():
            given: list[Type | None] = [infer(argument, columns) for argument in expression.args]
            signatures = [_spelled_out(text, len(given)) for text in SIGNATURES[expression.call]]
            if len(signatures[0]) != len(given) + 1:
                wanted = len(signatures[0]) - 1
                raise TypeMismatchError(
                    expression, f"`{expression.call}` takes {wanted} value(s), but has {len(given)}"
                )
            results: list[Type | None] = [
                result for signature in signatures for result in _results(signature, given)
            ]
            if not results:
                raise _mismatch(expression, given)
            return results[0] if len(set(results)) == 1 else None


def require(expression: Expression, wanted: Type | None, columns: Mapping[str, Type | None]) -> None:
    found = infer(expression, columns)
    if wanted and found and found != wanted:
        raise TypeMismatchError(expression, f"expected {TYPE_WORDS[wanted]}, but this is {TYPE_WORDS[found]}")


def _spelled_out(signature: str, count: int) -> list[str]:
    words = signature.split()
    return [words[0]] * max(count, 1) + words[-1:] if "..." in words else words


def _results(signature: list[str], given: list[Type | None]) -> list[Type | None]:
    pairs = [(want, got) for want, got in zip(signature, given, strict=False) if got]
    shared: set[Type] = {_TYPES[got] for want, got in pairs if want == "T"}
    if len(shared) > 1 or any(want not in ("T", "any", got) for want, got in pairs):
        return []
    if signature[-1] in _TYPES:
        return [_TYPES[signature[-1]]]
    return [shared.pop() if shared else None]


def _mismatch(expression: Call, given: list[Type | None]) -> TypeMismatchError:
    parts = [
        f"`{argument.column}` ({TYPE_WORDS[found]})" if isinstance(argument, Column) else TYPE_WORDS[found]
        for argument, found in zip(expression.args, given, strict=True)
    ]
    hint = None
    if "text" in given and "date" in given:
        hint = 'write a date as date("2024-01-31")'
    elif "text" in given and any(isinstance(argument, Column) for argument in expression.args):
        hint = "write text in quotes; if a column was read as the wrong type, set it in `types`"
    elif "duration" in given and "number" in given:
        hint = "give the number a unit, as in `3d`"
    return TypeMismatchError(
        expression, f"`{expression.call}` cannot take {' and '.join(dict.fromkeys(parts))}", hint
    )
