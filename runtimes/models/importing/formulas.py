"""Parses conditions and table cells. Only tests against constants are read, and nothing is run."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from ..expressions import MIRRORED
from .elements import UnreadableError
from .tokens import Constant, Token, not_simple, tokens_of

MAX_NESTING = 100
# What a table's cell calls its own input.
SUBJECT = "?"
_NULL, _END = Constant(None, None), Token("end", "")
# FEEL has none of these.
_NOT_FEEL = ("==", "===", "!==", "&&", "||", "!")


@dataclass(frozen=True)
class Comparison:
    """The sign `holds` stands for a boolean on its own."""

    name: str
    sign: str
    constant: Constant


@dataclass(frozen=True)
class Compound:
    """With no parts, `and` is true and `or` is false."""

    word: str
    parts: tuple["Formula", ...]


Formula = Comparison | Compound
TRUE, FALSE = Compound("and", ()), Compound("or", ())


@dataclass(frozen=True)
class Condition:
    formula: Formula
    # In FEEL, neither `x < 5` nor `not(x < 5)` holds for null. Elsewhere the second does.
    is_feel: bool

    def comparisons(self) -> Iterator[Comparison]:
        waiting = [self.formula]
        while waiting:
            if isinstance(part := waiting.pop(), Comparison):
                yield part
            else:
                waiting += reversed(part.parts)


def parse_condition(text: str, *, may_be_feel: bool = True) -> Condition:
    """Camunda 8 puts `=` before FEEL."""
    code, is_juel = _unwrapped(text)
    parser = _Parser(code.removeprefix("="))
    formula = parser.whole(parser.either)
    is_other = any(each.text in _NOT_FEEL for each in parser.tokens)
    is_other |= is_juel or "getDataObject" in code or not may_be_feel
    return Condition(formula, code.startswith("=") or not is_other)


def parse_cell(text: str, own_names: Collection[str] = ()) -> Condition:
    """FEEL's unary tests, as a condition on `SUBJECT`."""
    code, is_juel = _unwrapped(text)
    if code in ("", "-"):
        return Condition(TRUE, True)
    parser = _Parser(code, (SUBJECT, *own_names))
    return Condition(parser.whole(parser.cell), not is_juel)


def parse_constants(text: str) -> list[Constant] | None:
    """Constants with commas between them, or None for any other text."""
    try:
        tokens = tokens_of(_unwrapped(text)[0])
    except UnreadableError:
        return None
    is_list = [each.kind for each in tokens] == ["constant", *[",", "constant"] * (len(tokens) // 2)]
    return [each.constant for each in tokens[::2]] if is_list or not tokens else None


def _unwrapped(text: str) -> tuple[str, bool]:
    juel = re.fullmatch(r"[$#]\{(.*)\}", text.strip(), re.DOTALL)
    return (juel[1] if juel else text).strip(), bool(juel)


def _negated(formula: Formula) -> Formula:
    return Compound("not", (formula,))


class _Parser:
    def __init__(self, text: str, subjects: Collection[str] = ()) -> None:
        self.tokens, self.subjects = tokens_of(text), subjects
        self.position = self.depth = 0

    def whole(self, rule: Callable[[], Formula]) -> Formula:
        formula = rule()
        self._need("end")
        return formula

    def cell(self) -> Formula:
        if self._take("not") and self._take("("):
            inside = self._tests(SUBJECT)
            if self._take(")") and self._ahead().kind == "end":
                return _negated(inside)
        self.position = 0
        return self._tests(SUBJECT)

    def either(self) -> Formula:
        return self._several("or", "or", lambda: self._several("and", "and", self._factor))

    def _several(self, separator: str, word: str, rule: Callable[[], Formula]) -> Formula:
        parts = [rule()]
        while self._take(separator):
            parts.append(rule())
        return Compound(word, tuple(parts)) if len(parts) > 1 else parts[0]

    def _factor(self) -> Formula:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise UnreadableError(f"is nested more than {MAX_NESTING} deep")
        if self._take("not"):
            formula = _negated(self._factor())
        elif self._take("("):
            formula = self.either()
            self._need(")")
        elif self._take("empty"):
            formula = Comparison(self._name(), "==", _NULL)
        else:
            formula = self._from_constant() if self._ahead().kind == "constant" else self._from_name()
        self.depth -= 1
        return formula

    def _from_constant(self) -> Formula:
        constant = self._constant()
        if sign := self._take(*MIRRORED):
            return Comparison(self._name(), MIRRORED[sign], constant)
        if constant.type != "boolean":
            raise self._failure()
        return TRUE if constant.value else FALSE

    def _from_name(self) -> Formula:
        first, name = self.position, self._name()
        if sign := self._take(*MIRRORED):
            return Comparison(name, sign, self._constant())
        if self._take("between"):
            low = Comparison(name, ">=", self._constant())
            self._need("and")
            return Compound("and", (low, Comparison(name, "<=", self._constant())))
        if self._take("is"):
            return Comparison(name, "!=" if self._take("not") else "==", self._constant())
        if self._take("not"):
            self._need("in")
            return _negated(self._members(name))
        if self._take("in"):
            return self._members(name)
        # Several words with no comparison are prose, and a word alone in a cell is text without its quotes.
        if self.position > first + 1 or (self.subjects and self.tokens[first].text != SUBJECT):
            self.position = first
            raise self._failure()
        return Comparison(name, "holds", Constant(True, "boolean"))

    def _members(self, name: str) -> Formula:
        if self._ahead(2).kind == ".." or not (bracket := self._take("(", "[")):
            return self._test(name)
        members = self._several(",", "or", lambda: self._test(name))
        self._need(")" if bracket == "(" else "]")
        return members

    def _tests(self, name: str) -> Formula:
        def test_or_condition() -> Formula:
            first, second, third = (self._ahead(steps).kind for steps in range(3))
            is_test = first in MIRRORED or third == ".." or (first == "constant" and second not in MIRRORED)
            return self._test(name) if is_test else self.either()

        return self._several(",", "or", test_or_condition)

    def _test(self, name: str) -> Formula:
        if self._ahead(2).kind != "..":
            return Comparison(name, self._take(*MIRRORED) or "==", self._constant())
        low = Comparison(name, ">=" if self._need("[", "(", "]") == "[" else ">", self._constant())
        self._need("..")
        high = self._constant()
        return Compound(
            "and", (low, Comparison(name, "<=" if self._need("]", ")", "[") == "]" else "<", high))
        )

    def _name(self) -> str:
        first = self.position
        if self._need("word", "name", *[SUBJECT] * bool(self.subjects)) == "word":
            while self._take("word"):
                pass
        name = " ".join(each.text for each in self.tokens[first : self.position])
        if self._ahead().kind == "(" or (self.subjects and name not in self.subjects):
            self.position = first
            raise self._failure()
        return SUBJECT if self.subjects else name

    def _constant(self) -> Constant:
        token = self._ahead()
        self._need("constant")
        return token.constant

    def _ahead(self, steps: int = 0) -> Token:
        return self.tokens[self.position + steps] if self.position + steps < len(self.tokens) else _END

    def _take(self, *kinds: str) -> str | None:
        if (kind := self._ahead().kind) not in kinds:
            return None
        self.position += 1
        return kind

    def _need(self, *kinds: str) -> str:
        if not (kind := self._take(*kinds)):
            raise self._failure()
        return kind

    def _failure(self) -> UnreadableError:
        return not_simple(self._ahead().text)
