"""The tree of frequent prefixes, and each event's node in it."""

import numpy as np

from ..arrays import Indices, nodes_along
from ..logs import Cases, Log
from ..models.graphs import reachable
from ..models.processes import OUTSIDE
from ..nets.quality import PrefixTree

MAX_PREFIXES = 256
_MIN_CASES = 10
_MIN_SHARE = 0.005
Prefixes = dict[int, tuple[int, str]]


def frequent_prefixes(log: Cases) -> Prefixes:
    tree = PrefixTree(log.variants)
    cases = [sum(counts) for counts in zip(tree.going_on, tree.ending, tree.waiting, strict=True)]
    least = max(_MIN_CASES, _MIN_SHARE * tree.cases)
    # A prefix has no more cases than its parent, and comes after it, so the kept ones form a tree.
    frequent = sorted(
        (node for node, count in enumerate(cases) if count >= least or not node),
        key=lambda node: -cases[node],
    )
    number = {node: number for number, node in enumerate(sorted(frequent[:MAX_PREFIXES]))}
    return {
        number[node]: (number[tree.parent[node]], log.activities[ord(tree.letter[node])])
        for node in number
        if node
    }


def prefix_nodes(log: Log, prefixes: Prefixes) -> Indices:
    """The node that each event leads to."""
    code = {activity: number for number, activity in enumerate(log.activities)}
    onward = np.full((max(prefixes, default=0) + 1, len(code)), OUTSIDE)
    for node, (parent, activity) in prefixes.items():
        if activity in code:
            onward[parent, code[activity]] = node
    return nodes_along(log.offsets, log.codes, lambda nodes, codes: onward[nodes, codes])


def with_ancestors(prefixes: Prefixes, nodes: set[int]) -> Prefixes:
    needed = set(reachable(nodes, lambda node: prefixes[node][:1] if node else ()))
    return {node: step for node, step in prefixes.items() if node in needed}
