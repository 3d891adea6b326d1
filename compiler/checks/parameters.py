"""Puts each parameter's value where it is used."""

import dataclasses
import json
import re
from collections.abc import Mapping
from os import PathLike
from typing import Any, cast

from ...runtimes.wording import suggest
from ..diagnostics import Code, Diagnostic, Span, SpecError, error
from ..syntax import tree
from ..syntax.parser import parse_value

Setting = str | int | float | bool | PathLike[str]
# Parameters may use each other, and so could multiply a small spec without end.
MAX_EXPANSION = 200_000
MAX_CHAIN = 20


def substitute_parameters(
    statements: list[tree.Node], settings: Mapping[str, Setting], found: list[Diagnostic]
) -> list[tree.Node]:
    declared: dict[str, tree.Param] = {}
    for param in (each for each in statements if isinstance(each, tree.Param)):
        first = declared.setdefault(param.name.value, param)
        if first is not param:
            message = f"the parameter `{param.name.value}` is declared twice"
            found.append(
                Diagnostic(Code.DUPLICATE, param.name.span, message, None, ((first.name.span, "first here"),))
            )
    broken = {each.name for each in statements if isinstance(each, tree.Broken)}
    values = {name: param.value for name, param in declared.items()}
    for name, setting in settings.items():
        if name in declared:
            values[name] = _set(declared[name].value, setting)
        elif name not in broken:
            message = f"`--set {name}` names no parameter of the spec"
            found.append(Diagnostic(Code.UNKNOWN_PARAMETER, None, message, suggest(name, declared)))
    substitution = _Substitution(values, broken)
    result: list[tree.Node] = []
    for statement in statements:
        try:
            result.append(substitution.within(statement))
        except SpecError as failure:
            found += failure.diagnostics
            name = statement.name.value if isinstance(statement, tree.Block) else ""
            result.append(tree.Broken(statement.span, name))
    return result


def _set(default: tree.Node, setting: Setting) -> tree.Node:
    """Where the default is text, so is the setting: `--set file=2024` names a file."""
    written = json.dumps(setting) if isinstance(setting, bool) else str(setting)
    value = parse_value(written, default.span.file)
    if isinstance(value, tree.Text):
        written = value.value
    elif value and not isinstance(default, tree.Text):
        return value
    elif isinstance(default, tree.Name):
        return tree.Name(default.span, written, quoted=True)
    return tree.Text(default.span, written, from_command_line=True)


class _Substitution:
    def __init__(self, values: dict[str, tree.Node], broken: set[str]) -> None:
        self.values = values
        self.broken = broken
        self.expanding: list[str] = []
        self.expansions = 0

    def within(self, node: tree.Node, used_at: Span | None = None) -> tree.Node:
        """A parameter's value takes the place of its use, since that is where it can be wrong."""
        span = used_at or node.span
        if used_at:
            self.expansions += 1 + (len(node.value) // 100 if isinstance(node, tree.Text) else 0)
            if self.expansions > MAX_EXPANSION or len(self.expanding) > MAX_CHAIN:
                raise error(Code.SPEC_LIMIT, span, "the parameters expand too far")
        if isinstance(node, tree.Parameter):
            return self._value(node.name, span)
        changes: dict[str, Any] = {"span": span}
        for name, part in vars(node).items():
            # Only a path is interpolated: other text may be a data value such as "${x}".
            if isinstance(part, tree.Text) and name == "source":
                changes[name] = self._path(part)
            elif isinstance(part, tree.Node):
                changes[name] = self.within(part, used_at)
            elif isinstance(part, tuple) and name != "span":
                changes[name] = tuple(self.within(item, used_at) for item in cast(tuple[tree.Node], part))
        if isinstance(node, tree.Block) and isinstance(node.source, tree.Parameter):
            source = changes["source"]
            changes["source"] = self._path(source) if isinstance(source, tree.Text) else source
        return dataclasses.replace(node, **changes)

    def _value(self, name: str, span: Span, *, in_path: bool = False) -> tree.Node:
        if name not in self.values:
            if name in self.broken:
                raise SpecError
            hint = suggest(name, self.values) or f"declare it: `param {name} = ...`"
            raise error(Code.UNKNOWN_PARAMETER, span, f"there is no parameter `{name}`", hint)
        if name in self.expanding:
            raise error(Code.CYCLE, span, f"the parameter `{name}` depends on itself")
        self.expanding.append(name)
        try:
            value = self.within(self.values[name], span)
            return self._path(value) if in_path and isinstance(value, tree.Text) else value
        finally:
            self.expanding.pop()

    def _path(self, path: tree.Text) -> tree.Text:
        if path.from_command_line:
            return path
        parts = re.split(r"\$\{(\w+)\}", path.value)
        from_command_line = False
        for position in range(1, len(parts), 2):
            value = self._value(parts[position], path.span, in_path=True)
            if not isinstance(value, tree.Text | tree.Number | tree.Name):
                message = f"`{parts[position]}` is {tree.describe(value)}, which cannot be part of a path"
                raise error(Code.WRONG_VALUE, path.span, message)
            parts[position] = str(value.value)
            if position == 1 and not parts[0] and isinstance(value, tree.Text):
                from_command_line = value.from_command_line
        return tree.Text(path.span, "".join(parts), from_command_line)
