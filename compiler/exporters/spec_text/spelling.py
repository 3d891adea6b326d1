"""Spells declarations, conditions and comments. The formatter lays them out."""

from collections.abc import Iterable, Mapping

from ....runtimes.models.base import Scalar
from ....runtimes.models.cells import Box, Ranges, ValueType
from ....runtimes.models.conditions import spelled_name, spelled_value

_WIDTH = 90


def declaration(
    name: str, value_type: ValueType, values: tuple[Scalar, ...], boxes: Iterable[Box] = ()
) -> str:
    """A list of values stands only if it has all that the rules name."""
    cells = [box[name] for box in boxes if name in box]
    named = {value for cell in cells if not isinstance(cell, Ranges) for value in cell.values}
    named |= {
        each.low for cell in cells if isinstance(cell, Ranges) for each in cell.intervals if each.is_point
    }
    is_listed = values and value_type != "date" and None not in values and named <= set(values)
    return f"{spelled_name(name)}: {listed(map(spelled_value, values)) if is_listed else value_type}"


def listed(parts: Iterable[str], brackets: str = "[]") -> str:
    parts = list(parts)
    separator = ", " if sum(map(len, parts)) < _WIDTH else "\n"
    return f"{brackets[0]}{separator.join(parts)}{brackets[1]}"


def any_of(conditions: list[str]) -> str:
    return (" or " if sum(map(len, conditions)) < _WIDTH else " or\n").join(conditions) or "false"


def outputs(then: Mapping[str, Scalar], types: Mapping[str, ValueType]) -> str:
    values = [spelled_value(then[name], found) for name, found in types.items()]
    return values[0] if len(values) == 1 else f"[{', '.join(values)}]"


def comment(text: str) -> str:
    return f"# {' '.join(text.split())}"
