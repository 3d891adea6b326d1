"""The inductive miner's cuts: ways to split a directly-follows graph's activities under one operator."""

from collections.abc import Iterable
from itertools import combinations

from ..models.trees import Operator
from .follows import Graph, Pair, Traces

# Each group is a string of activities.
Cut = tuple[Operator, list[str]]


def find_cut(graph: Graph, traces: Traces) -> Cut | None:
    if len(groups := _components(graph.activities, graph.edges)) > 1:
        return "choice", groups
    if len(groups := _sequence(graph)) > 1:
        return "sequence", groups
    if len(groups := _parallel(graph, traces)) > 1:
        return "parallel", groups
    return ("loop", groups) if len(groups := _loop(graph)) > 1 else None


def _components(activities: Iterable[str], links: Iterable[Pair]) -> list[str]:
    group_of = {name: name for name in activities}
    for first, second in links:
        if first in group_of and second in group_of and group_of[first] != group_of[second]:
            merged = group_of[first] + group_of[second]
            group_of.update(dict.fromkeys(merged, merged))
    return sorted("".join(sorted(group)) for group in set(group_of.values()))


def _sequence(graph: Graph) -> list[str]:
    bit = {name: 1 << number for number, name in enumerate(graph.activities)}
    reach = dict.fromkeys(graph.activities, 0)
    for first, second in graph.edges:
        reach[first] |= bit[second]
    for middle in graph.activities:
        through, beyond = bit[middle], reach[middle]
        reach = {name: onward | beyond if onward & through else onward for name, onward in reach.items()}
    unordered = (
        (a, b)
        for a, b in combinations(graph.activities, 2)
        if bool(reach[a] & bit[b]) == bool(reach[b] & bit[a])
    )
    groups = _components(graph.activities, unordered)
    return sorted(
        groups, key=lambda group: -(reach[group[0]] & ~sum(bit[name] for name in group)).bit_count()
    )


def _parallel(graph: Graph, traces: Traces) -> list[str]:
    links = [
        pair
        for pair in combinations(graph.activities, 2)
        if pair not in graph.edges or pair[::-1] not in graph.edges
    ]
    if len(_components(graph.activities, links)) < 2:
        return []
    groups = _components(graph.activities, [*links, *_nearest_between(graph.activities, traces)])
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


def _loop(graph: Graph) -> list[str]:
    starts, ends = set(graph.starts), set(graph.ends)
    edges = starts | ends
    body, redo = "".join(sorted(edges)), list[str]()
    for group in _components((name for name in graph.activities if name not in edges), graph.edges):
        entries = [{first for first in edges if (first, name) in graph.edges} for name in group]
        exits = [{second for second in edges if (name, second) in graph.edges} for name in group]
        fits = all(not found or found == ends for found in entries) and all(
            not found or found == starts for found in exits
        )
        if fits and any(entries) and any(exits):
            redo.append(group)
        else:
            body += group
    return [body, *redo]
