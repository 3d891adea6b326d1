"""The syntax tree. Every node knows where it was written."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta

from ..diagnostics import Span


@dataclass(frozen=True)
class Node:
    span: Span


@dataclass(frozen=True)
class Text(Node):
    value: str
    # Set by `--set`, which makes a path relative to the working directory.
    from_command_line: bool = False


@dataclass(frozen=True)
class Number(Node):
    value: int | float


@dataclass(frozen=True)
class Duration(Node):
    value: timedelta


@dataclass(frozen=True)
class Name(Node):
    value: str
    # In backticks, and so always a column.
    quoted: bool = False


@dataclass(frozen=True)
class Parameter(Node):
    name: str


@dataclass(frozen=True)
class Metric(Node):
    block: Name
    metric: Name


@dataclass(frozen=True)
class List(Node):
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Entry(Node):
    key: Name | Text
    value: Node


@dataclass(frozen=True)
class Map(Node):
    entries: tuple[Entry, ...]
    clauses: tuple[Clause, ...] = ()


@dataclass(frozen=True)
class Clause(Node):
    """A line of a table or a process: `WORD [by | when] [VALUE] [{ BODY }] [-> OUTCOME]`."""

    word: Name
    modifier: str | None
    value: Node | None
    body: Map | None
    outcome: Node | None

    @property
    def head(self) -> Span:
        return self.word.span.to((self.value or self.word).span)

    @property
    def shape(self) -> str:
        """The line with its values left out, such as `again when ... { }`."""
        is_ask = self.word.value == "otherwise" and self.value == Name((self.value or self).span, "ask")
        value = self.value and ("ask" if is_ask else "...")
        parts = self.word.value, self.modifier, value, self.body and "{ }", self.outcome and "-> ..."
        return " ".join(part for part in parts if isinstance(part, str))


@dataclass(frozen=True)
class Call(Node):
    name: Name
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Operation(Node):
    operator: str
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Arrow(Node):
    tail: Node
    head: Node


@dataclass(frozen=True)
class Import(Node):
    path: Text


@dataclass(frozen=True)
class Param(Node):
    name: Name
    value: Node


@dataclass(frozen=True)
class Expect(Node):
    condition: Node
    text: str


@dataclass(frozen=True)
class Export(Node):
    block: Name
    targets: tuple[Name, ...]


@dataclass(frozen=True)
class Block(Node):
    kind: Name
    name: Name
    source: Node | None
    body: Map


@dataclass(frozen=True)
class Broken(Node):
    """A statement with a syntax error. Its name, if it has one, is not reported as unknown as well."""

    name: str


def describe(node: Node) -> str:
    """What a value is, in the words of an error message."""
    match node:
        case Name():
            return f"the name `{node.value}`"
        case Text():
            return f'the text "{node.value}"'
        case Number():
            return f"the number {node.value}"
        case Call():
            return f"`{node.name.value}(...)`"
        case _:
            words = {
                Duration: "a duration",
                List: "a list",
                Map: "a map",
                Arrow: "an arrow",
                Metric: "a metric",
            }
            return next((word for kind, word in words.items() if isinstance(node, kind)), "an expression")
