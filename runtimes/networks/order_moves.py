"""Moves each variable to its best place in an order (BOSS, Andrews et al. 2023)."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..compiled import cached, inlined, inner
from .arrays import Flags, Ints, Words
from .counting import Counter, score_changes

_MAX_NODES = 1 << 20
_UNKNOWN = -1


class Memo(NamedTuple):
    """The families scored so far. Each is a node that lists the changes that raise its score, best first.

    Choosing parents for an order is then a walk that takes the first change that the order allows.
    """

    # `required[head, tail]`
    required: np.ndarray
    # A family's key is the exclusive or of `keys[0, child]` and of `keys[1, parent]` for each parent.
    keys: np.ndarray
    slot_keys: np.ndarray
    slot_nodes: np.ndarray
    roots: np.ndarray
    scores: np.ndarray
    # Node `i` has the changes from `starts[i]` up to `starts[i + 1]`.
    starts: np.ndarray
    # `v` adds the parent `v`, and `v + variables` drops it.
    changes: np.ndarray
    leads_to: np.ndarray
    used: np.ndarray
    is_parent: np.ndarray
    gains: np.ndarray


def make_memo(required: Flags) -> Memo:
    count = len(required)
    nodes = min(1 << (64 * count * count).bit_length(), _MAX_NODES)
    return Memo(
        required=np.array(required.T, order="C"),
        keys=np.random.default_rng(0).integers(1, 2**63, (2, count)),
        slot_keys=np.zeros(2 * nodes, np.int64),
        slot_nodes=np.empty(2 * nodes, np.int32),
        roots=np.full(count, _UNKNOWN, np.int32),
        scores=np.empty(nodes),
        starts=np.zeros(nodes + 1, np.int32),
        changes=np.empty(16 * nodes, np.int32),
        leads_to=np.empty(16 * nodes, np.int32),
        used=np.zeros(1, np.int64),
        is_parent=np.empty(count, np.bool_),
        gains=np.empty(count),
    )


@inner
def _node_of(counter: Counter, memo: Memo, child: int) -> int:
    """The node of the family in `memo.is_parent`, or `_UNKNOWN` if the memo is full."""
    _, keys, slot_keys, slot_nodes, _, scores, starts, changes, leads_to, used, is_parent, gains = memo
    count = len(is_parent)
    key = keys[0, child]
    for other in range(count):
        if is_parent[other]:
            key ^= keys[1, other]
    slot: int = key & (len(slot_keys) - 1)
    while slot_keys[slot]:
        if slot_keys[slot] == key:
            return slot_nodes[slot]
        slot = (slot + 1) & (len(slot_keys) - 1)
    node = used[0]
    start = end = starts[node]
    if node == len(scores) or start + count > len(changes):
        return _UNKNOWN
    scores[node] = score_changes(counter, child, is_parent, gains, 0.0)
    for other in range(count):
        if gains[other] > 0:
            at = end
            while at > start and gains[changes[at - 1] % count] < gains[other]:
                changes[at] = changes[at - 1]
                at -= 1
            changes[at] = other + count * is_parent[other]
            leads_to[end] = _UNKNOWN
            end += 1
    starts[node + 1] = end
    slot_keys[slot], slot_nodes[slot] = key, node
    used[0] += 1
    return node


@inner
def _choose_parents(counter: Counter, memo: Memo, child: int, places: Ints, limit: int) -> float:
    """Grows and shrinks the parents among the variables placed under `limit`, into `memo.is_parent`."""
    required, _, slot_keys, _, roots, scores, starts, changes, leads_to, used, is_parent, _ = memo
    count = len(is_parent)
    while True:
        for other in range(count):
            is_parent[other] = required[child, other]
        node = roots[child] = _node_of(counter, memo, child)
        while node != _UNKNOWN:
            at = starts[node]
            while at < starts[node + 1] and places[changes[at]] >= limit:
                at += 1
            if at == starts[node + 1]:
                return scores[node]
            is_parent[changes[at] % count] = changes[at] < count
            if leads_to[at] == _UNKNOWN:
                leads_to[at] = _node_of(counter, memo, child)
            node = leads_to[at]
        used[0] = 0
        for slot in range(len(slot_keys)):
            slot_keys[slot] = 0
        for other in range(count):
            roots[other] = _UNKNOWN


@inlined
def _recall(
    roots: Words,
    scores: Floats,
    starts: Words,
    changes: Words,
    leads_to: Words,
    child: int,
    places: Ints,
    limit: int,
) -> float:
    """The score that `_choose_parents` would give, if the memo holds the whole walk. Else +inf."""
    node: int = roots[child]
    while node != _UNKNOWN:
        at: int = starts[node]
        end = starts[node + 1]
        while at < end and places[changes[at]] >= limit:
            at += 1
        if at == end:
            return scores[node]
        node = leads_to[at]
    return np.inf


@cached
def move_each(
    counter: Counter,
    memo: Memo,
    precedes: Flags,
    order: Ints,
    turns: Ints,
    luck: Floats,
    places: Ints,
    current: Floats,
    totals: Floats,
    arcs: Flags,
) -> float:
    """Moves the variables in `turns`, and gives the order's score. `luck` picks among equally good places.

    `places`, `current` and `totals` are room to work in. `places` has a second half of -1, so that a drop is
    always allowed. With no turns, `arcs` becomes the order's graph.
    """
    roots, scores, starts, changes, leads_to = memo[4:9]
    count = len(order)
    stale_from, stale_to = 0, count - 1
    for turn in range(len(turns) + 1):
        # Places are odd, which leaves an even one between any two.
        for at in range(stale_from, stale_to + 1):
            places[order[at]] = 2 * at + 1
        for at in range(stale_from, stale_to + 1):
            score = _recall(roots, scores, starts, changes, leads_to, order[at], places, 2 * at + 1)
            current[order[at]] = (
                score if score < np.inf else _choose_parents(counter, memo, order[at], places, 2 * at + 1)
            )
        if turn == len(turns):
            break

        mover: int = turns[turn]
        home = best = first = last = places[mover] // 2
        totals[home] = 0.0
        for step in (-1, 1):
            places[mover] = 0 if step < 0 else 2 * count
            at: int = home + step
            others = -current[mover]
            while 0 <= at < count and not (precedes[order[at], mover] or precedes[mover, order[at]]):
                total = 0.0
                passed: int = order[at]
                for child, limit in ((passed, 2 * at + 1), (mover, 2 * at + 1 + step)):
                    others += total
                    total = _recall(roots, scores, starts, changes, leads_to, child, places, limit)
                    if total == np.inf:
                        total = _choose_parents(counter, memo, child, places, limit)
                others -= current[passed]
                totals[at] = others + total
                best = at if totals[at] > totals[best] else best
                first, last = min(first, at), max(last, at)
                at += step

        ties = 0
        for at in range(first, last + 1):
            ties += totals[at] == totals[best]
        pick, target = int(luck[turn] * ties), first
        while pick or totals[target] != totals[best]:
            pick -= totals[target] == totals[best]
            target += 1
        step = 1 if target > home else -1
        for at in range(home, target, step):
            order[at] = order[at + step]
        order[target] = mover
        stale_from, stale_to = min(home, target), max(home, target)

    score = 0.0
    for variable in range(count):
        score += current[variable]
        if not len(turns):
            _choose_parents(counter, memo, variable, places, places[variable])
            for other in range(count):
                arcs[other, variable] = memo.is_parent[other]
    return score
