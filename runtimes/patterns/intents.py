"""Spells out the nodes of a walk as patterns, and keeps each concept's maximal ones.

While they are worked out, patterns share their beginnings in a tree: a row of `tree` is a pattern's last
state and the pattern before it. Row 0 is the empty pattern.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import cached, inner
from .concepts import PatternList
from .limits import EXHAUSTED, Budget
from .sets import ZERO, Ints, Items, Sets, blank, roomy, scrambled, signed, zeros
from .traces import Traces
from .walk import Graph

_BEFORE, _STATE, _LENGTH, _SIGNATURE, _WIDTH = range(5)


class Spelled(NamedTuple):
    tree: Ints
    states: Sets
    # One bit for each trait, modulo 64, which rules out most comparisons.
    signatures: Ints
    gaps: bool


def spell(graph: Graph, traces: Traces, loners: Items, budget: Budget) -> tuple[Spelled, Ints, Items]:
    """The graph's proper patterns and the `loners`' whole pieces: their extents' keys, and their rows."""
    nodes, events = graph.nodes, traces.sequences.take(loners)
    count = len(nodes)
    # Both kinds of step drop the first place, or keep it and drop others.
    order = np.lexsort((-nodes[:, 2], nodes[:, 1]))
    rank = np.full(max(nodes[:, 0].max(initial=0), graph.edges[:, 1].max(initial=0)) + 1, -1)
    rank[nodes[order, 0]] = np.arange(count)
    tails, heads = rank[graph.edges[:, 0]], rank[graph.edges[:, 1]]
    # A loner's events join the graph as chains of nodes.
    goes_on = Sets(traces.sequences.offsets, traces.room).take(loners).items > 0
    chained = count + np.flatnonzero(goes_on)
    steps = np.concatenate([(2 * tails + graph.edges[:, 2])[heads >= 0], 2 * chained + 1])
    inflow = Sets.grouped(np.concatenate([heads[heads >= 0], chained + 1]), steps, count + len(goes_on))
    ends = np.where(goes_on, 0, scrambled(loners.astype(np.int64))[events.owners])
    keys = np.concatenate([nodes[order, 3], ends])

    own, own_of_event = np.unique(events.items, return_inverse=True)
    theirs = traces.traits.take(own)
    states, state_of = Sets(
        np.concatenate([graph.states.offsets[:-1], theirs.offsets + len(graph.states.items)]),
        np.concatenate([graph.states.items, theirs.items]),
    ).distinct()
    signatures = np.zeros(states.size, np.int64)
    np.bitwise_or.at(signatures, states.owners, np.int64(1) << (states.items & 63).astype(np.int64))
    state_of_node = state_of[np.concatenate([order, count + own_of_event])]

    start = Spelled(np.zeros(_WIDTH, np.int64), states, signatures, traces.gaps)
    tree, patterns, taken = _spell(start, inflow, state_of_node, budget.steps, budget.cells)
    budget.spend(taken)
    is_proper = keys[patterns.owners] != 0
    return start._replace(tree=tree), keys[patterns.owners][is_proper], patterns.items[is_proper]


def maximal_patterns(spelled: Spelled, own: Sets, parents: Sets, budget: Budget) -> Sets:
    """Each concept's intent, from the patterns whose extent it is and its parents, which come before it."""
    intents, steps = _inherit(spelled, own, parents, budget.steps, budget.cells)
    budget.spend(steps)
    return intents


def written_out(spelled: Spelled, rows: Ints | Items) -> PatternList:
    used, sequences = _sequences(spelled.tree, rows.astype(np.int64)).compacted()
    return PatternList(sequences, spelled.states.take(used))


@cached
def _sequences(tree: Ints, rows: Ints) -> Sets:
    offsets = zeros(len(rows) + 1)
    for number in range(len(rows)):
        offsets[number + 1] = offsets[number] + tree[rows[number] * _WIDTH + _LENGTH]
    items = blank(offsets[-1])
    for number in range(len(rows)):
        row = rows[number]
        for at in range(offsets[number + 1] - 1, offsets[number] - 1, -1):
            items[at], row = tree[row * _WIDTH + _STATE], tree[row * _WIDTH + _BEFORE]
    return Sets(offsets, items)


@inner
def _is_below(
    general: int, specific: int, tree: Ints, offsets: Ints, traits: Items, signatures: Ints, gaps: bool
) -> bool:
    """Whether one pattern is below another, compared from their ends."""
    while tree[specific + _LENGTH] >= tree[general + _LENGTH]:
        lower, upper = general, specific
        while lower:
            wanted, offered = tree[lower + _STATE], tree[upper + _STATE]
            if wanted != offered:
                if signatures[wanted] & ~signatures[offered]:
                    break
                at = offsets[wanted]
                for other in range(offsets[offered], offsets[offered + 1]):
                    at += at < offsets[wanted + 1] and traits[at] == traits[other]
                if at < offsets[wanted + 1]:
                    break
            lower, upper = tree[lower + _BEFORE] * _WIDTH, tree[upper + _BEFORE] * _WIDTH
        if lower == 0:
            return True
        if gaps:
            general, specific = lower, upper
        specific = tree[specific + _BEFORE] * _WIDTH
    return False


