"""Pattern structures read straight from their definitions, for logs of a few short cases.

A state is a tuple of values, the last of which is the run's length. `None` is anything.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations, groupby

PARENTS = {"h1": "d1", "h2": "d1", "h3": "d2", "d1": "r1", "d2": "r1", "h4": "r2", "r1": None, "r2": None}
CUTS = (10, 20, 30)
RUN_CUTS = (2, 3)
KINDS = ("category", "set", "interval", "taxonomy")


def ancestors(value):
    return [value, *ancestors(PARENTS[value])] if value else []


def hull(first, second, cuts):
    span = min(first[0], second[0]), max(first[1], second[1])
    return None if span == (0, len(cuts)) else span


MEETS = {
    "category": lambda first, second: first if first == second else None,
    "set": lambda first, second: first & second or None,
    "interval": lambda first, second: hull(first, second, CUTS),
    "taxonomy": lambda first, second: next((a for a in ancestors(first) if a in ancestors(second)), None),
    "run": lambda first, second: hull(first, second, RUN_CUTS),
}


def binned(number, cuts):
    return (sum(number >= cut for cut in cuts),) * 2


def span_words(span, cuts):
    low, high = cuts[span[0] - 1] if span[0] else None, cuts[span[1]] - 1 if span[1] < len(cuts) else None
    if low is None or high is None:
        return f"at most {high}" if low is None else f"{low} or more"
    return str(low) if low == high else f"{low} to {high}"


@dataclass(frozen=True)
class Structure:
    """Each field is named after its kind."""

    fields: tuple
    required: tuple = ()
    level: int | None = None
    repeats: bool = False
    gaps: bool = False
    min_length: int = 1

    def value(self, kind, cell):
        if cell is None or kind == "category":
            return cell
        if kind == "set":
            return frozenset(cell.split(";"))
        return binned(cell, CUTS) if kind == "interval" else ancestors(cell)[::-1][: self.level][-1]

    def sequence(self, events):
        states = [tuple(self.value(kind, event[kind]) for kind in self.fields) for event in events]
        if not self.repeats:
            return tuple((*state, None) for state in states)
        return tuple((*state, binned(len(list(run)), RUN_CUTS)) for state, run in groupby(states))

    @cache  # noqa: B019
    def meet_states(self, first, second):
        pairs = zip((*self.fields, "run"), first, second, strict=True)
        return tuple(None if a is None or b is None else MEETS[kind](a, b) for kind, a, b in pairs)

    def is_empty(self, state):
        values = dict(zip(self.fields, state, strict=False))
        return all(each is None for each in values.values()) or any(values[r] is None for r in self.required)

    def is_below(self, pattern, other):
        if self.gaps:
            choices = combinations(other, len(pattern))
        else:
            choices = (other[at : at + len(pattern)] for at in range(len(other) - len(pattern) + 1))
        return any(tuple(map(self.meet_states, pattern, chosen)) == pattern for chosen in choices)

    def maximal(self, patterns):
        kept = {pattern for pattern in patterns if len(pattern) >= self.min_length}
        return frozenset(p for p in kept if not any(p != q and self.is_below(p, q) for q in kept))

    def pieces(self, states):
        if self.gaps:
            return [tuple(state for state in states if not self.is_empty(state))]
        return [tuple(piece) for is_empty, piece in groupby(states, self.is_empty) if not is_empty]

    def alignments(self, first, second):
        if self.gaps:
            lengths = range(1, min(len(first), len(second)) + 1)
            return [(a, b) for n in lengths for a in combinations(first, n) for b in combinations(second, n)]
        return [(first[at:], second) for at in range(len(first))] + [
            (first, second[at:]) for at in range(len(second))
        ]

    @cache  # noqa: B019
    def meet(self, first, second):
        aligned = [pair for a in first for b in second for pair in self.alignments(a, b)]
        return self.maximal(p for a, b in aligned for p in self.pieces(map(self.meet_states, a, b)))

    def description(self, events):
        return self.maximal(self.pieces(self.sequence(events)))

    def shows(self, events, intent):
        return all(any(self.is_below(pattern, own) for own in self.description(events)) for pattern in intent)

    def state_words(self, state):
        say = {
            "category": lambda value: f"category is {value}",
            "set": lambda value: f"set with {' and '.join(sorted(value))}",
            "interval": lambda value: f"interval {span_words(value, CUTS)}",
            "taxonomy": lambda value: f"taxonomy {'in' if value in PARENTS.values() else 'is'} {value}",
        }
        said = [say[kind](value) for kind, value in zip(self.fields, state, strict=False) if value]
        words = state[0] if self.fields == ("category",) else f"[{', '.join(said)}]"
        if state[-1] is None:
            return words
        return (
            f"{words} (once)" if state[-1] == (0, 0) else f"{words} ({span_words(state[-1], RUN_CUTS)} times)"
        )

    def words(self, intent):
        return sorted((" later " if self.gaps else " then ").join(map(self.state_words, p)) for p in intent)


@dataclass
class Concept:
    extent: frozenset
    intent: frozenset | None
    words: list
    stability: Fraction
    drops: list

    @property
    def delta(self):
        return min(self.drops, default=0)

    @property
    def text(self):
        return "; ".join(self.words) or ("(any case)" if self.extent else "(no case)")


def covers(extents):
    """Pairs of an extent and one directly below it."""
    return {(a, b) for a in extents for b in extents if b < a and not any(b < c < a for c in extents)}


def concepts_of(structure, cases):
    """Meets every subset of the cases. The most stable concepts come first."""
    descriptions = [structure.description(events) for events in cases]
    subsets = {}
    for size in range(1, len(cases) + 1):
        for subset in combinations(range(len(cases)), size):
            intent = reduce(structure.meet, (descriptions[case] for case in subset))
            subsets.setdefault(intent, []).append(frozenset(subset))
    concepts = [Concept(frozenset(), None, [], Fraction(1), [])]
    for intent, found in subsets.items():
        share = Fraction(len(found), 2 ** len(found[-1]))
        concepts.append(Concept(found[-1], intent, structure.words(intent), share, []))
    edges = covers([concept.extent for concept in concepts])
    for concept in concepts:
        concept.drops = [len(upper - lower) for upper, lower in edges if upper == concept.extent]
    return sorted(concepts, key=lambda concept: (-concept.delta, -len(concept.extent), concept.words))
