"""The reference manual, made from the models that also check a spec. Run this module to print it."""

from collections.abc import Iterator
from datetime import timedelta
from typing import cast, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ..runtimes.models.base import Options, Variant
from ..runtimes.models.conditions import spelled_value
from ..templates import render
from .blocks import KINDS, forms_of
from .checks.shapes import Shape, field_shapes, in_words, shapes_of
from .diagnostics import Code
from .syntax.builder import UNITS


def written_fields(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """Those that a spec gives as `name: value`."""
    hidden = ("kind", *((*model.lines, model.body) if issubclass(model, Options) else ()))
    return {
        name: info for name, info in model.model_fields.items() if name not in hidden and not info.exclude
    }


def spelled_default(value: object, info: FieldInfo | None = None) -> str:
    match value:
        case Variant():
            given = [name for name in type(value).model_fields if name in value.model_fields_set - {"kind"}]
            arguments = ", ".join(f"{name}: {spelled_default(getattr(value, name))}" for name in given)
            return value.call_name() + f"({arguments})" * bool(given)
        case tuple():
            return f"[{', '.join(map(spelled_default, cast(tuple[object, ...], value)))}]"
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


def inner_shapes(shape: Shape) -> list[Shape]:
    """Those of a list's items, or of a map's values."""
    return shapes_of(get_args(shape.detail)[shape.form == "map"])


def default_of(info: FieldInfo) -> str:
    if info.is_required():
        return "required"
    return "" if info.default in (None, (), {}) else f"`{spelled_default(info.default, info)}`"


def _calls(model: type[BaseModel]) -> Iterator[type[Variant]]:
    waiting = [shape for info in written_fields(model).values() for shape in field_shapes(info)]
    for shape in waiting:
        if shape.form in ("list", "map"):
            waiting += inner_shapes(shape)
        elif shape.form == "call":
            yield shape.detail
            yield from _calls(shape.detail)


def _rows(model: type[BaseModel]) -> list[list[str]]:
    return [
        [f"`{n}`", takes(i), default_of(i), i.description or ""] for n, i in written_fields(model).items()
    ]


def _heading(kind: str, source: str) -> str:
    after = {"file": ' from "path"', "nothing": " { ... }"}.get(source, f" from {source.upper()}")
    return f"{kind} NAME{after}"


def reference_manual() -> str:
    kinds = [
        {
            "name": kind,
            "meaning": meaning,
            "forms": [
                {
                    "heading": _heading(kind, source),
                    "options": _rows(form.options),
                    "metrics": {name: info.description for name, info in form.metrics.model_fields.items()},
                    "targets": {name: target.description for name, target in form.targets.items()},
                }
                for source, form in forms.items()
            ],
            "calls": [
                (call.call_name(), " ".join((call.__doc__ or "").split()), _rows(call))
                for call in dict.fromkeys(call for form in forms.values() for call in _calls(form.options))
            ],
        }
        for kind, meaning in KINDS.items()
        for forms in [forms_of(kind)]
    ]
    return render("reference.md", kinds=kinds, codes=sorted(Code, key=lambda code: code.number))


if __name__ == "__main__":
    print(reference_manual(), end="")
