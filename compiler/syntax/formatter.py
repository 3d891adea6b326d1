"""Gives a spec one layout. Spaces and indents are set; comments, and what is on one line, stay."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lark import Token, Tree

from ...runtimes.writing import replacing
from ..diagnostics import Diagnostic, SpecError, writing
from .files import read_spec
from .parser import parse, parse_tree

_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_INDENT = "  "


def format_file(path: Path, *, write: bool) -> bool:
    """Whether its layout had to change. The file keeps its line ends, and is replaced whole or not at all."""
    source = read_spec(path, None)
    if isinstance(source, Diagnostic):
        raise SpecError(source)
    text = formatted(source, str(path))
    if write and text != source:
        path = path.resolve()
        with writing(path), replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", newline="\r\n" if b"\r\n" in path.read_bytes() else "\n")
            shutil.copymode(path, draft)
    return text != source


def formatted(source: str, file: str) -> str:
    """Raises `SpecError` if the text has syntax errors."""
    if errors := parse(source, file)[1]:
        raise SpecError(*errors)
    source += "\n"
    layout = _Layout()
    layout.study(parse_tree(source, all_tokens=True))
    text = "\n".join(layout.lines(source)).strip("\n")
    text = f"{text}\n" if text else ""
    assert parse_tree(text) == parse_tree(source), "formatting changed what the spec says"
    return text


@dataclass
class _Layout:
    """Tokens are known by their position in the source."""

    tokens: list[Token] = field(default_factory=list[Token])
    # Tokens that start an item, or close a bracket, and so have the indent of their depth.
    leading: set[int | None] = field(default_factory=set[int | None])
    on_new_line: set[int | None] = field(default_factory=set[int | None])
    # Tokens with no space before them.
    tight: set[int | None] = field(default_factory=set[int | None])

    def study(self, node: Tree[Token]) -> list[Token]:
        """Notes the node's tokens, and gives them."""
        parts = [
            self.study(each) if isinstance(each, Tree) else [each]
            for each in node.children
            if each is not None and getattr(each, "type", None) != "_NL"  # pyright: ignore[reportUnnecessaryComparison]
        ]
        if node.data in ("map", "list", "call"):
            parts = self._bracketed(node.data, parts)
        elif node.data == "start":
            self.leading |= {part[0].start_pos for part in parts}
        elif node.data == "metric" or (node.data == "unary" and parts[0][0] == "-"):
            self.tight |= {part[0].start_pos for part in parts[1:]}
        self.tokens = [token for part in parts for token in part]
        return self.tokens

    def _bracketed(self, kind: str, parts: list[list[Token]]) -> list[list[Token]]:
        head, (opening, *inside, closing) = (parts[:1], parts[1:]) if kind == "call" else ([], parts)
        items = [part for part in inside if part != [","]]
        is_tall = opening[0].line != closing[0].line
        self.leading |= {part[0].start_pos for part in (*items, closing)}
        if kind == "call":
            self.tight.add(opening[0].start_pos)
        if is_tall:
            broken = items if kind == "map" else items[:1]
            self.on_new_line |= {part[0].start_pos for part in (*broken, closing)}
        kept: list[list[Token]] = []
        for part, following in zip(inside, [*inside[1:], closing], strict=False):
            ends_line = following[0].line != part[0].line or following[0].start_pos in self.on_new_line
            if part != [","] or (following is not closing and (kind == "call" or not ends_line)):
                kept.append(part)
        return [*head, opening, *kept, closing]

    def lines(self, source: str) -> Iterator[str]:
        line, depth, previous = "", 0, None
        for token in (*self.tokens, None):
            # Between tokens there are only spaces, comments, and commas that were dropped.
            gap = source[previous.end_pos if previous else 0 : token.start_pos if token else None].split("\n")
            comments = [each[each.index("#") :].rstrip() if "#" in each else "" for each in gap]
            closes = token in _CLOSING
            if previous and (len(gap) > 1 or (token and token.start_pos in self.on_new_line)):
                yield f"{line} {comments[0]}".rstrip()
                line = ""
            between = comments[1:-1] if previous else comments[:-1]
            indent = _INDENT * (
                depth + 2 * bool(token and not closes and token.start_pos not in self.leading)
            )
            for comment in _tidied(between, after_opening=previous in _OPENING, before_closing=closes):
                yield comment and indent + comment
            if token is None:
                return
            depth -= closes
            if not line:
                line = (_INDENT * depth if closes else indent) + token
            else:
                line += " " * self._is_spaced(previous, token) + token
            depth += token in _OPENING
            previous = token

    def _is_spaced(self, previous: Token | None, token: Token) -> bool:
        return not (previous in ("(", "[") or token in (")", "]", ",", ":") or token.start_pos in self.tight)


def _tidied(lines: list[str], *, after_opening: bool, before_closing: bool) -> list[str]:
    """At most one empty line in a row, and none just inside a bracket."""
    kept = [
        line
        for line, before in zip(lines, ["" if after_opening else "#", *lines], strict=False)
        if line or before
    ]
    return kept[:-1] if before_closing and kept and not kept[-1] else kept
