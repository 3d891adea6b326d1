"""A cell of a decision table: the set of one input's values that a rule accepts."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from .base import Scalar

ValueType = Literal["number", "boolean", "text", "date"]


@dataclass(frozen=True)
class Interval:
    """None is no bound. Dates are seconds since 1970, in UTC."""

    low: float | None = None
    high: float | None = None
    has_low: bool = False
    has_high: bool = False

    @property
    def start(self) -> tuple[float, int]:
        """The bounds as cuts that sort: (x, 0) lies just below x, and (x, 1) just above."""
        return (-math.inf, 0) if self.low is None else (self.low, 0 if self.has_low else 1)

    @property
    def stop(self) -> tuple[float, int]:
        return (math.inf, 0) if self.high is None else (self.high, 1 if self.has_high else 0)

    @classmethod
    def between(cls, start: tuple[float, int], stop: tuple[float, int]) -> "Interval":
        low, high = (None if math.isinf(cut[0]) else cut[0] for cut in (start, stop))
        return cls(low, high, low is not None and not start[1], high is not None and bool(stop[1]))

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high


@dataclass(frozen=True)
class Ranges:
    """Numbers or dates. The intervals are in order, and do not touch."""

    intervals: tuple[Interval, ...]
    missing: bool = False

    def accepts(self, value: Any) -> bool:
        if value is None:
            return self.missing
        return any(each.start <= (value, 0) and (value, 1) <= each.stop for each in self.intervals)

    def __and__(self, other: "Cell") -> "Ranges":
        assert isinstance(other, Ranges)
        cuts = [(max(a.start, b.start), min(a.stop, b.stop)) for a in self.intervals for b in other.intervals]
        return Ranges(
            tuple(Interval.between(*pair) for pair in cuts if pair[0] < pair[1]),
            self.missing and other.missing,
        )

    def __invert__(self) -> "Ranges":
        cuts = [
            (-math.inf, 0),
            *(cut for each in self.intervals for cut in (each.start, each.stop)),
            (math.inf, 0),
        ]
        gaps = zip(cuts[::2], cuts[1::2], strict=True)
        return Ranges(tuple(Interval.between(*gap) for gap in gaps if gap[0] < gap[1]), not self.missing)

    def __or__(self, other: "Cell") -> "Ranges":
        return ~(~self & ~other)

    @property
    def has_no_value(self) -> bool:
        return not self.intervals

    @property
    def has_every_value(self) -> bool:
        return self.intervals == (Interval(),)


@dataclass(frozen=True)
class Values:
    """Text or booleans: those listed, or with `negated` all others. Booleans are listed, never negated."""

    values: tuple[str | bool, ...]
    negated: bool = False
    missing: bool = False
    is_boolean: bool = False

    def accepts(self, value: Scalar) -> bool:
        return self.missing if value is None else (value in self.values) != self.negated

    def __and__(self, other: "Cell") -> "Values":
        assert isinstance(other, Values)
        negated = self.negated and other.negated
        named = dict.fromkeys((*self.values, *other.values))
        values = tuple(value for value in named if negated or (self.accepts(value) and other.accepts(value)))
        return Values(values, negated, self.missing and other.missing, self.is_boolean)

    def __invert__(self) -> "Values":
        if self.is_boolean:
            return Values(
                tuple(each for each in (True, False) if each not in self.values),
                False,
                not self.missing,
                True,
            )
        return Values(self.values, not self.negated, not self.missing)

    def __or__(self, other: "Cell") -> "Values":
        return ~(~self & ~other)

    @property
    def has_no_value(self) -> bool:
        return not self.values and not self.negated

    @property
    def has_every_value(self) -> bool:
        return (~self).has_no_value


Cell = Ranges | Values
# What a rule asks of each input. An input that is not named may have any value, or none.
Box = dict[str, Cell]


def only_missing(value_type: ValueType) -> Cell:
    if value_type in ("number", "date"):
        return Ranges((), missing=True)
    return Values((), missing=True, is_boolean=value_type == "boolean")


def just(value: Scalar, value_type: ValueType) -> Cell:
    if value is None:
        return only_missing(value_type)
    if isinstance(value, str | bool):
        return Values((value,), is_boolean=isinstance(value, bool))
    return Ranges((Interval(value, value, True, True),))


def is_empty(cell: Cell) -> bool:
    return cell.has_no_value and not cell.missing


def narrowed(box: Box, name: str, cell: Cell) -> Box:
    return {**box, name: box[name] & cell if name in box else cell}


def type_of(value: Scalar) -> ValueType:
    return "boolean" if isinstance(value, bool) else "text" if isinstance(value, str) else "number"


def compared(sign: str, bound: float) -> Ranges:
    """The values that are `<`, `<=`, `>` or `>=` the bound."""
    if sign.startswith("<"):
        return Ranges((Interval(high=bound, has_high=sign == "<="),))
    return Ranges((Interval(low=bound, has_low=sign == ">="),))
