"""Finds the cases that show given concepts."""

import numpy as np

from ..compiled import cached, inner
from .concepts import PatternList
from .places import advanced, gathered, write_owners
from .sets import ZERO, Items, Sets, blank, intersections, roomy, transposed, zeros
from .traces import Encoded, Traces, Trait


def extents_in(cases: Encoded, vocabulary: list[Trait], patterns: PatternList, intents: Sets) -> Sets:
    """For each intent, the traces that show all its patterns, whose traits are places in `vocabulary`."""
    traces, unseen = cases.traces, len(cases.vocabulary)
    numbers = {trait: number for number, trait in enumerate(cases.vocabulary)}
    here = np.array([numbers.get(trait, unseen) for trait in vocabulary], np.int64)
    sequences = patterns.sequences.tuples()
    order = np.array(sorted(range(len(sequences)), key=sequences.__getitem__), np.int64)
    everyone = np.arange(len(traces.weights), dtype=np.uint32)
    showing = _match(
        traces,
        everyone,
        transposed(traces.traits.take(traces.sequences.items), unseen + 1),
        patterns.states.mapped(here),
        patterns.sequences.take(order),
    )
    rank = np.argsort(order).astype(np.uint32)
    return intersections(Sets(intents.offsets, rank[intents.items]), showing, len(everyone))


@inner
def _having(places: Items, wanted: Items, state: Items, traits: Sets) -> Items:
    kept, count = blank(len(places)), 0
    for place in places:
        at = 0
        for other in range(traits.offsets[state[place]], traits.offsets[state[place] + 1]):
            at += at < len(wanted) and wanted[at] == traits.items[other]
        kept[count] = place
        count += at == len(wanted)
    return kept[:count]


@cached
def _match(traces: Traces, everyone: Items, places_of_trait: Sets, states: Sets, patterns: Sets) -> Sets:
    """Patterns come sorted, so each can start from the places of what it shares with the one before."""
    state, owner, room, weights = gathered(traces, everyone)
    offsets, items, scratch = zeros(len(patterns.offsets)), blank(ZERO), blank(len(state))
    ends, previous = [scratch], patterns.items[:0]
    for number in range(len(patterns.offsets) - 1):
        pattern, shared = patterns.items[patterns.offsets[number] : patterns.offsets[number + 1]], 0
        while shared < min(len(pattern), len(previous)) and pattern[shared] == previous[shared]:
            shared += 1
        while len(ends) > shared + 1:
            ends.pop()
        for at in range(shared, len(pattern)):
            wanted, places = (
                states.items[states.offsets[pattern[at]] : states.offsets[pattern[at] + 1]],
                scratch,
            )
            if at:
                places = advanced(ends[-1], owner, room, weights, traces.gaps, ZERO, scratch)[0]
            else:
                for trait in wanted:
                    first, last = places_of_trait.offsets[trait], places_of_trait.offsets[trait + 1]
                    if last - first <= len(places):
                        places = places_of_trait.items[first:last]
            ends.append(_having(places, wanted, state, traces.traits))
        items = roomy(items, offsets[number], offsets[number] + len(ends[-1]))
        offsets[number + 1] = write_owners(ends[-1], owner, everyone, items, offsets[number])[0]
        previous = pattern
    return Sets(offsets, items[: offsets[-1]])
