"""The inductive miner's cuts: ways to split a directly-follows graph's activities under one operator."""

from collections.abc import Iterable

from ..models.bits import lowest
from ..models.trees import Operator
from .follows import Graph, Pair, Traces

# Each group is a string of activities.
Cut = tuple[Operator, list[str]]


class _Links:
    """A graph in which a set of activities is a number, with a bit for each."""

    def __init__(self, graph: Graph) -> None:
        self.names = graph.activities
        self.number = {name: number for number, name in enumerate(self.names)}
        self.all = (1 << len(self.names)) - 1
        self.onward, self.back = self.directed(graph.edges)

    def directed(self, pairs: Iterable[Pair]) -> tuple[list[int], list[int]]:
        """Each activity's successors, and its predecessors."""
        onward, back = [0] * len(self.names), [0] * len(self.names)
        for first, second in pairs:
            onward[self.number[first]] |= 1 << self.number[second]
            back[self.number[second]] |= 1 << self.number[first]
        return onward, back

    def mask(self, names: Iterable[str]) -> int:
        return sum(1 << self.number[name] for name in names)

    def components(self, linked: list[int], among: int) -> list[str]:
        """`linked` has each activity's neighbours, both ways."""
        groups: list[str] = []
        while among:
            waiting, members = among & -among, list[int]()
            among ^= waiting
            while waiting:
                members.append(lowest(waiting))
                fresh = linked[members[-1]] & among
                waiting, among = waiting & waiting - 1 | fresh, among ^ fresh
            groups.append("".join(self.names[each] for each in sorted(members)))
        return groups


def find_cut(graph: Graph, traces: Traces) -> Cut | None:
    links = _Links(graph)
    beside = list(map(int.__or__, links.onward, links.back))
    if len(groups := links.components(beside, links.all)) > 1:
        return "choice", groups
    if len(groups := _sequence(links)) > 1:
        return "sequence", groups
    if len(groups := _parallel(graph, links, traces)) > 1:
        return "parallel", groups
    return ("loop", groups) if len(groups := _loop(graph, links, beside)) > 1 else None


def _closure(steps: list[int]) -> list[int]:
    """All that each activity leads to. What is known of the earlier ones is not searched again."""
    reach: list[int] = []
    for waiting in steps:
        found = waiting
        while waiting:
            other = lowest(waiting)
            if other < len(reach):
                found, waiting = found | reach[other], waiting & waiting - 1 & ~reach[other]
            else:
                found, waiting = found | steps[other], waiting & waiting - 1 | steps[other] & ~found
        reach.append(found)
    return reach


def _sequence(links: _Links) -> list[str]:
    later, earlier = _closure(links.onward), _closure(links.back)
    groups = links.components([~(a ^ b) for a, b in zip(later, earlier, strict=True)], links.all)
    return sorted(groups, key=lambda group: -(later[links.number[group[0]]] & ~links.mask(group)).bit_count())


def _parallel(graph: Graph, links: _Links, traces: Traces) -> list[str]:
    apart = [~(a & b) for a, b in zip(links.onward, links.back, strict=True)]
    if len(links.components(apart, links.all)) < 2:
        return []
    looped = map(int.__or__, *links.directed(_nearest_between(graph.activities, traces)))
    groups = links.components(list(map(int.__or__, apart, looped)), links.all)
    whole = [group for group in groups if set(group) & set(graph.starts) and set(group) & set(graph.ends)]
    if len(whole) > 1:
        whole[0] += "".join(group for group in groups if group not in whole)
    return whole


def _nearest_between(activities: list[str], traces: Traces) -> list[Pair]:
    """What stands between an activity's closest repeats is in its loop, not beside it (Leemans)."""
    links: list[Pair] = []
    for name in activities:
        gaps = {gap for trace in traces for gap in trace.split(name)[1:-1]}
        shortest = min(map(len, gaps), default=0)
        links += [(name, other) for gap in gaps if len(gap) == shortest for other in gap]
    return links


def _loop(graph: Graph, links: _Links, beside: list[int]) -> list[str]:
    starts, ends = links.mask(graph.starts), links.mask(graph.ends)
    body, redo = "".join(sorted({*graph.starts, *graph.ends})), list[str]()
    for group in links.components(beside, links.all & ~(starts | ends)):
        entries, exits = (
            {side[links.number[name]] & (starts | ends) for name in group} - {0}
            for side in (links.back, links.onward)
        )
        if entries == {ends} and exits == {starts}:
            redo.append(group)
        else:
            body += group
    return [body, *redo]
