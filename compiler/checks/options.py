"""Lowers a block's entries to its option model, guided by the model's own annotations."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from ...runtimes.models.base import Arc, Mention, Options, Reference
from ...runtimes.models.expressions import Scope
from ...runtimes.wording import counted, did_you_mean, suggest
from ..diagnostics import Code, Diagnostic, Span, SpecError, error
from ..ir import Dependency, Mentioned
from ..syntax import tree
from .expressions import WORDS, lower_expression
from .failures import Failures, each_of
from .shapes import Shape, field_shapes, in_words, inner_shapes, shapes_of, written_fields
from .validation import explain

M = TypeVar("M", bound=BaseModel)


@dataclass
class OptionLowering:
    """Lowers values, and collects their places and the names that they mention."""

    spans: dict[str, Span] = field(default_factory=dict[str, Span])
    mentions: list[Mentioned] = field(default_factory=list[Mentioned])
    references: list[tuple[Dependency, tuple[str, ...]]] = field(
        default_factory=list[tuple[Dependency, tuple[str, ...]]]
    )

    def record(self, model: type[M], entries: Iterable[tree.Entry], owner: tree.Name, path: str = "") -> M:
        """`owner` is what the entries belong to: the block's kind, or the call."""
        fields = written_fields(model)
        if issubclass(model, Options) and model.body:
            entries = [_entry(model.body, tree.Map(owner.span, tuple(entries)))]
            fields = {model.body: model.model_fields[model.body]}
        noun = "argument" if path else "option"
        values: dict[str, Any] = {}
        failures = Failures()
        given = failures.by_key(entries)
        for name, entry in given.items():
            if name not in fields:
                message = f"`{owner.value}` has no {noun} `{name}`"
                failures.found.append(
                    Diagnostic(Code.UNKNOWN_OPTION, entry.key.span, message, suggest(name, fields))
                )
                continue
            with failures:
                values[name] = self.value(entry.value, field_shapes(fields[name]), path + name)
        for name, info in fields.items():
            if info.is_required() and name not in given:
                message, hint = (
                    f"`{owner.value}` needs the {noun} `{name}`",
                    f"give {in_words(field_shapes(info))}",
                )
                failures.found.append(Diagnostic(Code.MISSING_OPTION, owner.span, message, hint))
        try:
            options = model(**values)
        except ValidationError as invalid:
            failures.found += explain(invalid, path, self.spans, owner.span)
            raise SpecError(*failures.found) from None
        failures.raise_any()
        return options

    def value(self, node: tree.Node, shapes: list[Shape], path: str) -> Any:
        self.spans[path] = node.span
        refuse_clauses(node)
        shape = next((shape for shape in sorted(shapes, key=_is_catch_all) if _fits(node, shape)), None)
        if shape is None:
            # One item may stand for a list of one.
            lists = [each for each in shapes if each.form == "list"]
            if lists and any(_fits(node, item) for item in inner_shapes(lists[0])):
                return self._lower(tree.List(node.span, (node,)), lists[0], path)
            raise _wrong_value(node, shapes + [s for each in lists for s in inner_shapes(each)])
        return self._lower(node, shape, path)

    def _lower(self, node: tree.Node, shape: Shape, path: str) -> Any:
        match shape.form, node:
            case "expression", _:
                return lower_expression(node, shape.mark(Scope) or Scope("row"), self.mentions)
            case "none" | "boolean", tree.Name():
                return WORDS[node.value]
            case "call", tree.Name():
                return self.record(shape.detail, (), node, f"{path}.")
            case "call", tree.Call():
                return self.record(shape.detail, _named_arguments(node, shape.detail), node.name, f"{path}.")
            case "record", tree.Map():
                return self.record(shape.detail, node.entries, tree.Name(node.span, path), f"{path}.")
            case "arrow", tree.Arrow():
                ends = [_entry("tail", node.tail), _entry("head", node.head)]
                return self.record(Arc, ends, tree.Name(node.span, "->"), f"{path}.")
            case "list", tree.List():
                items = inner_shapes(shape)
                return tuple(
                    each_of(enumerate(node.items), lambda at: self.value(at[1], items, f"{path}.{at[0]}"))
                )
            case "map", tree.Map():
                return self._map(node, *map(shapes_of, get_args(shape.detail)), path=path)
            case _:
                assert isinstance(node, tree.Name | tree.Text | tree.Number | tree.Duration)
                self._note_name(node, shape)
                return node.value

    def _map(self, node: tree.Map, keys: list[Shape], values: list[Shape], path: str) -> dict[str, Any]:
        lowered: dict[str, Any] = {}
        failures = Failures()
        for name, entry in failures.by_key(node.entries).items():
            self._note_name(entry.key, keys[0])
            with failures:
                lowered[name] = self.value(entry.value, values, f"{path}.{name}")
        failures.raise_any()
        return lowered

    def _note_name(self, node: tree.Node, shape: Shape) -> None:
        if not isinstance(node, tree.Name | tree.Text):
            return
        if mention := shape.mark(Mention):
            self.mentions.append(Mentioned(what=mention.what, name=node.value, span=node.span))
        if to := shape.mark(Reference):
            dependency = Dependency(block=node.value, argument=to.argument, many=to.many, span=node.span)
            self.references.append((dependency, to.kinds))


