"""Compiled steps on lists of places. A place is an event's number among those of the traces at hand."""

from ..compiled import inner
from .sets import Ints, Items, blank, scramble, signed, zeros
from .traces import Traces


@inner
def gathered(traces: Traces, members: Items) -> tuple[Items, Items, Items, Ints]:
    """The members' events, side by side: each one's state, owner and room."""
    offsets, count = traces.sequences.offsets, 0
    for trace in members:
        count += signed(offsets[trace + 1] - offsets[trace])
    state, owner, room, weights, place = blank(count), blank(count), blank(count), zeros(len(members)), 0
    for number in range(len(members)):
        weights[number] = traces.weights[members[number]]
        for at in range(offsets[members[number]], offsets[members[number] + 1]):
            state[place], owner[place], room[place] = traces.sequences.items[at], number, traces.room[at]
            place += 1
    return state, owner, room, weights


@inner
def advanced(
    places: Items, owner: Items, room: Items, weights: Ints, gaps: bool, to_come: int, scratch: Items
) -> tuple[Items, int, int]:
    """Where the next state can be if `to_come` must follow it, with the weight and key of those places."""
    count, weight, key, last = 0, 0, 0, -1
    for place in places:
        if room[place] <= to_come or (gaps and owner[place] == last):
            continue
        weight += weights[owner[place]] * (owner[place] != last)
        last = signed(owner[place])
        for onward in range(place + 1, place + (room[place] - to_come if gaps else 1) + 1):
            scratch[count] = onward
            key += scramble(onward)
            count += 1
    return scratch[:count].copy(), weight, key


@inner
def write_owners(places: Items, owner: Items, members: Items, items: Items, first: int) -> tuple[int, int]:
    """Writes the places' owners from `first` on. Returns where they end, and their key."""
    end, key, last = first, 0, -1
    for place in places:
        if owner[place] != last:
            items[end] = owner[place]
            last = signed(owner[place])
            key += scramble(signed(members[owner[place]]))
            end += 1
    return end, key
