"""Reads an option's annotation as the ways in which its value may be written."""

from dataclasses import dataclass
from datetime import timedelta
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ...runtimes.models.base import Arc, Label, Mention, Options, Reference, Variant
from ...runtimes.models.expressions import Scope
from ...runtimes.wording import in_series

M = TypeVar("M")
Form = Literal[
    "none", "word", "call", "boolean", "whole", "number", "duration", "text", "column", "label", "block",
    "arrow", "list", "map", "record", "expression",
]  # fmt: skip
_PLAIN: dict[Any, Form] = {
    NoneType: "none",
    bool: "boolean",
    int: "whole",
    float: "number",
    timedelta: "duration",
    str: "text",
    Arc: "arrow",
}
_WORDING: dict[Form, str] = {
    "none": "`none`",
    "boolean": "`true` or `false`",
    "whole": "a whole number",
    "number": "a number",
    "duration": "a duration such as `3d`",
    "text": "text in quotes",
    "column": "a column",
    "label": "a name",
    "block": "a block's name",
    "arrow": "an arrow such as `a -> b`",
    "list": "a list",
    "map": "a map such as `{ a: 1 }`",
    "record": "a map such as `{ a: 1 }`",
    "expression": "an expression",
}


@dataclass(frozen=True)
class Shape:
    form: Form
    # The model of a call or record, the spelling of a word, or the list's or map's own annotation.
    detail: Any = None
    marks: tuple[object, ...] = ()

    def mark(self, kind: type[M]) -> M | None:
        return next((mark for mark in self.marks if isinstance(mark, kind)), None)

    @property
    def spelling(self) -> str | None:
        """The name that selects a word or a call."""
        return (
            self.detail.call_name() if self.form == "call" else self.detail if self.form == "word" else None
        )

    @property
    def has_column_keys(self) -> bool:
        return self.form == "map" and shapes_of(get_args(self.detail)[0])[0].form == "column"

    def __str__(self) -> str:
        return f"`{self.spelling}`" if self.spelling else _WORDING[self.form]


def written_fields(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """Those that a spec gives as `name: value`."""
    hidden = ("kind", *((*model.lines, model.body) if issubclass(model, Options) else ()))
    return {
        name: info for name, info in model.model_fields.items() if name not in hidden and not info.exclude
    }


def inner_shapes(shape: Shape) -> list[Shape]:
    """Those of a list's items, or of a map's values."""
    return shapes_of(get_args(shape.detail)[shape.form == "map"])


def field_shapes(field: FieldInfo) -> list[Shape]:
    return shapes_of(field.annotation, tuple(field.metadata))


def shapes_of(annotation: Any, marks: tuple[object, ...] = ()) -> list[Shape]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if any(isinstance(mark, Scope) for mark in marks):
        return [Shape("expression", marks=marks)]
    if origin is Annotated:
        return shapes_of(arguments[0], marks + arguments[1:])
    if origin in (Union, UnionType):
        return [shape for member in arguments for shape in shapes_of(member, marks)]
    if origin is Literal:
        return [Shape("word", word) for word in arguments]
    if origin in (tuple, dict):
        return [Shape("list" if origin is tuple else "map", annotation)]
    if annotation in _PLAIN:
        return [Shape(_marked(marks) if annotation is str else _PLAIN[annotation], marks=marks)]
    assert issubclass(annotation, BaseModel), f"an option cannot be of type {annotation}"
    return [Shape("call" if issubclass(annotation, Variant) else "record", annotation)]


def _marked(marks: tuple[object, ...]) -> Form:
    if Mention("column") in marks:
        return "column"
    if Label() in marks:
        return "label"
    return "block" if any(isinstance(mark, Reference) for mark in marks) else "text"


def in_words(shapes: list[Shape]) -> str:
    return in_series(list(dict.fromkeys(map(str, shapes))), "or")