def refuse_clauses(node: tree.Node) -> None:
    """Outside a table or a process, a line with no colon is an option that has lost it."""
    if isinstance(node, tree.Map) and node.clauses:
        word, hint = node.clauses[0].word, "put a name with spaces in backticks, and text in quotes"
        raise error(Code.SYNTAX, word.span, f"expected `:` after `{word.value}`", hint)


def _is_catch_all(shape: Shape) -> bool:
    return shape.form in ("column", "label", "block", "expression")


def _fits(node: tree.Node, shape: Shape) -> bool:
    if shape.form == "expression":
        return not isinstance(node, tree.List | tree.Map | tree.Arrow)
    match node:
        case tree.Name(quoted=False) if node.value in WORDS:
            return shape.form == ("none" if node.value == "none" else "boolean")
        case tree.Name():
            return _is_catch_all(shape) or (not node.quoted and shape.spelling == node.value)
        case tree.Call():
            return shape.form == "call" and shape.spelling == node.name.value
        case tree.Text():
            return shape.form in ("text", "column", "label")
        case tree.Number():
            return shape.form == "number" or (shape.form == "whole" and isinstance(node.value, int))
        case tree.Map():
            return shape.form in ("map", "record")
        case _:
            forms = {tree.Duration: "duration", tree.List: "list", tree.Arrow: "arrow"}
            return any(isinstance(node, kind) and shape.form == form for kind, form in forms.items())


def _wrong_value(node: tree.Node, shapes: list[Shape]) -> SpecError:
    spellings = [shape.spelling for shape in shapes if shape.spelling]
    hint = None
    if isinstance(node, tree.Name) and any(shape.form == "text" for shape in shapes):
        hint = f'write "{node.value}"'
    elif isinstance(node, tree.Number) and any(shape.form in ("text", "label") for shape in shapes):
        hint = "put a code in quotes, as the data spells it"
    elif spellings and isinstance(node, tree.Name | tree.Text | tree.Call):
        hint = did_you_mean(node.name.value if isinstance(node, tree.Call) else node.value, spellings)
    return error(
        Code.WRONG_VALUE, node.span, f"expected {in_words(shapes)}, but found {tree.describe(node)}", hint
    )


def _entry(name: str, value: tree.Node) -> tree.Entry:
    return tree.Entry(value.span, tree.Name(value.span, name), value)


def _named_arguments(node: tree.Call, model: type[BaseModel]) -> list[tree.Entry]:
    names = list(written_fields(model))
    unnamed = [argument for argument in node.arguments if not isinstance(argument, tree.Entry)]
    if len(unnamed) > len(names):
        message = f"`{node.name.value}` takes at most {counted(len(names), 'argument')}"
        raise error(Code.UNKNOWN_OPTION, unnamed[len(names)].span, message)
    return [*map(_entry, names, unnamed), *(each for each in node.arguments if isinstance(each, tree.Entry))]
