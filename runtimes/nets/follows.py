"""Directly-follows graphs of weighted traces."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

# Distinct traces, as in `Variants`, with the number of cases of each.
Traces = dict[str, int]
Pair = tuple[str, str]
# Stands before and after each trace. No activity has so high a number.
EDGE = chr(0x10FFFF)


@dataclass(frozen=True)
class Graph:
    activities: list[str]
    edges: dict[Pair, int]
    starts: dict[str, int]
    ends: dict[str, int]

    @classmethod
    def of(cls, traces: Traces) -> Self:
        counts = count_pairs(traces)
        counts.pop((EDGE, EDGE), None)
        return cls(
            sorted({first for first, _ in counts} - {EDGE}),
            {pair: count for pair, count in counts.items() if EDGE not in pair},
            {second: count for (first, second), count in counts.items() if first == EDGE},
            {first: count for (first, second), count in counts.items() if second == EDGE},
        )

    def without_noise(self, noise: float) -> "Graph":
        """Drops the ways out of an activity that are rare beside its commonest."""
        commonest = Counter(self.ends)
        for (first, _), count in self.edges.items():
            commonest[first] = max(commonest[first], count)
        top_start = max(self.starts.values())
        ends = {name: count for name, count in self.ends.items() if count >= noise * commonest[name]}
        return Graph(
            self.activities,
            {pair: count for pair, count in self.edges.items() if count >= noise * commonest[pair[0]]},
            {name: count for name, count in self.starts.items() if count >= noise * top_start},
            ends or self.ends,
        )

    def with_overlaps(self, overlaps: frozenset[Pair]) -> "Graph":
        """Activities that ran at the same time could have completed in either order."""
        edges, starts, ends = dict(self.edges), dict(self.starts), dict(self.ends)
        for (first, second), count in self.edges.items():
            if (first, second) in overlaps:
                edges[second, first] = max(count, edges.get((second, first), 0))
                if first in self.starts:
                    starts[second] = max(starts.get(second, 0), self.starts[first])
                if second in self.ends:
                    ends[first] = max(ends.get(first, 0), self.ends[second])
        return Graph(self.activities, edges, starts, ends)


def count_pairs(traces: Traces) -> dict[Pair, int]:
    text = EDGE + EDGE.join(traces) + EDGE
    letters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)
    weights = np.repeat(list(traces.values()), [len(trace) + 1 for trace in traces])
    # `EDGE` becomes the letter after the last.
    width = int(letters[letters != ord(EDGE)].max(initial=0)) + 2
    letters = np.minimum(letters, width - 1)
    keys = letters[:-1] * width + letters[1:]
    if width**2 <= 16 * len(keys):
        totals = np.bincount(keys, weights)
        found = np.flatnonzero(totals)
        totals = totals[found]
    else:
        found, where = np.unique(keys, return_inverse=True)
        totals = np.bincount(where, weights)
    return {
        (_letter(key // width, width), _letter(key % width, width)): int(total)
        for key, total in zip(found.tolist(), totals.tolist(), strict=True)
    }


def _letter(code: int, width: int) -> str:
    return EDGE if code == width - 1 else chr(code)
