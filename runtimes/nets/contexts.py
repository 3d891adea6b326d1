"""A directly-follows net in which some activities remember the one before them.

Where the same activity occurs in several phases of a process, a plain directly-follows net lets a case
jump between the phases. Here such an activity gets a task for each context that makes a difference.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

from ..models.drafts import Draft
from ..models.nets import Net
from .directly_follows import oddest_first, without_first
from .follows import EDGE, Pair, Traces


def without_odd_triples(traces: Traces, shares: Sequence[float]) -> list[Traces]:
    """For each share, what is left without the cases that have the rarest runs of three activities."""
    letters: dict[Pair, str] = {}
    original = {
        "".join(letters.setdefault(pair, chr(len(letters))) for pair in pairwise(EDGE + trace)): trace
        for trace in traces
    }
    paired = {spelled: traces[trace] for spelled, trace in original.items()}
    order = oddest_first(paired)
    return [
        {original[spelled]: count for spelled, count in without_first(paired, order, share).items()}
        for share in shares
    ]


def triples_of(traces: Traces) -> list[str]:
    """Each step with the two activities before it."""
    padded = (2 * EDGE + trace + EDGE for trace in traces)
    return sorted({text[at : at + 3] for text in padded for at in range(len(text) - 2)})


def context_net(triples: Sequence[str], activities: Sequence[str], remembering: Collection[str]) -> Net:
    """Sound, since every step comes from a whole trace."""

    def state(before: str, last: str) -> str:
        return before + last if last in remembering else last

    onward: defaultdict[str, dict[str, str | None]] = defaultdict(dict)
    for before, last, following in triples:
        onward[state(before, last)][following] = None if following == EDGE else state(last, following)
    group = _alike(onward)
    draft = Draft()
    place = {number: f"after {number}" for number in group.values()} | {group[EDGE]: "source"}
    tasks: dict[tuple[str, int], str] = {}
    for number, steps in {group[name]: steps for name, steps in onward.items()}.items():
        for letter, target in sorted(steps.items()):
            entry = (
                "sink" if target is None else tasks.setdefault((letter, group[target]), f"at {len(tasks)}")
            )
            draft.add(None, [place[number]], [entry])
    for (letter, number), entry in tasks.items():
        draft.add(activities[ord(letter)], [entry], [place[number]])
    return draft.simplify().net()


def _alike(onward: dict[str, dict[str, str | None]]) -> dict[str, int]:
    """Numbers the states so that those with the same futures share a number. Nothing leads to the start."""
    group = {name: int(name == EDGE) for name in onward}
    while True:
        numbers: dict[object, int] = {}
        finer = {
            name: numbers.setdefault(
                (group[name], frozenset((letter, group.get(to or "")) for letter, to in steps.items())),
                len(numbers),
            )
            for name, steps in onward.items()
        }
        if len(numbers) == len(set(group.values())):
            return finer
        group = finer
