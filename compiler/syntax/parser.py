"""Parses a spec. After a syntax error it goes on with the next statement, to report every error at once."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import platformdirs
from lark import Lark, Token, Tree, UnexpectedInput
from lark.lark import PostLex

from ...grammar import GRAMMAR
from ..diagnostics import Diagnostic, Span, SpecError
from . import tree
from .builder import build
from .messages import NOT_CODE, syntax_error

MAX_SYNTAX_ERRORS = 20
# A line that starts a statement: at the margin, two words in a row or a keyword.
_STATEMENT = re.compile(
    r"^(?!(?:rule|task|choose|when|again|done|otherwise)\b)(?:(?:import|expect)\b|\w+ +\w)", re.MULTILINE
)


class _JoinBracketedLines(PostLex):
    always_accept = ("_NL",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        brackets: list[str] = []
        for token in stream:
            if token in ("(", "[", "{"):
                brackets.append(token)
            elif token in (")", "]", "}"):
                del brackets[-1:]
            if token.type != "_NL" or brackets[-1:] != ["("]:
                yield token


@cache
def _lark(*, all_tokens: bool) -> Lark:
    """Building the tables takes longer than checking a spec, so Lark keeps them in the user's cache."""
    folder = platformdirs.user_cache_path("caseloom")
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Lark(
        GRAMMAR.read_text(encoding="utf-8"),
        parser="lalr",
        postlex=_JoinBracketedLines(),
        propagate_positions=True,
        keep_all_tokens=all_tokens,
        cache=str(folder / ("formatter.tables" if all_tokens else "parser.tables")),
    )


def parse_tree(source: str, *, all_tokens: bool = False) -> Tree[Token]:
    return _lark(all_tokens=all_tokens).parse(source)  # pyright: ignore[reportUnknownMemberType]


def parse(source: str, file: str) -> tuple[list[tree.Node], list[Diagnostic]]:
    source += "\n"
    statements: list[tree.Node] = []
    errors: list[Diagnostic] = []
    while len(errors) < MAX_SYNTAX_ERRORS:
        try:
            parsed = parse_tree(source)
        except UnexpectedInput as failure:
            first, last = _statement_around(source, failure.pos_in_stream or 0)
            errors.append(syntax_error(failure, file, source, first))
            statements.append(_broken(source[first:last], file))
            source = source[:first] + re.sub(r"[^\n]", " ", source[first:last]) + source[last:]
            continue
        for statement in parsed.children:
            assert isinstance(statement, Tree)
            try:
                statements.append(build(statement, file, source))
            except SpecError as failure:
                errors += failure.diagnostics
                statements.append(_broken(source[statement.meta.start_pos :], file))
        break
    return statements, errors


def parse_value(source: str, file: str) -> tree.Node | None:
    """The value that `source` spells, if it spells one."""
    statements, errors = parse(f"param value = {source}", file)
    match statements:
        case [tree.Param(value=value)] if not errors:
            return value
        case _:
            return None


def statement_starts(source: str) -> list[int]:
    """By the look of the lines alone, so that it works on text with errors."""
    return [found.start() for found in _STATEMENT.finditer(source)]


def _statement_around(source: str, position: int) -> tuple[int, int]:
    starts = [0, *statement_starts(source), len(source)]
    first = max(start for start in starts[:-1] if start <= position)
    # An error on a statement's first line is the fault of the one before, if that left a bracket open.
    before = max((start for start in starts if start < first), default=first)
    code = re.sub(NOT_CODE, "", source[before:first])
    if sum(map(code.count, "([{")) > sum(map(code.count, ")]}")):
        return before, first
    return first, min(start for start in starts if start > first)


def _broken(statement: str, file: str) -> tree.Broken:
    named = re.match(r"\s*(?!export|expect)\w+ +(\w+)", statement)
    return tree.Broken(Span(file), named[1] if named else "")
