"""A table's rows as regions of its input space: which meet, and what they leave uncovered."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, reduce
from itertools import accumulate
from math import prod

from ...errors import LimitError
from ..base import Scalar
from ..bits import bits, lowest, runs
from ..processes import Variable
from ..tables import Table
from .axes import Axis

MAX_STEPS = 200_000
# A mask of atoms for each input.
Region = tuple[int, ...]
Witness = dict[str, Scalar]
_and, _or, _xor = int.__and__, int.__or__, int.__xor__


class Space:
    """Sets of rows are bit masks too. Larger rows have lower bits, since they settle more at once."""

    def __init__(self, table: Table, variables: Mapping[str, Variable] | None = None) -> None:
        self.table = table
        counts = {name for name, each in (variables or {}).items() if each.source == "count"}
        self._axes = {
            name: Axis(
                found,
                (rule.when[name] for rule in table.rules if name in rule.when),
                table.input_values.get(name, ()),
                whole=name in counts,
            )
            for name, found in table.inputs.items()
        }
        self._regions: list[Region] = [
            tuple(axis.mask(rule.when.get(name)) for name, axis in self._axes.items()) for rule in table.rules
        ]
        self._rows = sorted(range(len(table.rules)), key=lambda row: -_volume(self._regions[row]))
        self._bit = {row: 1 << place for place, row in enumerate(self._rows)}
        self._at_atom = [self._rows_by_atom(n, axis) for n, axis in enumerate(self._axes.values())]
        self._known: dict[tuple[int, int], int] = {}
        self._steps = 0

    def example(self, row: int) -> Witness | None:
        """An input that the row matches."""
        return self._witness(self._regions[row]) if all(self._regions[row]) else None

    def overlaps(self) -> Iterator[tuple[int, int, Witness]]:
        """Pairs of rows, the earlier one first, with an input that both match."""
        earlier = 0
        for row, region in enumerate(self._regions):
            for other in sorted(self._rows[bit] for bit in bits(self._meeting(region) & earlier)):
                yield other, row, self._witness(tuple(map(_and, region, self._regions[other])))
            earlier |= self._bit[row]

    def gap(self) -> Witness | None:
        """An input with no missing value that no row matches."""
        whole = tuple(axis.present for axis in self._axes.values())
        found = self._uncovered(whole, self._meeting(whole), by_volume=self._is_disjoint)
        return None if found is None else self._witness(found)

    def hidden(self, order: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The rows that those before them cover, each with the first of these that it meets."""
        earlier = 0
        for row in order:
            rivals = self._meeting(self._regions[row]) & earlier
            if rivals and self._uncovered(self._regions[row], rivals, by_volume=False) is None:
                yield row, min(self._rows[bit] for bit in bits(rivals))
            earlier |= self._bit[row]

    @cached_property
    def _is_disjoint(self) -> bool:
        return next(self.overlaps(), None) is None

    def _rows_by_atom(self, input_number: int, axis: Axis) -> list[int]:
        toggles = [0] * (len(axis.values) + 1)
        for row, region in enumerate(self._regions):
            for run in runs(region[input_number]):
                for edge in run:
                    toggles[edge] ^= self._bit[row]
        return list(accumulate(toggles, _xor))

    def _meeting_on(self, input_number: int, mask: int) -> int:
        if (input_number, mask) not in self._known:
            atoms = self._at_atom[input_number]
            parts = (reduce(_or, atoms[first:stop]) for first, stop in runs(mask))
            self._known[input_number, mask] = reduce(_or, parts, 0)
        return self._known[input_number, mask]

    def _meeting(self, region: Region) -> int:
        return reduce(_and, map(self._meeting_on, range(len(region)), region), (1 << len(self._rows)) - 1)

    def _uncovered(self, whole: Region, rows: int, *, by_volume: bool) -> Region | None:
        """Takes away one row at a time. Rows that do not overlap cover a region if their volumes add up."""
        waiting = [(whole, rows)]
        while waiting:
            region, rows = waiting.pop()
            if not rows:
                return region
            self._steps += 1
            if self._steps > MAX_STEPS:
                raise LimitError(f"its rules cut the inputs into more than {MAX_STEPS:,} regions")
            if by_volume and _volume(region) == sum(
                _volume(map(_and, region, self._regions[self._rows[bit]])) for bit in bits(rows)
            ):
                continue
            pieces = self._without(region, self._regions[self._rows[lowest(rows)]], rows)
            waiting += sorted(pieces, key=lambda piece: -piece[1].bit_count())
        return None

    def _without(self, region: Region, taken: Region, rows: int) -> Iterator[tuple[Region, int]]:
        for number, mask in enumerate(taken):
            if rest := region[number] & ~mask:
                before, after, inside = region[:number], region[number + 1 :], region[number] & mask
                yield (*before, rest, *after), rows & self._meeting_on(number, rest)
                region, rows = (*before, inside, *after), rows & self._meeting_on(number, inside)

    def _witness(self, region: Region) -> Witness:
        return {name: axis.value(mask) for (name, axis), mask in zip(self._axes.items(), region, strict=True)}


def _volume(region: Iterable[int]) -> int:
    return prod(map(int.bit_count, region))
