"""Declared types, and the constants that fit them."""

from dataclasses import dataclass

from ...wording import suggest
from ..base import Scalar
from ..cells import ValueType, type_of
from ..conditions import spelled_value
from ..expression_types import TYPE_WORDS
from ..expressions import Call, Constant, Expression, text_argument
from ..findings import FaultyModelError, Finding
from ..moments import read_moment
from .options import Declared


@dataclass(frozen=True)
class Domain:
    type: ValueType
    # If there are none, any value of the type will do.
    values: tuple[Scalar, ...] = ()

    @classmethod
    def declared(cls, declared: Declared) -> "Domain":
        return cls(declared) if isinstance(declared, str) else cls(type_of(declared[0]), declared)

    def __str__(self) -> str:
        return (
            f"one of [{', '.join(map(spelled_value, self.values))}]" if self.values else TYPE_WORDS[self.type]
        )

    def value(self, constant: Expression, name: str, place: str, *, is_bound: bool = False) -> Scalar:
        """A date becomes seconds since 1970. A bound need not be among the listed values."""
        value, found = _read(constant)
        if value is None:
            return None
        shown = spelled_value(value, found)
        if found != self.type:
            hint = f"write date({shown})" if (self.type, found) == ("date", "text") else None
            message = f"`{name}` is {TYPE_WORDS[self.type]}, but {shown} is {TYPE_WORDS[found]}"
            raise FaultyModelError(Finding("type", message, place, hint))
        if self.values and value not in self.values and not is_bound:
            hint = suggest(str(value), map(str, self.values))
            raise FaultyModelError(Finding("value", f"{shown} is not a value of `{name}`", place, hint))
        return value


def _read(constant: Expression) -> tuple[Scalar, ValueType]:
    if isinstance(constant, Constant):
        return constant.value, type_of(constant.value)
    assert isinstance(constant, Call)
    return read_moment(text_argument(constant)).timestamp(), "date"
