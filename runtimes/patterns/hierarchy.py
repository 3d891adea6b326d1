"""Finds the edges among the concepts that are kept."""

import numpy as np

from ..compiled import cached
from .concepts import Concepts
from .sets import ZERO, Ints, Sets, blank, intersections, roomy, transposed, zeros


def parents_among(found: Concepts, kept: Ints, traces: int) -> Sets:
    """For each kept concept, the places in `kept` of the smallest kept ones that hold all its cases."""
    if found.parents is None:
        return _by_inclusion(found.extents.take(kept), found.support[kept].tolist(), traces)
    is_kept = np.bincount(kept, minlength=found.extents.size)
    nearest = found.parents.take(kept) if is_kept.all() else _through_lattice(found.parents, kept, is_kept)
    return nearest.renumbered(kept)


def _by_inclusion(extents: Sets, support: list[int], traces: int) -> Sets:
    above = intersections(extents, transposed(extents, traces), extents.size).tuples()
    parents: list[list[int]] = []
    for concept, ancestors in enumerate(above):
        direct: list[int] = []
        covered = {concept}
        for ancestor in sorted(ancestors, key=support.__getitem__):
            if ancestor not in covered:
                direct.append(ancestor)
                covered.update(above[ancestor])
        parents.append(sorted(direct))
    return Sets.of(parents)


@cached
def _through_lattice(parents: Sets, kept: Ints, is_kept: Ints) -> Sets:
    """Climbs past dropped concepts to kept ones, and then leaves out those that lie above another."""
    offsets, items = zeros(len(kept) + 1), blank(ZERO)
    reached, queue, nearest = zeros(len(is_kept)), zeros(2 * len(is_kept)), zeros(len(is_kept))
    for place in range(len(kept)):
        queue[0], count, found, passed = kept[place], 1, 0, False
        # Each climb marks what it reaches with a number of its own.
        for mark in range(2 * place + 1, 2 * place + 3):
            while count:
                count -= 1
                for parent in parents.items[
                    parents.offsets[queue[count]] : parents.offsets[queue[count] + 1]
                ]:
                    if reached[parent] != mark:
                        reached[parent] = mark
                        if mark % 2 and is_kept[parent]:
                            nearest[found] = parent
                            found += 1
                        else:
                            queue[count], passed = parent, True
                            count += 1
            count = found if passed else 0
            for at in range(count):
                queue[at] = nearest[at]
        items, end = roomy(items, offsets[place], offsets[place] + found), offsets[place]
        for parent in nearest[:found]:
            items[end] = parent
            end += reached[parent] % 2
        offsets[place + 1] = end
    return Sets(offsets, items[: offsets[-1]])
