"""Works out the values for which a parsed condition holds."""

from collections.abc import Iterable, Mapping
from itertools import islice

from ...errors import LimitError
from ..base import Scalar
from ..cells import Box, Cell, ValueType, compared, is_empty, just, only_missing
from ..conditions import spelled_value
from ..expression_types import TYPE_WORDS
from ..regions import joined, meets
from .elements import UnreadableError, quoted
from .formulas import Comparison, Condition, Formula
from .tokens import Constant, seconds_of

MAX_CHOICE_ROWS = 2000


def type_of(constants: Iterable[Constant]) -> ValueType | None:
    return next((each.type for each in constants if each.type), None)


def value_of(constant: Constant, wanted: ValueType) -> Scalar:
    """Languages that have no dates write them as text."""
    if wanted == "date" and isinstance(constant.value, str):
        return seconds_of(constant.value)
    if constant.type not in (None, wanted):
        written = quoted(spelled_value(constant.value, constant.type))
        raise UnreadableError(f"holds {written} where {TYPE_WORDS[wanted]} belongs")
    return constant.value


def boxes_of(condition: Condition, types: Mapping[str, ValueType]) -> list[Box]:
    """The boxes may overlap."""

    def where(formula: Formula, is_true: bool) -> list[Box]:
        if isinstance(formula, Comparison):
            cell = _cell(formula, types[formula.name], is_true, condition.is_feel)
            return [] if is_empty(cell) else [{formula.name: cell}]
        if formula.word == "not":
            return where(formula.parts[0], not is_true)
        parts = [where(part, is_true) for part in formula.parts]
        if (formula.word == "or") == is_true:
            return _joined(box for part in parts for box in part)
        boxes = [Box()]
        for part in parts:
            boxes = _joined(meets(boxes, part))
        return boxes

    return where(condition.formula, True)


def _joined(boxes: Iterable[Box]) -> list[Box]:
    few = list(islice(boxes, MAX_CHOICE_ROWS + 1))
    require_few(len(few))
    return joined(few)


def require_few(rows: int) -> None:
    if rows > MAX_CHOICE_ROWS:
        raise LimitError(f"as a table, the conditions take more than {MAX_CHOICE_ROWS:,} rows")


def _cell(comparison: Comparison, value_type: ValueType, is_true: bool, is_feel: bool) -> Cell:
    sign, value = comparison.sign, value_of(comparison.constant, value_type)
    if sign in ("==", "!="):
        cell = just(value, value_type)
        return cell if (sign == "==") == is_true else ~cell
    if sign == "holds":
        cell = just(True, value_type)
    elif value is None or isinstance(value, str | bool):
        raise UnreadableError(f"uses `{sign}` on {quoted(spelled_value(value))}, which has no order")
    else:
        cell = compared(sign, value)
    if is_true:
        return cell
    return ~(cell | only_missing(value_type)) if is_feel else ~cell
