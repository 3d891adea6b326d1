"""Walks the patterns of some traces, from general to specific.

A node is the set of places at which a pattern can end, so patterns with the same future share one. A step
either narrows the last state by a trait, or advances to a further state. The walk goes on in every way from
an open node, which enough traces share. From any other it goes only as far as the first proper patterns.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import cached, inner
from .limits import EXHAUSTED, Budget
from .places import advanced, gathered, write_owners
from .sets import ZERO, Ints, Items, Sets, blank, roomy, scramble, signed, zeros
from .traces import Traces

NEVER = 2**62
# Columns of the tally of traits.
_COUNT, _OWNER, _WEIGHT, _KEY, _SLOT = range(5)
# What a node costs beside its places, and what a call from Python does.
_NODE_STEPS, _NODE_CELLS, _CALL_STEPS = 150, 30, 50_000


class Graph(NamedTuple):
    """The open nodes. Node 0 is where patterns start."""

    # A row for each: its number, first place, count of places, and its extent's key if it ends a proper
    # pattern or else 0.
    nodes: Ints
    # For each row, the traits that all its places have.
    states: Sets
    # A row for each step between them: from, to, and whether it advances.
    edges: Ints


class Walked(NamedTuple):
    # The distinct extents of the patterns found, but for the one of all members. Items index the members.
    extents: Sets
    weights: Ints
    graph: Graph


def walk(
    traces: Traces,
    members: Items,
    budget: Budget,
    *,
    floor: int = 0,
    shared: int | None = None,
    alarm: int = NEVER,
    record: bool = False,
) -> Walked:
    """Patterns with fewer than `floor` cases are passed over, and a node with `shared` cases is open.

    By default that means all of them. The walk may end early once an extent has `alarm` cases.
    """
    shared = int(traces.weights[members].sum()) if shared is None else shared
    extents, weights, nodes, states, edges, steps = _walk(
        traces, members, floor, shared, alarm, record, budget.steps, budget.cells
    )
    budget.spend(steps + _CALL_STEPS)
    return Walked(extents, weights, Graph(nodes.reshape(-1, 4), states, edges.reshape(-1, 3)))


@inner
def _tally(
    places: Items, state: Items, owner: Items, weights: Ints, traits: Sets, tally: Ints, touched: Items
) -> tuple[int, int]:
    """Counts the traits at the places. Returns how many were `touched`, and the steps taken."""
    count, steps = 0, 0
    for place in places:
        who, salt = owner[place], scramble(signed(place))
        weight = weights[who]
        for at in range(np.uint64(traits.offsets[state[place]]), np.uint64(traits.offsets[state[place] + 1])):
            trait = traits.items[at]
            if tally[trait, _COUNT] == 0:
                touched[count] = trait
                tally[trait, _OWNER], tally[trait, _WEIGHT], tally[trait, _KEY] = -1, 0, 0
                count += 1
            tally[trait, _COUNT] += 1
            tally[trait, _WEIGHT] += weight * (tally[trait, _OWNER] != who)
            tally[trait, _OWNER] = who
            tally[trait, _KEY] += salt
            steps += 3
    return count, steps


@inner
def _deal(places: Items, state: Items, traits: Sets, tally: Ints, dealt: Items) -> None:
    """Writes each place to the slots of its traits. Those of unwanted traits are all slot 0."""
    for place in places:
        for at in range(np.uint64(traits.offsets[state[place]]), np.uint64(traits.offsets[state[place] + 1])):
            slot = tally[traits.items[at], _SLOT]
            dealt[np.uint64(slot)] = place
            tally[traits.items[at], _SLOT] = slot + (slot > 0)


@inner
def _array(numbers: list[int]) -> Ints:
    array = zeros(len(numbers))
    for at in range(len(numbers)):
        array[at] = numbers[at]
    return array


@inner
def _log(rows: list[int], first: int, second: int, third: int) -> None:
    rows.append(first)
    rows.append(second)
    rows.append(third)


@cached
def _walk(
    traces: Traces,
    members: Items,
    floor: int,
    shared: int,
    alarm: int,
    record: bool,
    max_steps: int,
    max_cells: int,
) -> tuple[Sets, Ints, Ints, Sets, Ints, int]:
    state, owner, room, weights = gathered(traces, members)
    traits, duties, shortest = traces.traits, traces.duties, traces.min_length
    tally = zeros(5 * len(traces.duty)).reshape(-1, 5)
    touched, scratch = blank(len(traces.duty)), blank(len(state))
    items, offsets, found_weights, found = blank(ZERO), [ZERO], [ZERO], {ZERO: ZERO}
    common, common_offsets, nodes, edges = blank(ZERO), [ZERO], [ZERO], [ZERO]
    count, weight, last = ZERO, ZERO, -1
    for place in range(len(state)):
        if room[place] >= shortest - 1:
            scratch[count] = place
            count += 1
            weight += weights[owner[place]] * (owner[place] != last)
            last = signed(owner[place])
    # Each entry: the places, the pattern's length up to `shortest`, the duties met, the weight, the node.
    stack, seen = [(scratch[:count].copy(), ZERO + 1, ZERO, weight, ZERO)], {ZERO: ZERO}
    steps, deadline = 4 * len(state) + len(traces.duty), max_steps
    while len(stack) and count and steps <= deadline:
        if offsets[-1] + _NODE_CELLS * (len(seen) + len(found)) + 4 * len(edges) > max_cells:
            steps = EXHAUSTED
            break
        places, length, met, weight, node = stack.pop()
        steps += _NODE_STEPS + 2 * len(places)
        is_alone = owner[places[0]] == owner[places[-1]]
        is_open = weight >= shared and not is_alone
        distinct, key, end = ZERO, ZERO, common_offsets[-1]
        if is_open or (met != duties and not is_alone):
            distinct, looks = _tally(places, state, owner, weights, traits, tally, touched)
            steps += looks
            common = roomy(common, end, end + distinct)
            for trait in traits.items[
                traits.offsets[state[places[0]]] : traits.offsets[state[places[0]] + 1]
            ]:
                if tally[trait, _COUNT] == len(places):
                    met |= traces.duty[trait]
                    common[end] = trait
                    end += 1
        # In a single trace, every pattern that has room for it leads to a proper one.
        is_proper = is_alone or (met == duties and length == shortest)
        if is_proper and weight >= floor:
            items = roomy(items, offsets[-1], offsets[-1] + len(places))
            stop, key = write_owners(places, owner, members, items, offsets[-1])
            if stop - offsets[-1] < len(members) and key not in found:
                found[key] = ZERO
                offsets.append(stop)
                found_weights.append(weight)
                if weight >= alarm:
                    deadline = min(deadline, 2 * steps)
        if record and is_open:
            _log(nodes, node, signed(places[0]), len(places))
            nodes.append(key)
            common_offsets.append(end)
        if met == duties and (is_open or not is_proper):
            longer = min(length + 1, shortest)
            onward, weight, key = advanced(
                places, owner, room, weights, traces.gaps, shortest - longer, scratch
            )
            steps += 2 * len(onward)
            if len(onward) and weight >= floor:
                if key + longer not in seen:
                    seen[key + longer] = len(seen)
                    stack.append((onward, longer, ZERO, weight, len(seen) - 1))
                if record and is_open and weight >= shared:
                    _log(edges, node, seen[key + longer], ZERO + 1)

        lacking, slots = duties & ~met, 1
        for trait in touched[:distinct]:
            tally[trait, _SLOT] = 0
            broader, weight, key = traces.broader[trait], tally[trait, _WEIGHT], tally[trait, _KEY] + length
            if (
                weight >= floor
                and tally[trait, _COUNT] < len(places)
                and (broader < 0 or tally[broader, _COUNT] == len(places))
                and (is_open or traces.duty[trait] & lacking & -lacking)
            ):
                steps += _NODE_STEPS // 5
                if key not in seen:
                    tally[trait, _SLOT], tally[trait, _OWNER] = slots, len(seen)
                    slots += tally[trait, _COUNT]
                    seen[key] = len(seen)
                if record and is_open and weight >= shared:
                    _log(edges, node, seen[key], ZERO)
        dealt = blank(slots)
        if slots > 1:
            _deal(places, state, traits, tally, dealt)
        for trait in touched[:distinct]:
            slot = tally[trait, _SLOT]
            if slot:
                narrowed = dealt[slot - tally[trait, _COUNT] : slot]
                stack.append(
                    (narrowed, length, met | traces.duty[trait], tally[trait, _WEIGHT], tally[trait, _OWNER])
                )
            tally[trait, _COUNT] = 0
    return (
        Sets(_array(offsets), items[: offsets[-1]]),
        _array(found_weights)[1:],
        _array(nodes)[1:],
        Sets(_array(common_offsets), common[: common_offsets[-1]]),
        _array(edges)[1:],
        steps,
    )
