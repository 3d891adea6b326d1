"""What a network's tables say about rows with gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, distinct_rows
from .arrays import GAP, Codes
from .elimination import MAX_TABLE, cells, elimination_order, too_dense
from .row_inference import Workspace, infer_rows

# A product of more variables than this is past `MAX_TABLE`, unless they have only one state.
_MAX_AXES = MAX_TABLE.bit_length() + 1


@dataclass(frozen=True, eq=False)
class Inferred:
    # Each row's log likelihood. An impossible row has -inf, and keeps its gaps.
    likelihoods: Floats
    counts: list[Floats]
    # These have a row for each record: with the most probable state in each gap, and with drawn ones.
    best: Codes
    draws: Codes


class GapInference:
    """Bound to a graph and to rows, so that EM can ask again and again with new tables."""

    def __init__(self, parents: Sequence[Sequence[int]], sizes: Sequence[int], rows: Codes) -> None:
        """`rows` has a row for each record."""
        self.rows = np.ascontiguousarray(rows)
        families = [(*own, child) for child, own in enumerate(parents)]
        has_gaps = (rows == GAP).any(axis=0).tolist()
        order = elimination_order(([each for each in family if has_gaps[each]] for family in families), sizes)
        ranks = np.zeros(len(sizes), np.int64)
        ranks[order] = np.arange(len(order))
        self.shapes = [[sizes[each] for each in family] for family in families]
        terms = [
            (each, cells(family[at + 1 :], sizes)) for family in families for at, each in enumerate(family)
        ]
        table_starts = np.cumsum([0, *(cells(family, sizes) for family in families)])
        # Pages that no row needs are never touched.
        product = min(cells(order, sizes), MAX_TABLE)
        room = table_starts[-1] + 2 * min(product * len(order), MAX_TABLE)
        self.space = Workspace(
            sizes=np.array(sizes, np.int64),
            order=np.array(order, np.int64),
            ranks=ranks,
            family_starts=np.cumsum([0, *map(len, families)]),
            table_starts=table_starts,
            family_terms=np.array(terms, np.int64),
            values=np.empty(room),
            flows=np.empty(room),
            factors=np.empty((2 * len(sizes), 4), np.int64),
            terms=np.empty((len(terms) + len(order) * (_MAX_AXES + list(sizes).count(1)), 2), np.int64),
            buckets=np.empty((len(sizes), 3), np.int64),
            strides=np.zeros(len(sizes), np.int64),
            indices=np.empty(product, np.uint32),
            margin=np.empty(max(sizes)),
        )

    def infer(
        self,
        tables: Sequence[Floats],
        weights: Floats | None = None,
        copies: int = 0,
        random: np.random.Generator | None = None,
    ) -> Inferred:
        """`draws` gets `copies` completions of each row, from its posterior."""
        space, rows, starts = self.space, self.rows, self.space.table_starts
        space.values[: starts[-1]] = np.concatenate([table.ravel() for table in tables])
        space.flows[: starts[-1]] = 0
        likelihoods, best, draws = np.empty(len(rows)), rows.copy(), rows[:, None].repeat(copies, axis=1)
        luck = random.random(copies * np.count_nonzero(rows == GAP)) if random else np.empty(0)
        weights = np.ones(len(rows)) if weights is None else weights
        if not infer_rows(space, rows, weights, np.empty_like(space.order), likelihoods, best, luck, draws):
            raise too_dense()
        counts = np.split(space.flows[: starts[-1]].copy(), starts[1:-1])
        shaped = [table.reshape(shape) for table, shape in zip(counts, self.shapes, strict=True)]
        return Inferred(likelihoods, shaped, best, draws.reshape(-1, rows.shape[1]))


def distinct_records(codes: Codes) -> tuple[Codes, Indices, Floats]:
    """The distinct records as sorted rows, each record's place among them, and how often each occurs."""
    rows, places = distinct_rows(codes.T)
    return rows, places, np.bincount(places).astype(np.float64)
