"""Cuts one input's values into atoms that no cell tells apart, so that a cell becomes a bit mask."""

import math
from bisect import bisect_left
from collections.abc import Iterable

from ..base import Scalar
from ..bits import lowest
from ..cells import Cell, Interval, Ranges, ValueType
from ..examples import value_in
from ..names import unused


class Axis:
    """Bit `i` stands for `values[i]` and all values like it. The last bit stands for a missing value."""

    def __init__(
        self,
        value_type: ValueType,
        cells: Iterable[Cell],
        listed: tuple[Scalar, ...] = (),
        *,
        whole: bool = False,
    ) -> None:
        """With `whole`, the input is a count."""
        self._cuts: list[tuple[float, int]] = []
        distinct = dict.fromkeys(cells)
        values: list[Scalar]
        if listed or value_type == "boolean":
            values = list(listed or (False, True))
        elif value_type == "text":
            named = [str(each) for cell in distinct if not isinstance(cell, Ranges) for each in cell.values]
            values = [*dict.fromkeys(named), unused("other", named)]
        else:
            intervals = [each for cell in distinct if isinstance(cell, Ranges) for each in cell.intervals]
            cuts = {cut for each in intervals for cut in (each.start, each.stop)}
            self._cuts = sorted({(-math.inf, 0), (math.inf, 0), *cuts})
            atoms = map(Interval.between, self._cuts, self._cuts[1:])
            values = [_count_in(atom) if whole else value_in(Ranges((atom,)), value_type) for atom in atoms]
        self.values = [*values, None]
        self.missing = 1 << len(values)
        self.present = sum(1 << bit for bit, value in enumerate(values) if value is not None)
        self._masks = {cell: self._mask(cell) & (self.present | self.missing) for cell in distinct}

    def mask(self, cell: Cell | None) -> int:
        return self.present | self.missing if cell is None else self._masks[cell]

    def value(self, mask: int) -> Scalar:
        return self.values[lowest(mask)]

    def _mask(self, cell: Cell) -> int:
        if not self._cuts or not isinstance(cell, Ranges):
            return sum(1 << bit for bit, value in enumerate(self.values) if cell.accepts(value))
        bits = sum(
            (1 << bisect_left(self._cuts, each.stop)) - (1 << bisect_left(self._cuts, each.start))
            for each in cell.intervals
        )
        return bits | self.missing * cell.missing


def _count_in(atom: Interval) -> int | None:
    least = max(0, math.floor(atom.low or 0))
    return next((each for each in (least, least + 1) if Ranges((atom,)).accepts(each)), None)
