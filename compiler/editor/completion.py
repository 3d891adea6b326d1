"""What may be written at the cursor, each with its meaning. Hovering looks a word up among these."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from ...runtimes.models.base import Reference
from ...runtimes.models.conditions import spelled_name
from ...runtimes.models.expressions import Scope
from ..blocks import KINDS, forms_of
from ..blocks.form import Form
from ..checks.expressions import FUNCTIONS
from ..checks.shapes import Shape, field_shapes, inner_shapes, written_fields
from ..checks.written_process import BRANCHES, STEPS
from ..checks.written_table import LINES
from ..ir import Checked
from ..option_words import default_of, takes
from ..syntax import tree
from .columns import columns_for
from .cursor import Bracket, Cursor

_STATEMENTS = {
    "param": "A default that `--set` overrides.",
    "import": "Brings in another file's blocks.",
    "expect": "A comparison of metrics that fails the build if it does not hold.",
    "export": "Writes a block's files for a target.",
}


@dataclass(frozen=True)
class Offer:
    label: str
    role: Literal["Keyword", "Property", "Value", "Field", "Function", "Module", "Variable"]
    meaning: str


def offers(cursor: Cursor, checked: Checked) -> list[Offer]:
    if cursor.is_in_text:
        return []
    if cursor.word.startswith("$"):
        return [Offer(f"${name}", "Variable", "A parameter.") for name in checked.parameters]
    return list({each.label: each for each in _Offers(cursor, checked).all()}.values())


@dataclass(frozen=True)
class _Offers:
    cursor: Cursor
    checked: Checked

    def all(self) -> Iterable[Offer]:
        brackets = self.cursor.brackets
        match self.cursor.head:
            case [] if not brackets:
                return [Offer(word, "Keyword", meaning) for word, meaning in (KINDS | _STATEMENTS).items()]
            case ["expect", *tokens]:
                tokens = brackets[-1].item if brackets else tokens
                return (
                    self._metrics(tokens[-2]) if tokens[-1:] == ["."] and tokens[1:] else self.blocks(KINDS)
                )
            case ["export"]:
                return self.blocks(KINDS)
            case ["export", name, "to", *_] if form := self._form(name):
                return [Offer(word, "Value", target.description) for word, target in form.targets.items()]
            case ["export", _]:
                return [Offer("to", "Keyword", "Names the targets.")]
            case [kind, name, *_] if brackets and (form := self._form(name)):
                return self._lines(kind, name) if form.lower else self._within(form.options, brackets, name)
            case [kind, _, "from"] if kind in KINDS:
                return self.blocks(forms_of(kind))
            case [kind, _] if kind in KINDS:
                return [Offer("from", "Keyword", "Names a file or another block.")]
            case _:
                return []

    def blocks(self, kinds: Iterable[str]) -> list[Offer]:
        return [
            Offer(name, "Module", f"`{block.kind.value} {name}`: {KINDS[block.kind.value]}")
            for name, block in self.checked.declared.items()
            if block.kind.value in kinds
        ]

    def _form(self, name: str) -> Form | None:
        declared = self.checked.declared
        if name not in declared or declared[name].kind.value not in KINDS:
            return None
        source, forms = declared[name].source, forms_of(declared[name].kind.value)
        if isinstance(source, tree.Name):
            return forms.get(declared[source.value].kind.value) if source.value in declared else None
        return forms.get("file" if source else "nothing")

    def _metrics(self, name: str) -> Iterator[Offer]:
        if form := self._form(name):
            block, fields = self.checked.spec.blocks.get(name), form.metrics.model_fields
            for each in form.metrics.names(block.options) if block else fields:
                yield Offer(
                    each, "Property", (fields[each].description or "") if each in fields else "A metric."
                )

    def _lines(self, kind: str, name: str) -> Iterable[Offer]:
        brackets, form = self.cursor.brackets, self._form(name)
        inner = brackets[-1]
        if inner.item[:2] == ["choose", "by"]:
            return self.blocks(["table"])
        assert form
        if any(each.key for each in brackets):
            return self._within(form.options, brackets, name)
        if inner.item:
            return []
        owner = brackets[-2].item[:1] if brackets[1:] else []
        if owner == ["task"]:
            return [Offer("sets", "Property", "The variables that the task supplies, with their types.")]
        lines = LINES if kind == "table" else BRANCHES.get("".join(owner), STEPS)
        words = [
            Offer(word, "Keyword", " or ".join(f"`{each}`" for each in ways)) for word, ways in lines.items()
        ]
        return [*words, *(() if brackets[1:] else _fields(form.options))]

    def _within(self, model: type[BaseModel], brackets: list[Bracket], block: str) -> Iterable[Offer]:
        """`brackets` starts with the one that holds the model's fields."""
        own, fields = brackets[0], written_fields(model)
        name = own.key or (next(iter(fields), None) if own.sign == "(" else None)
        shapes = field_shapes(fields[name]) if name in fields else []
        names = _fields(model) if not own.item and not brackets[1:] else []
        return [*names, *self._values(shapes, brackets[1:], block)]

    def _values(self, shapes: list[Shape], brackets: list[Bracket], block: str) -> Iterator[Offer]:
        first = brackets[0] if brackets else None
        for shape in shapes:
            if shape.form == "list":
                yield from self._values(
                    inner_shapes(shape), brackets[first is not None and first.sign == "[" :], block
                )
            elif shape.form == "map" and first and first.key:
                yield from self._values(inner_shapes(shape), brackets[1:], block)
            elif shape.form == "call" and first and first.after == shape.spelling:
                yield from self._within(shape.detail, brackets, block)
            elif shape.form in ("column", "arrow", "expression") or (first and shape.has_column_keys):
                for column in columns_for(block, self.checked):
                    yield Offer(spelled_name(column), "Field", "A column of the data.")
                scope = shape.mark(Scope)
                yield from (
                    Offer(each, "Function", "A function.")
                    for each in (FUNCTIONS[scope.about] if scope else ())
                )
            elif not first:
                yield from self._words(shape)

    def _words(self, shape: Shape) -> list[Offer]:
        if reference := shape.mark(Reference):
            return self.blocks(reference.kinds)
        if shape.spelling:
            meaning = " ".join((shape.detail.__doc__ or "").split()) if shape.form == "call" else ""
            return [Offer(shape.spelling, "Value", meaning)]
        return [
            Offer(word, "Value", "")
            for word in {"none": ["none"], "boolean": ["true", "false"]}.get(shape.form, [])
        ]


def _fields(model: type[BaseModel]) -> list[Offer]:
    return [
        Offer(name, "Property", f"{info.description or ''}\n\nTakes {takes(info)}.{default}".strip())
        for name, info in written_fields(model).items()
        for default in [f" Default: {default_of(info)}." * bool(default_of(info) and not info.is_required())]
    ]
