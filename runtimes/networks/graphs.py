"""Reachability, and the arcs whose direction is settled."""

import numpy as np

from .arrays import Flags


def closure(arcs: Flags) -> Flags:
    """Whether a path of one arc or more leads from one variable to another."""
    reach = arcs.copy()
    for middle in np.flatnonzero(arcs.any(axis=0) & arcs.any(axis=1)):
        reach[reach[:, middle]] |= reach[middle]
    return reach


def parents_of(arcs: Flags) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(np.flatnonzero(column).tolist()) for column in arcs.T)


def settled(arcs: Flags, known: Flags) -> Flags:
    """The arcs that point the same way in every equivalent graph that keeps the `known` directions.

    Colliders are settled, and Meek's four rules give the rest.
    """
    apart = ~(arcs | arcs.T | np.eye(len(arcs), dtype=np.bool_))
    fixed = arcs & known
    for tail, head in np.argwhere(arcs):
        fixed[tail, head] |= (arcs[:, head] & apart[tail]).any()
    while True:
        forced = [(a, b) for a, b in np.argwhere(arcs & ~fixed) if _is_forced(a, b, fixed, apart)]
        if not forced:
            return fixed
        for arc in forced:
            fixed[arc] = True


def _is_forced(tail: int, head: int, fixed: Flags, apart: Flags) -> bool:
    if (fixed[:, tail] & apart[head]).any() or (fixed[tail] & fixed[:, head]).any():
        return True
    into_head = ~apart[tail] & fixed[:, head]
    loose = ~apart[tail] & ~fixed[tail] & ~fixed[:, tail]
    return bool(
        apart[np.ix_(into_head & loose, into_head & loose)].any()
        or fixed[np.ix_(loose & apart[head], into_head)].any()
    )
