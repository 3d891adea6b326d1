"""Lowers a condition to boxes that do not overlap. A test of a missing value holds neither way."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce

from ...errors import LimitError
from ...wording import suggest
from ..cells import Box, Cell, compared, is_empty, just, only_missing
from ..expressions import Call, Column, Constant, Expression
from ..findings import FaultyModelError, Finding
from ..regions import disjoint, meets
from .domains import Domain

MAX_BOXES = 500
# Gives the variable and the cell for a test that only a process can answer, and None for any other.
OwnTest = Callable[[Call], tuple[str, Cell] | None]


@dataclass
class ConditionReader:
    """Takes conditions in normal form: `and`, `or` and `not` over calls on a name and constants."""

    domains: Mapping[str, Domain]
    # What is said of a name that is not among the domains.
    unknown: str
    own_test: OwnTest | None = None
    # The names that some condition tests for null.
    optional: set[str] = field(default_factory=set[str])

    def boxes(self, condition: Expression, place: str) -> list[Box]:
        try:
            boxes = self._where(condition, place, holds=True)
            return disjoint(boxes) if len(boxes) > 1 else boxes
        except LimitError as failure:
            raise FaultyModelError(Finding("limit", failure.message, place, failure.hint)) from None

    def _where(self, condition: Expression, place: str, *, holds: bool) -> list[Box]:
        if isinstance(condition, Constant):
            return [{}] if condition.value == holds else []
        assert isinstance(condition, Call)
        if condition.call == "not":
            return self._where(condition.args[0], place, holds=not holds)
        if condition.call not in ("and", "or"):
            name, cell = self._test(condition, place)
            if not holds:
                rest = ~cell
                cell = rest if cell.missing else rest & ~only_missing(self.domains[name].type)
            return [] if is_empty(cell) else [{name: cell}]
        parts = [self._where(each, place, holds=holds) for each in condition.args]
        return reduce(_both if (condition.call == "and") == holds else _either, parts)

    def _test(self, test: Call, place: str) -> tuple[str, Cell]:
        if self.own_test and (answer := self.own_test(test)):
            return answer
        subject, *constants = test.args
        assert isinstance(subject, Column)
        name, place = subject.column, f"{place}.{subject.column}"
        if name not in self.domains:
            message = self.unknown.format(name)
            raise FaultyModelError(Finding("unknown_input", message, place, suggest(name, self.domains)))
        domain = self.domains[name]
        if test.call == "is null":
            self.optional.add(name)
            return name, only_missing(domain.type)
        if test.call in ("==", "in"):
            cells = (just(domain.value(each, name, place), domain.type) for each in constants)
            return name, reduce(lambda left, right: left | right, cells)
        if domain.type not in ("number", "date"):
            message = f"`{name}` is {domain}, which has no order"
            raise FaultyModelError(Finding("type", message, place, "use `==`, `!=` or `in`"))
        bound = domain.value(constants[0], name, place, is_bound=True)
        assert isinstance(bound, int | float)
        return name, compared(test.call, bound)


def _both(left: list[Box], right: list[Box]) -> list[Box]:
    if len(left) * len(right) > MAX_BOXES:
        raise LimitError(f"this condition has more than {MAX_BOXES} alternatives", "split it into several")
    return list(meets(left, right))


def _either(left: list[Box], right: list[Box]) -> list[Box]:
    """Tests of one name join at once, which keeps `a == 1 or a == 2` one alternative."""
    boxes = list(left)
    for box in right:
        twin = next((n for n, each in enumerate(boxes) if len(box) == 1 and each.keys() == box.keys()), None)
        if twin is None:
            boxes.append(box)
        else:
            boxes[twin] = {name: cell | boxes[twin][name] for name, cell in box.items()}
    return _both(boxes, [{}])
