"""Builds the whole lattice.

The extents of the single patterns form a binary context with the same lattice. A concept's direct children
are the maximal sets of that context cut down to its extent, and each child starts from its parent's cut.
"""

import numpy as np

from ..compiled import cached, inner
from ..models.pattern_options import StabilityMethod
from ..progress import report
from .concepts import Concepts, PatternList
from .contexts import TALLY_WIDTH, cut_down
from .intents import maximal_patterns, spell, written_out
from .limits import EXHAUSTED, Budget
from .sets import (
    ZERO,
    Ints,
    Items,
    Sets,
    intersections,
    maximal,
    offsets_of,
    roomy,
    scramble,
    signed,
    transposed,
    zeros,
)
from .stability import bounds, needs_refining, refined
from .traces import Traces
from .walk import Graph, walk

_CONCEPT_STEPS = 1500


def whole_lattice(traces: Traces, method: StabilityMethod, budget: Budget) -> Concepts:
    everyone = np.arange(len(traces.weights), dtype=np.uint32)
    rows = _traits_of_rows(traces)
    walked = None if rows else walk(traces, everyone, budget, shared=1, record=True)
    holders = transposed(walked.extents, len(everyone)) if walked else rows
    assert holders
    report("building the lattice", 0.2)
    tally = np.zeros((int(holders.items.max(initial=0)) + 1, TALLY_WIDTH), np.int64)
    extents, keys, edges, steps = _descend(
        holders, everyone, tally, budget.concepts, budget.steps, budget.cells
    )
    budget.hold(extents.size + 1)
    budget.spend(steps)

    # By falling support, so that parents come before their children. The bottom concept comes last.
    support = extents.sums(traces.weights)
    order = np.argsort(-support, kind="stable")
    extents, bottom = extents.take(order), len(order)
    extents = Sets(np.append(extents.offsets, extents.offsets[-1]), extents.items)
    support = np.append(support[order], 0)
    uppers, lowers = np.argsort(order)[edges.reshape(-1, 2).T]
    leaves = np.flatnonzero(np.bincount(uppers, minlength=bottom) == 0)
    uppers, lowers = np.append(uppers, leaves), np.append(lowers, np.full(len(leaves), bottom))
    children = Sets.grouped(uppers, lowers, bottom + 1)

    report("spelling out patterns", 0.6)
    if walked:
        patterns, intents = _intents(walked.graph, traces, extents, keys[order], uppers, lowers, budget)
    else:
        patterns, intents = _shared_traits(extents, holders, len(traces.duty))
    delta, stability = bounds(support[children.owners] - support[children.items], children.offsets)
    for concept in np.flatnonzero(needs_refining(method, stability)).tolist():
        below = [extents.at(child) for child in children.at(concept)]
        stability[concept] = refined(method, stability[concept], extents.at(concept), below, traces, budget)
    parents = Sets.grouped(lowers, uppers, bottom + 1)
    return Concepts(extents, support, delta, stability, patterns, intents, parents)


def _traits_of_rows(traces: Traces) -> Sets | None:
    """If each trace is one state in which any trait will do, the traits are a far smaller context."""
    sequences = traces.sequences
    if sequences.lengths.max() > 1 or (traces.duty != traces.duties).any():
        return None
    traits = traces.traits.take(sequences.items)
    return Sets(traits.offsets[sequences.offsets], traits.items)


def _shared_traits(extents: Sets, rows: Sets, traits: int) -> tuple[PatternList, Sets]:
    states = intersections(extents, rows, traits)
    has_pattern = (states.lengths > 0) & (extents.lengths > 0)
    count = np.count_nonzero(has_pattern)
    numbers = np.arange(count, dtype=np.uint32)
    patterns = PatternList(Sets(np.arange(count + 1), numbers), states.take(np.flatnonzero(has_pattern)))
    return patterns, Sets(offsets_of(has_pattern), numbers)


def _intents(
    graph: Graph, traces: Traces, extents: Sets, keys: Ints, uppers: Ints, lowers: Ints, budget: Budget
) -> tuple[PatternList, Sets]:
    lengths = extents.lengths
    loners = extents.items[extents.offsets[:-1][lengths == 1]]
    spelled, their_keys, rows = spell(graph, traces, loners, budget)
    by_key = np.argsort(keys)
    own = Sets.grouped(by_key[np.searchsorted(keys, their_keys, sorter=by_key)], rows, extents.size)
    # A single trace is its own intent.
    inherits = lengths[lowers] > 1
    parents = Sets.grouped(lowers[inherits], uppers[inherits], extents.size)
    used, intents = maximal_patterns(spelled, own, parents, budget).compacted()
    return written_out(spelled, used), intents


@inner
def _largest_first(sets: Sets, longest: int) -> Ints:
    starts, order = zeros(longest + 2), zeros(len(sets.offsets) - 1)
    for number in range(len(order)):
        starts[longest - sets.offsets[number + 1] + sets.offsets[number] + 1] += 1
    for at in range(longest):
        starts[at + 1] += starts[at]
    for number in range(len(order)):
        rank = longest - sets.offsets[number + 1] + sets.offsets[number]
        order[starts[rank]] = number
        starts[rank] += 1
    return order


@cached
def _descend(
    holders: Sets, everyone: Items, tally: Ints, max_concepts: int, max_steps: int, max_cells: int
) -> tuple[Sets, Ints, Ints, int]:
    """The non-empty extents, their keys, and the edges as pairs of parent and child."""
    no_weights = zeros(len(everyone))
    offsets, items, keys, edges = zeros(ZERO + 2), everyone.copy(), zeros(ZERO + 1), zeros(ZERO)
    offsets[1] = len(everyone)
    for trace in everyone:
        keys[0] += scramble(signed(trace))
    known, edge_count, steps = {keys[0]: ZERO}, 0, 0
    # Each entry: a concept, which of its parent's members it has, and the parent's sets that hold each.
    stack = [(ZERO, everyone, holders)]
    while len(stack) and len(known) <= max_concepts and steps <= max_steps:
        if offsets[len(known)] + 2 * edge_count > max_cells:
            steps = EXHAUSTED
            break
        concept, chosen, holders = stack.pop()
        sets, _, cutting = cut_down(holders, chosen, no_weights, ZERO, tally)
        children, sieving = maximal(sets, _largest_first(sets, len(chosen)), len(chosen))
        holders = transposed(sets, len(chosen))
        steps += _CONCEPT_STEPS + cutting + 2 * sieving + 2 * len(sets.items)
        edges = roomy(edges, edge_count, edge_count + 2 * len(children))
        for child in children:
            theirs, key, count = sets.items[sets.offsets[child] : sets.offsets[child + 1]], 0, len(known)
            items = roomy(items, offsets[count], offsets[count] + len(theirs))
            for at in range(len(theirs)):
                items[offsets[count] + at] = items[offsets[concept] + theirs[at]]
                key += scramble(signed(items[offsets[count] + at]))
            if key not in known:
                known[key] = count
                offsets, keys = roomy(offsets, count + 1, count + 2), roomy(keys, count, count + 1)
                offsets[count + 1], keys[count] = offsets[count] + len(theirs), key
                if len(theirs) > 1:
                    stack.append((count, theirs, holders))
            edges[edge_count], edges[edge_count + 1] = concept, known[key]
            edge_count += 2
    count = len(known)
    return Sets(offsets[: count + 1], items[: offsets[count]]), keys[:count], edges[:edge_count], steps
