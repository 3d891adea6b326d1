"""Turns cases into distinct sequences of numbered states, which is all that the search needs."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..models.base import Frozen
from .fields import AnyField, Interval, StateField
from .sets import Ints, Items, Sets, equal_groups, offsets_of, scrambled, totals

# A field's number, and what is said of it. The run length from `repeats` is the last field.
Trait = tuple[int, str]


class Projection(Frozen):
    """What patterns may say about a case."""

    fields: tuple[AnyField, ...]
    required: tuple[int, ...] = ()
    repeats: Interval | None = None
    gaps: bool = False
    min_length: int = 1

    def duty(self, field: int) -> int:
        """The bit that a trait of this field sets. A state is empty until its traits have set all of them."""
        if self.required:
            return 1 << self.required.index(field) if field in self.required else 0
        return int(field < len(self.fields))

    @property
    def duties(self) -> int:
        return (1 << max(len(self.required), 1)) - 1


class Traces(NamedTuple):
    """The distinct sequences, in the form that compiled code reads."""

    sequences: Sets
    # For each event, how many follow it before the end, or without gaps before an empty state.
    room: Items
    # For each sequence, its number of cases.
    weights: Ints
    # For each state, its traits in rising order.
    traits: Sets
    # For each trait, the one before it in its chain or -1, and its `Projection.duty`.
    broader: Ints
    duty: Ints
    duties: int
    gaps: bool
    min_length: int


@dataclass(frozen=True, eq=False)
class Encoded:
    traces: Traces
    trace_of_case: Ints
    vocabulary: list[Trait]
    # Events whose own state is empty.
    empty_events: int


@dataclass(frozen=True, eq=False)
class Events:
    """Each event's state, as its place in `states`."""

    codes: Ints
    offsets: Ints
    states: list[frozenset[Trait]]
    broader: dict[Trait, Trait | None]

    @staticmethod
    def read(fields: tuple[StateField, ...], columns: list[pl.Series], offsets: Ints) -> "Events":
        events = Events(np.zeros(int(offsets[-1]), np.int64), offsets, [frozenset()], {})
        for number, (field, values) in enumerate(zip(fields, columns, strict=True)):
            events = events.with_field(number, field, values)
        return events

    def with_field(self, number: int, field: StateField, values: pl.Series) -> "Events":
        distinct, codes = _distinct(values)
        broader = dict(self.broader)
        traits: dict[Any, frozenset[Trait]] = {None: frozenset()}
        cells = field.cells(distinct).to_list()
        for cell in cells:
            if cell not in traits:
                chains = [[(number, trait) for trait in chain] for chain in field.chains(cell)]
                broader.update(link for chain in chains for link in zip(chain, [None, *chain], strict=False))
                traits[cell] = frozenset(trait for chain in chains for trait in chain)
        kinds, kind_of_value = _numbered([traits[cell] for cell in cells])
        pairs, pair_of_event = _distinct(pl.Series(self.codes * len(kinds) + kind_of_value[codes]))
        numbers: list[int] = pairs.to_list()
        states = [self.states[pair // len(kinds)] | kinds[pair % len(kinds)] for pair in numbers]
        return Events(pair_of_event, self.offsets, states, broader)

    def folded(self) -> tuple["Events", pl.Series]:
        """One event for each run of equal states, and the runs' lengths."""
        starts = np.diff(self.codes, prepend=-1) != 0
        starts[self.offsets[:-1]] = True
        lengths = np.diff(np.flatnonzero(starts), append=len(starts))
        offsets = offsets_of(starts)[self.offsets]
        return Events(self.codes[starts], offsets, self.states, self.broader), pl.Series(lengths)


def encode(projection: Projection, columns: list[pl.Series], offsets: Ints) -> Encoded:
    """Case `i` has the rows from `offsets[i]` up to `offsets[i + 1]` of each field's column."""
    events = Events.read(projection.fields, columns, offsets)
    if projection.repeats:
        events, lengths = events.folded()
        events = events.with_field(len(projection.fields), projection.repeats, lengths)
    vocabulary = sorted(events.broader)
    numbers: dict[Trait | None, int] = {trait: number for number, trait in enumerate(vocabulary)}
    traits = Sets.of([sorted(numbers[trait] for trait in state) for state in events.states])
    duty = np.array([projection.duty(field) for field, _ in vocabulary], np.int64)
    met = np.zeros(traits.size, np.int64)
    np.bitwise_or.at(met, traits.owners, duty[traits.items])
    is_filled = met == projection.duties

    # Equal cases are merged before the costlier cutting, and again after it.
    whole = Sets(events.offsets, events.codes.astype(np.uint32))
    firsts, variant_of_case = _equal_sequences(whole, events.codes)
    variants = whole.take(firsts)
    variants, room = _usable(variants, is_filled[variants.items], projection)
    firsts, trace_of_variant = _equal_sequences(variants, variants.items * np.int64(2) + (room.items == 0))
    trace_of_case = trace_of_variant[variant_of_case]
    traces = Traces(
        sequences=variants.take(firsts),
        room=room.take(firsts).items,
        weights=np.bincount(trace_of_case).astype(np.int64),
        traits=traits,
        broader=np.array([numbers.get(events.broader[trait], -1) for trait in vocabulary], np.int64),
        duty=duty,
        duties=projection.duties,
        gaps=projection.gaps,
        min_length=projection.min_length,
    )
    return Encoded(traces, trace_of_case, vocabulary, int((~is_filled[events.codes]).sum()))


def _usable(sequences: Sets, is_filled: NDArray[np.bool_], projection: Projection) -> tuple[Sets, Sets]:
    """The sequences without empty states and pieces under `min_length`, and each event's room."""
    cuts = 0 if projection.gaps else np.cumsum(~is_filled)
    pieces = (sequences.owners + cuts)[is_filled]
    lengths = np.bincount(pieces)
    is_long = lengths[pieces] >= projection.min_length
    room = np.cumsum(lengths)[pieces] - np.arange(len(pieces)) - 1
    kept = np.flatnonzero(is_filled)[is_long]
    offsets = np.searchsorted(kept, sequences.offsets).astype(np.int64)
    return Sets(offsets, sequences.items[kept]), Sets(offsets, room[is_long].astype(np.uint32))


def _equal_sequences(sequences: Sets, marks: Ints) -> tuple[Ints, Ints]:
    """One of each group of sequences with equal marks, and each sequence's group."""
    positions = np.arange(len(marks)) - np.repeat(sequences.offsets[:-1], sequences.lengths)
    return equal_groups(totals(scrambled(positions << 32 | marks), sequences.offsets))


def _distinct(values: pl.Series) -> tuple[pl.Series, Ints]:
    """The sorted distinct values, and each value's place among them."""
    distinct = values.unique().sort()
    if values.dtype == pl.String:
        places = values.cast(pl.Enum(distinct.drop_nulls())).to_physical().cast(pl.Int64)
        return distinct, (places + distinct.null_count()).fill_null(0).to_numpy()
    return distinct, distinct.search_sorted(values, side="left").to_numpy().astype(np.int64)


def _numbered(kinds: list[frozenset[Trait]]) -> tuple[list[frozenset[Trait]], Ints]:
    numbers: dict[frozenset[Trait], int] = {}
    places = np.array([numbers.setdefault(kind, len(numbers)) for kind in kinds], np.int64)
    return list(numbers), places
