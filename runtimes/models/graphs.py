"""Searches of any directed graph."""

import graphlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(starts: Iterable[Node], onward: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The starts and all that they lead to, nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        for other in onward(node):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def find_cycle(before: Mapping[Node, Iterable[Node]]) -> list[Node]:
    """`before` has each node's predecessors. A cycle ends with its first node. Empty if there is none."""
    try:
        graphlib.TopologicalSorter(before).prepare()
    except graphlib.CycleError as failure:
        return failure.args[1]
    return []
