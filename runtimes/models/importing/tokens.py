"""Cuts a condition into tokens, whether it is FEEL, JUEL, XPath, Java or Python."""

import math
import re
from typing import NamedTuple

from ..base import Scalar
from ..cells import ValueType
from ..moments import read_moment
from .elements import UnreadableError, quoted

_TEXT = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
NUMBER = r"(?:[-+]\s*)?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(
    rf"""
    (?P<space> \s+ | /\*.*?\*/ | //[^\n]* )
    | (?: date(?:\ and\ time)? \s*\(\s* | (?P<at>@) ) (?P<date>{_TEXT}) (?(at) | \s*\) )
    | (?: (?:\w+:)?getDataObject | execution\.getVariable ) \s*\(\s* (?P<fetched>{_TEXT}) \s*\)
    | (?P<text>{_TEXT})
    | (?P<sign> \.\. | ===? | !==? | <= | >= | && | \|\| | [<>=!(),\[\]?] )
    | (?P<number>{NUMBER})
    | `(?P<name>[^`]+)`
    | (?P<constant>true|false) \(\)
    | \$? (?P<word> [^\W\d]\w* (?:\.[^\W\d]\w*)* )
    """,
    re.VERBOSE | re.DOTALL,
)
_SPELLINGS = {
    **dict.fromkeys(("=", "===", "eq"), "=="),
    **dict.fromkeys(("!==", "ne"), "!="),
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "&&": "and",
    "||": "or",
    "!": "not",
}
_KEYWORDS = ("and", "or", "not", "in", "is", "between", "empty", *_SPELLINGS)
_CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "\\": "\\", '"': '"', "'": "'"}


class Constant(NamedTuple):
    value: Scalar
    # None for null.
    type: ValueType | None


class Token(NamedTuple):
    # A sign or keyword in its one spelling, or else "constant", "word" or "name".
    kind: str
    # As it was written, or for a name what it names.
    text: str
    constant: Constant = Constant(None, None)


def tokens_of(text: str) -> list[Token]:
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        if not (found := _TOKEN.match(text, position)):
            raise not_simple(text[position:])
        position = found.end()
        if found.lastgroup and found.lastgroup != "space":
            tokens.append(_token(found.lastgroup, found[found.lastgroup], found[0]))
    return tokens


def not_simple(rest: str) -> UnreadableError:
    return UnreadableError(f"is not a test against constants, at {quoted(rest) if rest else 'its end'}")


def _token(group: str, content: str, written: str) -> Token:
    if group in ("name", "fetched"):
        return Token("name", content if group == "name" else _unquoted(content))
    if group == "text":
        return Token("constant", written, Constant(_unquoted(content), "text"))
    if group == "date":
        return Token("constant", written, Constant(seconds_of(_unquoted(content)), "date"))
    if group == "number":
        return Token("constant", written, Constant(_number(content), "number"))
    if content in _CONSTANTS:
        value = _CONSTANTS[content]
        return Token("constant", written, Constant(value, None if value is None else "boolean"))
    is_word = group == "word" and content not in _KEYWORDS
    return Token("word" if is_word else _SPELLINGS.get(content, content), content)


def _number(text: str) -> float:
    number = float("".join(text.split()))
    if math.isinf(number):
        raise UnreadableError(f"holds {quoted(text)}, which is too large a number")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def seconds_of(text: str) -> float:
    """A time with no offset is in UTC."""
    try:
        return read_moment(text).timestamp()
    except ValueError:
        raise UnreadableError(f"holds {quoted(text)}, which is not a date such as 2024-01-31") from None


def _unquoted(text: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPES.get(code, escape[0])

    pattern = r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)"
    halves = re.sub(pattern, meaning, text[1:-1], flags=re.DOTALL)
    # Two `\u` escapes may be the halves of one letter.
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
