"""Values that try a table's cells out: on each bound, beside it, and unlike any that it names."""

from collections.abc import Iterable

from .base import Scalar
from .cells import Box, Cell, Interval, Ranges, ValueType
from .names import unused


def value_in(cell: Cell, value_type: ValueType) -> Scalar:
    """A plain value that the cell accepts, which is None only if it accepts no other."""
    if cell.has_no_value:
        return None
    if isinstance(cell, Ranges):
        return _number_in(cell.intervals[0], 86400 if value_type == "date" else 1)
    return unused("other", [str(each) for each in cell.values]) if cell.negated else cell.values[0]


def _number_in(interval: Interval, step: float) -> float:
    low, high = interval.low, interval.high
    if low is not None and interval.has_low:
        return low
    if high is not None and interval.has_high:
        return high
    if low is None:
        return 0 if high is None else high - max(step, abs(high) / 2**20)
    above = low + max(step, abs(low) / 2**20)
    return above if high is None or above < high else low / 2 + high / 2


def telling_values(boxes: Iterable[Box], name: str, value_type: ValueType) -> list[Scalar]:
    """At least one value on each side of every test of the input."""
    cells = [side for box in boxes if name in box for side in (box[name], ~box[name])]
    parts: list[Cell] = [
        part
        for cell in cells
        for part in ([Ranges((each,)) for each in cell.intervals] if isinstance(cell, Ranges) else [cell])
    ]
    named = [value for cell in cells if not isinstance(cell, Ranges) for value in cell.values]
    found = dict.fromkeys([*named, *(value_in(part, value_type) for part in parts)])
    return [value for value in found if value is not None]
