"""What an option takes, and its default, in words for the manual and for an editor."""

from datetime import timedelta
from typing import cast

from pydantic.fields import FieldInfo

from ..runtimes.models.base import Variant
from ..runtimes.models.conditions import spelled_value
from .checks.shapes import Shape, field_shapes, in_words, inner_shapes
from .syntax.builder import UNITS


def _spelled_default(value: object, info: FieldInfo | None = None) -> str:
    match value:
        case Variant():
            given = [name for name in type(value).model_fields if name in value.model_fields_set - {"kind"}]
            arguments = ", ".join(f"{name}: {_spelled_default(getattr(value, name))}" for name in given)
            return value.call_name() + f"({arguments})" * bool(given)
        case tuple():
            return f"[{', '.join(map(_spelled_default, cast(tuple[object, ...], value)))}]"
        case timedelta():
            unit = next(name for name, size in reversed(UNITS.items()) if value.total_seconds() % size == 0)
            return f"{value.total_seconds() / UNITS[unit]:g}{unit}"
        case str() if not info or any(
            shape.form != "text" for shape in field_shapes(info) if shape.form != "none"
        ):
            return value
        case str() | int() | float() | None:
            return spelled_value(value)
        case _:
            return "{ }"


def takes(info: FieldInfo) -> str:
    return _in_words(field_shapes(info))


def _in_words(shapes: list[Shape]) -> str:
    match [shape for shape in shapes if shape.form != "none"]:
        case [Shape(form="list") as only]:
            return f"a list, each {_in_words(inner_shapes(only))}"
        case [Shape(form="map") as only]:
            return f"a map, each value {_in_words(inner_shapes(only))}"
        case _:
            return in_words(shapes)


def default_of(info: FieldInfo) -> str:
    if info.is_required():
        return "required"
    return "" if info.default in (None, (), {}) else f"`{_spelled_default(info.default, info)}`"
