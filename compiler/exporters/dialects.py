"""The three languages that engines speak. In each, a value from a log stays text."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import ClassVar

from ...runtimes.errors import ExportError
from ...runtimes.models.base import Scalar
from ...runtimes.models.cells import Cell, Interval, Ranges, ValueType
from ...runtimes.models.conditions import bounds_of, plain_number
from ...runtimes.models.expressions import Call, Column, Constant, Expression
from ...runtimes.models.names import NOT_IN_XML, xml_safe

_INFIX = {name: f"({{}} {name} {{}})" for name in ("==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/")}


def time_text(seconds: float) -> str:
    """How engines are given a date."""
    return f"{datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None).isoformat()}Z"


class Dialect(ABC):
    name: ClassVar[str]
    # How each function is written. Null is never passed to one that cannot take it: see `null_safety`.
    templates: ClassVar[dict[str, str]]

    @abstractmethod
    def text(self, value: str) -> str: ...

    @abstractmethod
    def cell(self, cell: Cell, value_type: ValueType, subject: str) -> str: ...

    def number(self, value: float) -> str:
        return plain_number(value)

    def literal(self, value: Scalar, value_type: ValueType | None = None) -> str:
        if value is None or isinstance(value, bool):
            return json.dumps(value)
        if isinstance(value, str):
            return self.text(value)
        return self.text(time_text(value)) if value_type == "date" else self.number(value)

    def output(self, value: Scalar, value_type: ValueType) -> str:
        return self.literal(value, value_type)

    def bound(self, sign: str, value: float, value_type: ValueType) -> str:
        """Dates compare as text. A cut just below one is kept short, so that shorter spellings pass."""
        if value_type == "date" and sign in ("<", ">="):
            return self.text(time_text(value).removesuffix("Z").removesuffix("T00:00:00"))
        return self.literal(value, value_type)

    def bounds(self, interval: Interval, value_type: ValueType) -> list[tuple[str, str]]:
        pairs = bounds_of(interval)
        if value_type == "date" and interval.is_point:
            pairs = [(">=", pairs[0][1]), ("<=", pairs[0][1])]
        return [(sign, self.bound(sign, value, value_type)) for sign, value in pairs]

    def expression(self, node: Expression, names: Mapping[str, str]) -> str:
        """`names` says how each variable is read."""
        match node:
            case Constant():
                return self.literal(node.value)
            case Column():
                return names[node.column]
            case Call():
                if node.call not in self.templates:
                    hint = "put the derived variable that uses it in the `ignore` of the decisions"
                    raise ExportError(f"{self.name} has no way to compute `{node.call}`", hint)
                return self.templates[node.call].format(*(self.expression(each, names) for each in node.args))

    def _tests(self, cell: Cell, value_type: ValueType, subject: str, words: tuple[str, str, str]) -> str:
        """A cell as a whole condition, in a dialect with these words for `and`, `or` and the null test."""
        both, either, is_null = words
        if isinstance(cell, Ranges):
            sides = [self.bounds(each, value_type) for each in cell.intervals]
            value = self._ordered(subject, value_type)
            test = either.join(both.join(f"{value} {sign} {bound}" for sign, bound in each) for each in sides)
        else:
            sign, word = ("!=", both) if cell.negated else ("==", either)
            test = word.join(f"{subject} {sign} {self.literal(value)}" for value in cell.values)
        if cell.has_no_value:
            return subject + is_null
        if cell.missing:
            return f"{subject}{is_null}{either}{test}"
        present = subject + is_null.replace("==", "!=").replace(" is ", " is not ")
        return present + (f"{both}({test})" if either in test else f"{both}{test}" if test else "")

    def _ordered(self, subject: str, value_type: ValueType) -> str:
        return subject


@dataclass(frozen=True)
class Feel(Dialect):
    name = "FEEL"
    templates: ClassVar = _INFIX | {
        "==": "({} = {})",
        "is null": "({} = null)",
        "and": "({} and {})",
        "or": "({} or {})",
        "not": "not({})",
        "if": "(if {} then {} else {})",
        "abs": "abs({})",
        "sqrt": "sqrt({})",
        "log": "log({})",
        "concat": "({} + {})",
    }
    # Standard DMN has dates of its own.
    has_dates: bool = False

    def text(self, value: str) -> str:
        return json.dumps(value, ensure_ascii=False).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")

    def literal(self, value: Scalar, value_type: ValueType | None = None) -> str:
        text = super().literal(value, value_type)
        return (
            f"date and time({text})"
            if self.has_dates and value_type == "date" and value is not None
            else text
        )

    def bound(self, sign: str, value: float, value_type: ValueType) -> str:
        return self.literal(value, value_type) if self.has_dates else super().bound(sign, value, value_type)

    def cell(self, cell: Cell, value_type: ValueType, subject: str) -> str:
        if cell.has_every_value:
            return "not(null)"
        if isinstance(cell, Ranges):
            tests = [self._range(self.bounds(each, value_type)) for each in cell.intervals]
        elif cell.negated:
            return f"not({', '.join([*map(self.literal, cell.values), *['null'] * (not cell.missing)])})"
        else:
            tests = list(map(self.literal, cell.values))
        return ", ".join([*["null"] * cell.missing, *tests])

    def _range(self, sides: list[tuple[str, str]]) -> str:
        if len(sides) == 1:
            return " ".join(sides[0]).removeprefix("== ")
        (above, low), (below, high) = sides
        return f"{'[' if above == '>=' else '('}{low}..{high}{']' if below == '<=' else ')'}"


class Juel(Dialect):
    name = "JUEL"
    templates: ClassVar = _INFIX | {
        "is null": "({} == null)",
        "and": "({} && {})",
        "or": "({} || {})",
        "not": "!({})",
        "if": "({} ? {} : {})",
        "abs": "({0} < 0 ? 0 - {0} : {0})",
        "concat": "({}).concat({})",
    }

    def text(self, value: str) -> str:
        """Flowable looks for `${`, `#{` and `fn_` even inside quotes, so the text is cut there."""
        if NOT_IN_XML.search(value):
            raise ExportError(f"JUEL cannot spell the control character in {json.dumps(value)}")
        parts = re.split(r"(?<=[$#])(?=\{)|(?<=fn)(?=_)", value)
        first, *rest = ('"' + re.sub(r'["\\]', r"\\\g<0>", part) + '"' for part in parts)
        return first + "".join(f".concat({part})" for part in rest)

    def number(self, value: float) -> str:
        return plain_number(value) if 1e-9 < abs(value) < 1e15 or not value else repr(float(value))

    def cell(self, cell: Cell, value_type: ValueType, subject: str) -> str:
        return f"${{{self._tests(cell, value_type, subject, (' && ', ' || ', ' == null'))}}}"

    def output(self, value: Scalar, value_type: ValueType) -> str:
        """Flowable fails on a null output, but skips an empty one."""
        return "" if value is None else f"${{{self.literal(value, value_type)}}}"

    def _ordered(self, subject: str, value_type: ValueType) -> str:
        # Flowable makes a decimal of the input but not of the bound, and then 0.1 is less than 0.1.
        return f"{subject}.doubleValue()" if value_type == "number" else subject

    def label(self, text: str) -> str:
        """For a place that is an expression if it looks like one, such as a task's name."""
        plain = xml_safe(text)
        return f"${{{self.text(plain)}}}" if re.search(r"[$#]\{|\\", plain) else plain