@inner
def _admit(
    offered: Items, kept: Items, first: int, end: int, tree: Ints, spelled: Spelled
) -> tuple[int, int]:
    """Adds patterns to the maximal ones in `kept[first:end]`. Returns their new end, and the steps taken."""
    offsets, traits = spelled.states
    steps = 0
    for pattern in offered:
        new, is_maximal = signed(pattern) * _WIDTH, True
        at = first
        while at < end and is_maximal:
            old = signed(kept[at]) * _WIDTH
            steps += 2
            if tree[new + _SIGNATURE] & ~tree[old + _SIGNATURE] == 0:
                steps += 2 * tree[old + _LENGTH]
                is_maximal = old != new and not _is_below(
                    new, old, tree, offsets, traits, spelled.signatures, spelled.gaps
                )
            if (
                is_maximal
                and tree[old + _SIGNATURE] & ~tree[new + _SIGNATURE] == 0
                and _is_below(old, new, tree, offsets, traits, spelled.signatures, spelled.gaps)
            ):
                end -= 1
                kept[at] = kept[end]
            else:
                at += 1
        if is_maximal:
            kept[end] = pattern
            end += 1
    return end, steps


@cached
def _spell(
    spelled: Spelled, inflow: Sets, state_of_node: Ints, max_steps: int, max_cells: int
) -> tuple[Ints, Sets, int]:
    """Each node's maximal patterns. A step in `inflow` is twice its tail, and one more if it advances."""
    tree, rows, steps = spelled.tree, 1, 0
    offsets, known = zeros(len(state_of_node) + 1), {ZERO - 1: ZERO}
    # The same slot holds a pattern, and the pattern without its last state.
    beginnings: Items = blank(ZERO)
    patterns: Items = blank(ZERO)
    for node in range(len(state_of_node)):
        first = end = offsets[node]
        for step in inflow.items[inflow.offsets[node] : inflow.offsets[node + 1]]:
            offered = (patterns if step & 1 else beginnings)[offsets[step >> 1] : offsets[(step >> 1) + 1]]
            beginnings = roomy(beginnings, end, end + len(offered))
            end, taken = _admit(offered, beginnings, first, end, tree, spelled)
            steps += taken
        if end == first:
            beginnings = roomy(beginnings, end, end + 1)
            beginnings[end] = 0
            end += 1
        patterns, state = roomy(patterns, first, end), state_of_node[node]
        tree = roomy(tree, rows * _WIDTH, (rows + end - first) * _WIDTH)
        for at in range(first, end):
            before = signed(beginnings[at])
            if before << 32 | state not in known:
                known[before << 32 | state] = rows
                row = rows * _WIDTH
                tree[row + _BEFORE], tree[row + _STATE] = before, state
                tree[row + _LENGTH] = tree[before * _WIDTH + _LENGTH] + 1
                tree[row + _SIGNATURE] = tree[before * _WIDTH + _SIGNATURE] | spelled.signatures[state]
                rows += 1
            patterns[at] = known[before << 32 | state]
        offsets[node + 1] = end
        if steps > max_steps or 2 * end + 20 * rows > max_cells:
            return tree, Sets(offsets, patterns), steps if steps > max_steps else EXHAUSTED
    return tree[: rows * _WIDTH], Sets(offsets, patterns[: offsets[-1]]), steps


@cached
def _inherit(spelled: Spelled, own: Sets, parents: Sets, max_steps: int, max_cells: int) -> tuple[Sets, int]:
    offsets, steps = zeros(len(own.offsets)), 0
    kept: Items = blank(ZERO)
    for concept in range(len(own.offsets) - 1):
        first = end = offsets[concept]
        # A few at a time, so that a vast set of patterns meets the limit.
        for at in range(own.offsets[concept + 1], own.offsets[concept], -1):
            kept = roomy(kept, end, end + 1)
            end, taken = _admit(own.items[at - 1 : at], kept, first, end, spelled.tree, spelled)
            steps += taken
            if steps > max_steps:
                break
        for parent in parents.items[parents.offsets[concept] : parents.offsets[concept + 1]]:
            offered = kept[offsets[parent] : offsets[parent + 1]]
            kept = roomy(kept, end, end + len(offered))
            end, taken = _admit(offered, kept, first, end, spelled.tree, spelled)
            steps += taken
        offsets[concept + 1] = end
        if steps > max_steps or end > max_cells:
            return Sets(offsets, kept), steps if steps > max_steps else EXHAUSTED
    return Sets(offsets, kept[: offsets[-1]]), steps
