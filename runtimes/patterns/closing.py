"""Shrinks extents to the largest parts of them that can hold a stable concept."""

import numpy as np

from ..compiled import cached
from .sets import ZERO, Ints, Items, Sets, blank, roomy, scramble, signed, transposed, zeros


@cached
def narrowed(
    sets: Sets, members: Items, weights: Ints, count: int, delta: int, floor: int
) -> tuple[Sets, Ints, Ints, int]:
    """Narrows each of the first `count` sets to those that lose under `delta` of its cases, until none does.

    A concept with that delta lies within every such set, or else the set would give it a child that is too
    large. A set is dropped if it falls under `floor` cases, or into an earlier set, which leads to the same
    concepts. Returns the results as traces, their supports, their keys, and the steps taken.
    """
    holders, steps, found = transposed(sets, len(members)), 2 * len(sets.items), 0
    shared, is_close = zeros(len(sets.offsets)), zeros(len(sets.offsets))
    offsets, items, supports, keys = zeros(count + 1), blank(ZERO), zeros(count), zeros(count)
    for number in range(count):
        left = sets.items[sets.offsets[number] : sets.offsets[number + 1]].copy()
        support, close, is_dropped = 0, 0, False
        while not is_dropped:
            kept, support = 0, 0
            for at in range(len(shared)):
                shared[at] = 0
            for member in left:
                first, last, held = (
                    np.uint64(holders.offsets[member]),
                    np.uint64(holders.offsets[member + 1]),
                    0,
                )
                if close:
                    for at in range(first, last):
                        held += is_close[holders.items[at]]
                if held == close:
                    left[kept], weight = member, weights[members[member]]
                    kept, support = kept + 1, support + weight
                    for at in range(first, last):
                        shared[holders.items[at]] += weight
                steps += 4 + signed(last - first)
            left, close, is_dropped = left[:kept], 0, support < floor
            for other in range(len(shared) - 1):
                is_close[other] = 0 < support - shared[other] < delta
                close += is_close[other]
                is_dropped |= other < number and support - shared[other] < delta
            steps += len(shared)
            if close == 0:
                break
        if not is_dropped:
            items = roomy(items, offsets[found], offsets[found] + len(left))
            for at in range(len(left)):
                items[offsets[found] + at] = members[left[at]]
                keys[found] += scramble(signed(members[left[at]]))
            offsets[found + 1], supports[found] = offsets[found] + len(left), support
            found += 1
    return Sets(offsets[: found + 1], items[: offsets[found]]), supports[:found], keys[:found], steps