class Python(Dialect):
    name = "Python"
    templates: ClassVar = _INFIX | {
        "is null": "({} is None)",
        "and": "({} and {})",
        "or": "({} or {})",
        "not": "(not {})",
        "if": "({1} if {0} else {2})",
        "abs": "abs({})",
        "sqrt": '__import__("math").sqrt({})',
        "log": '__import__("math").log({})',
        "concat": "({} + {})",
    }

    def text(self, value: str) -> str:
        """SpiffWorkflow counts quotes to find the `?` that stands for the input, so text may hold neither."""
        letters = (f"\\x{ord(each):02x}" if each in "\"'?" else repr(each)[1:-1] for each in value)
        return f'"{"".join(letters)}"'

    def number(self, value: float) -> str:
        return plain_number(value) if abs(value) < 1e15 else repr(float(value))

    def literal(self, value: Scalar, value_type: ValueType | None = None) -> str:
        return repr(value) if value is None or isinstance(value, bool) else super().literal(value, value_type)

    def cell(self, cell: Cell, value_type: ValueType, subject: str) -> str:
        return self._tests(cell, value_type, "?", (" and ", " or ", " is None"))


FEEL, STANDARD_FEEL, JUEL, PYTHON = Feel(), Feel(has_dates=True), Juel(), Python()


def without_brackets(code: str) -> str:
    """Drops the brackets that an expression's outermost operator brings."""
    return code[1:-1] if code.startswith("(") and code.endswith(")") and ").concat(" not in code else code
