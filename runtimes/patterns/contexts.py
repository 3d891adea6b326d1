"""A binary context: the extents of single patterns, held as the sets that each trace is in."""

from dataclasses import dataclass

import numpy as np

from ..compiled import cached
from ..errors import LimitError
from .limits import Budget
from .sets import Ints, Items, Sets, blank, scramble, signed, transposed, zeros
from .traces import Traces
from .walk import walk

# Columns of the tally of sets. `_TOUCHED` lists the sets met, and is not about its own row.
_COUNT, _KEY, _WEIGHT, _SLOT, _TOUCHED, TALLY_WIDTH = range(6)
# A context larger than this is slower to read than the traces are to walk.
_CELLS_PER_EVENT, _STEPS_PER_EVENT = 6, 500


@dataclass(frozen=True, eq=False)
class FrequentContext:
    """All patterns that at least `floor` cases show."""

    floor: int
    holders: Sets
    weights: Ints
    tally: Ints

    @staticmethod
    def if_small(traces: Traces, floor: int, budget: Budget) -> "FrequentContext | None":
        events, everyone = len(traces.room), np.arange(len(traces.weights), dtype=np.uint32)
        trial = Budget(_STEPS_PER_EVENT * events, _CELLS_PER_EVENT * events, 0, budget.advice)
        try:
            extents = walk(traces, everyone, trial, floor=floor, shared=floor).extents
        except LimitError:
            return None
        tally = np.zeros((extents.size + 1, TALLY_WIDTH), np.int64)
        return FrequentContext(floor, transposed(extents, len(everyone)), traces.weights, tally)

    def within(self, members: Items, floor: int, budget: Budget) -> tuple[Sets, Ints]:
        """The distinct extents with `floor` cases among the members, and their supports."""
        sets, supports, steps = cut_down(self.holders, members, self.weights, floor, self.tally)
        budget.spend(steps)
        return sets, supports


@cached
def cut_down(holders: Sets, chosen: Items, weights: Ints, floor: int, tally: Ints) -> tuple[Sets, Ints, int]:
    """The distinct sets among the `chosen` members, but for the one of all and those under `floor`.

    Their items are places in `chosen`. Also returns their weights, and the steps taken.
    """
    count, steps = 0, 0
    for member in chosen:
        salt, weight = scramble(signed(member)), weights[member]
        for at in range(np.uint64(holders.offsets[member]), np.uint64(holders.offsets[member + 1])):
            number = holders.items[at]
            if tally[number, _COUNT] == 0:
                tally[count, _TOUCHED] = number
                count += 1
            tally[number, _COUNT] += 1
            tally[number, _KEY] += salt
            tally[number, _WEIGHT] += weight
            steps += 4
    size = 4
    while size < 2 * count:
        size *= 2
    table, offsets, supports, distinct = zeros(size), zeros(count + 1), zeros(count), 0
    for at in range(count):
        number = tally[at, _TOUCHED]
        key = tally[number, _KEY]
        slot = key & (size - 1)
        while table[slot] and table[slot] != key:
            slot = (slot + 1) & (size - 1)
        tally[number, _SLOT] = 0
        if table[slot] == 0 and tally[number, _COUNT] < len(chosen) and tally[number, _WEIGHT] >= floor:
            table[slot], tally[number, _SLOT] = key, offsets[distinct] + 1
            offsets[distinct + 1] = offsets[distinct] + tally[number, _COUNT]
            supports[distinct] = tally[number, _WEIGHT]
            distinct += 1
        tally[number, _COUNT], tally[number, _KEY], tally[number, _WEIGHT] = 0, 0, 0
    # Unwanted sets all write to slot 0, which is quicker than a branch.
    items = blank(offsets[distinct] + 1)
    for place in range(len(chosen)):
        member = chosen[place]
        for at in range(np.uint64(holders.offsets[member]), np.uint64(holders.offsets[member + 1])):
            slot = tally[holders.items[at], _SLOT]
            items[np.uint64(slot)] = place
            tally[holders.items[at], _SLOT] = slot + (slot > 0)
    return Sets(offsets[: distinct + 1], items[1:]), supports[:distinct], steps + 10 * count
