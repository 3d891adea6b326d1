"""A log's distinct traces, which is all that discovery and replay need."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray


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
    text = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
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
