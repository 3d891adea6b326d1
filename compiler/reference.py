"""The reference manual, made from the models that also check a spec. Run this module to print it."""

from collections.abc import Iterator

from pydantic import BaseModel

from ..runtimes.models.base import Variant
from ..templates import render
from .blocks import KINDS, forms_of
from .checks.shapes import field_shapes, inner_shapes, written_fields
from .diagnostics import Code
from .option_words import default_of, takes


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
