"""Turns Lark's parse tree into the syntax tree, reading literals on the way."""

import math
import re
from datetime import timedelta
from decimal import Decimal
from typing import Any

from lark import Token, Tree

from ..diagnostics import Code, Span, error
from . import tree

MAX_DEPTH = 100
UNITS = {"s": 1, "min": 60, "h": 3600, "d": 86400}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}


def build(parsed: Tree[Token], file: str, source: str, depth: int = 0) -> tree.Node:
    meta = parsed.meta
    span = Span(file, meta.line, meta.column, meta.end_line, meta.end_column)
    if depth > MAX_DEPTH:
        raise error(Code.SPEC_LIMIT, span, f"this is nested more than {MAX_DEPTH} levels deep")
    parts: list[Any] = [
        build(child, file, source, depth + 1) if isinstance(child, Tree) else child
        for child in parsed.children
    ]
    if parsed.data == "expect":
        written = source[meta.start_pos : meta.end_pos].removeprefix("expect")
        return tree.Expect(span, parts[0], " ".join(written.split()))
    return _node(parsed.data, span, parts)


def _node(rule: str, span: Span, parts: list[Any]) -> tree.Node:
    match rule:
        case "text":
            return tree.Text(span, re.sub(r"\\(.)", lambda found: _unescape(found[1], span), parts[0][1:-1]))
        case "number":
            return _number(parts[0], span)
        case "word":
            return tree.Name(span, str(parts[0]))
        case "quoted_name":
            return tree.Name(span, parts[0][1:-1].replace("``", "`"), quoted=True)
        case "parameter":
            return tree.Parameter(span, parts[0][1:])
        case "list":
            return tree.List(span, tuple(parts))
        case "map":
            clauses = tuple(each for each in parts if isinstance(each, tree.Clause))
            return tree.Map(span, tuple(each for each in parts if isinstance(each, tree.Entry)), clauses)
        case "clause":
            return _clause(span, parts)
        case "call":
            return tree.Call(span, parts[0], tuple(parts[1:]))
        case "chain":
            return tree.Operation(span, str(parts[1]), tuple(parts[::2]))
        case "binary":
            return tree.Operation(span, str(parts[1]), (parts[0], parts[2]))
        case "unary" if str(parts[0]) == "-" and isinstance(parts[1], tree.Number):
            return tree.Number(span, -parts[1].value)
        case "unary":
            return tree.Operation(span, str(parts[0]), (parts[1],))
        case "membership":
            return _negated(tree.Operation(span, "in", (parts[0], parts[2])), parts[1])
        case "null_test":
            return _negated(tree.Operation(span, "is null", (parts[0],)), parts[1])
        case "export":
            return tree.Export(span, parts[0], tuple(parts[1:]))
        case "block":
            return tree.Block(span, parts[0], parts[1], parts[2], parts[3] or tree.Map(span, ()))
        case _:
            return _PLAIN[rule](span, *parts)


_PLAIN: dict[str, type[tree.Node]] = {
    "metric": tree.Metric,
    "entry": tree.Entry,
    "arrow": tree.Arrow,
    "import_": tree.Import,
    "param": tree.Param,
}


def _clause(span: Span, parts: list[Any]) -> tree.Clause:
    if len(parts) == 2:
        return tree.Clause(span, parts[0], None, None, None, parts[1])
    word, modifier, value, body, outcome = parts
    if isinstance(value, tree.Map) and body is None and outcome is None:
        value, body = None, value
    return tree.Clause(span, word, modifier and str(modifier), value, body, outcome)


def _negated(test: tree.Operation, word: Token | None) -> tree.Operation:
    return tree.Operation(test.span, "not", (test,)) if word else test


def _unescape(letter: str, span: Span) -> str:
    if letter not in _ESCAPES:
        hint = "write a backslash as `\\\\`; in a path, `/` works on every system"
        raise error(Code.BAD_LITERAL, span, f"`\\{letter}` has no meaning in text", hint)
    return _ESCAPES[letter]


def _number(written: str, span: Span) -> tree.Node:
    found = re.fullmatch(r"([0-9.]+(?:[eE][+-]?[0-9]+)?)(.*)", written)
    assert found
    digits, unit = found.groups()
    value = float(digits)
    if not math.isfinite(value) or (unit and value > 1e8):
        raise error(Code.BAD_LITERAL, span, "this number is too large")
    if unit == "%":
        return tree.Number(span, float(Decimal(repr(value)) / 100))
    if unit in UNITS:
        return tree.Duration(span, timedelta(seconds=value * UNITS[unit]))
    if unit:
        hint = "durations end in `s`, `min`, `h` or `d`; a column that starts with a digit needs backticks"
        raise error(Code.BAD_LITERAL, span, f"`{unit}` is not a unit", hint)
    return tree.Number(span, int(value) if digits.isdigit() and value < 2**53 else value)
