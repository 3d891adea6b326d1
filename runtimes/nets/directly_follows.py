"""The directly-follows miner, and the filters that rank traces by how odd they are."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from ..models.drafts import Draft
from ..models.nets import Net
from .follows import EDGE, Pair, Traces, count_pairs


def oddest_first(traces: Traces) -> list[list[str]]:
    """Again and again, the traces with the step that the fewest remaining cases take (Leemans 2019)."""
    steps_of = {trace: set(pairwise(EDGE + trace + EDGE)) for trace in traces}
    takers: defaultdict[Pair, list[str]] = defaultdict(list)
    for trace, steps in steps_of.items():
        for step in steps:
            takers[step].append(trace)
    cases = {step: sum(traces[trace] for trace in found) for step, found in takers.items()}
    rarest = sorted((count, step) for step, count in cases.items())
    batches: list[list[str]] = []
    while rarest:
        count, step = heapq.heappop(rarest)
        if count and count == cases[step]:
            batches.append([trace for trace in takers[step] if trace in steps_of])
            changed: set[Pair] = set()
            for trace in batches[-1]:
                for other in steps_of.pop(trace):
                    cases[other] -= traces[trace]
                    changed.add(other)
            for other in changed:
                heapq.heappush(rarest, (cases[other], other))
    return batches


def without_first(traces: Traces, batches: Sequence[Sequence[str]], share: float) -> Traces:
    """Drops whole batches, in order, up to a share of the cases. The last batch always stays."""
    allowance = share * sum(traces.values())
    dropped: set[str] = set()
    for batch in batches[:-1]:
        allowance -= sum(traces[trace] for trace in batch)
        if allowance < 0:
            break
        dropped.update(batch)
    return {trace: count for trace, count in traces.items() if trace not in dropped}


def directly_follows_net(traces: Traces, activities: Sequence[str]) -> Net:
    """Sound, since every step comes from a whole trace. Activities with the same successors share a place."""
    successors: defaultdict[str, str] = defaultdict(str)
    for first, second in count_pairs(traces):
        successors[first] += second
    draft = Draft()
    after = {
        name: "source" if name == EDGE else f"before {following}" for name, following in successors.items()
    }
    for place, following in {after[name]: following for name, following in successors.items()}.items():
        for name in following:
            draft.add(None, [place], ["sink" if name == EDGE else f"at {name}"])
    for name in successors:
        if name != EDGE:
            draft.add(activities[ord(name)], [f"at {name}"], [after[name]])
    return draft.simplify().net()
