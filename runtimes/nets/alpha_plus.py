"""The alpha miner with loops of length one and two (de Medeiros et al. 2004).

pm4py has one, but it hangs each loop of length one on a place of its own that never gets a token.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from ..errors import LimitError
from ..models.drafts import Draft
from ..models.nets import Net
from .follows import EDGE, Pair, Traces, count_pairs

MAX_PLACES = 5000
# An activity that gives to a place (False), or takes from it (True). `EDGE` is the start, or the end.
_Side = tuple[bool, str]
_Place = frozenset[_Side]


def alpha_plus_net(traces: Traces, activities: Sequence[str]) -> Net:
    pairs = count_pairs(traces)
    looping = {first for first, second in pairs if first == second}
    rest = ["".join(letter for letter in trace if letter not in looping) for trace in traces]
    places = sorted(islice(_places(rest), MAX_PLACES + 1), key=sorted)
    if len(places) > MAX_PLACES:
        raise LimitError(
            f"`alpha_plus` finds more than {MAX_PLACES:,} places", "use `miner: auto`", option="miner"
        )

    def beside(side: _Side) -> list[str]:
        return [f"p{number}" for number, place in enumerate(places) if side in place]

    draft = Draft()
    draft.add(None, ["source"], beside((False, EDGE)))
    for letter in sorted(set("".join(rest))):
        draft.add(activities[ord(letter)], beside((True, letter)), beside((False, letter)))
    draft.add(None, beside((True, EDGE)), ["sink"])
    for letter in sorted(looping):
        before = {first for first, second in pairs if second == letter} - looping
        after = {second for first, second in pairs if first == letter} - looping
        around = {(False, each) for each in before - (after - {EDGE})}
        around |= {(True, each) for each in after - (before - {EDGE})}
        if homes := [(len(place), f"p{number}") for number, place in enumerate(places) if around <= place]:
            draft.add(activities[ord(letter)], [min(homes)[1]], [min(homes)[1]])
    return draft.simplify().net()


def _places(traces: list[str]) -> Iterator[_Place]:
    """The largest sets in which each giver causes each taker, and no two on one side are related."""
    follows = {pair for trace in traces for pair in pairwise(EDGE + trace + EDGE)}
    returns = {
        (a, b) for trace in traces for a, b, c in zip(trace, trace[1:], trace[2:], strict=False) if a == c
    }

    def causes(pair: Pair) -> bool:
        one_way = EDGE in pair or pair[::-1] not in follows
        return pair in follows and (one_way or (pair in returns and pair[::-1] in returns))

    def may_share(one: _Side, other: _Side) -> bool:
        if one[0] != other[0]:
            return causes((min(one, other)[1], max(one, other)[1]))
        # The start is related to what follows it, and the end to what comes before it.
        orders = [(one[1], other[1]), (other[1], one[1])]
        return not any(pair in follows for pair in orders if pair[not one[0]] != EDGE)

    letters = sorted({first for first, _ in follows if first == EDGE or (first, first) not in follows})
    sides = [(takes, letter) for takes in (False, True) for letter in letters]
    linked = {one: {other for other in sides if other != one and may_share(one, other)} for one in sides}

    def grow(place: _Place, open_sides: set[_Side], tried: set[_Side]) -> Iterator[_Place]:
        """Bron and Kerbosch's search for maximal cliques."""
        if len({takes for takes, _ in place | open_sides}) < 2:
            return
        if not open_sides | tried:
            yield place
            return
        pivot = max(sorted(open_sides | tried), key=lambda side: len(linked[side] & open_sides))
        for side in sorted(open_sides - linked[pivot]):
            yield from grow(place | {side}, open_sides & linked[side], tried & linked[side])
            open_sides, tried = open_sides - {side}, tried | {side}

    return grow(frozenset(), set(sides), set())
