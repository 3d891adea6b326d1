"""A log's distinct traces, which is all that discovery and replay need."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..arrays import spelled


@dataclass(frozen=True, eq=False)
class Variants:
    """A trace is a string whose characters number the activities: strings slice, hash and filter quickly.

    Variants are sorted, so that no result depends on the order of the cases.
    """

    activities: tuple[str, ...]
    traces: list[str]
    # A trace has two variants if both open and finished cases have it.
    finished: list[bool]
    counts: list[int]
    of_case: NDArray[np.int64]

    def spelled(self, trace: str) -> list[str]:
        return [self.activities[ord(letter)] for letter in trace]


def find_variants(
    activities: tuple[str, ...],
    codes: NDArray[np.int32],
    offsets: NDArray[np.int64],
    finished: NDArray[np.bool_],
) -> Variants:
    text = spelled(codes)
    numbers: dict[str, int] = {}
    seen = [numbers.setdefault(text[first:last], len(numbers)) for first, last in pairwise(offsets.tolist())]
    traces = sorted(numbers)
    rank = np.empty(len(traces), np.int64)
    rank[[numbers[trace] for trace in traces]] = np.arange(len(traces))
    keys, of_case, counts = np.unique(rank[seen] * 2 + finished, return_inverse=True, return_counts=True)
    return Variants(
        activities,
        [traces[key] for key in (keys // 2).tolist()],
        (keys % 2 == 1).tolist(),
        counts.tolist(),
        of_case,
    )


def merge_variants(parts: Sequence[tuple[Variants, NDArray[np.int64]]]) -> Variants:
    """Takes each part's variants, all spelled alike, with its cases' numbers."""
    keys = sorted({key for part, _ in parts for key in zip(part.traces, part.finished, strict=True)})
    places = {key: place for place, key in enumerate(keys)}
    of_case = np.concatenate(
        [
            np.array([places[key] for key in zip(part.traces, part.finished, strict=True)], np.int64)[
                part.of_case
            ]
            for part, _ in parts
        ]
    )
    return Variants(
        parts[0][0].activities,
        [trace for trace, _ in keys],
        [finished for _, finished in keys],
        np.bincount(of_case).tolist(),
        of_case[np.argsort(np.concatenate([numbers for _, numbers in parts]))],
    )
