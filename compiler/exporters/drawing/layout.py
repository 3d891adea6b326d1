"""Lays a graph out from left to right, with no edge through a shape.

The graph is taken apart into strands, each of which gets a row: branches below their parent, and loops
above it. With a column for each node, no upright line can meet a shape. Then the columns close up.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ....runtimes.models.diagrams import Bounds, Point

Size = tuple[float, float]
_GAP, _MARGIN, _PORT = 40, 100, 9


@dataclass(frozen=True, eq=False)
class Edge:
    source: str
    target: str
    # The length that its level part needs, for a label.
    room: float = 0


@dataclass(eq=False)
class _Strand:
    """A path along one row. Its first and last nodes may lie on other strands."""

    edges: list[Edge]
    own: list[str]
    is_loop: bool = False
    row: int = 0
    children: list["_Strand"] = field(default_factory=list["_Strand"])

    @property
    def nodes(self) -> list[str]:
        return [*self.own, *(end for edge in self.edges for end in (edge.source, edge.target))]


@dataclass(frozen=True)
class Layout:
    bounds: dict[str, Bounds]
    routes: dict[Edge, tuple[Point, ...]]


def lay_out(sizes: Mapping[str, Size], edges: Sequence[Edge], row_height: float) -> Layout:
    """The first node is where the flow begins."""
    forward, loops = _split_off_loops(list(sizes), edges)
    chains = _loop_chains(edges, loops)
    in_chain = {node for chain in chains for node in chain.own}
    onward: dict[str, list[Edge]] = {node: [] for node in sizes if node not in in_chain}
    for edge in forward:
        if edge.source in onward and edge.target in onward:
            onward[edge.source].append(edge)
    order = _longest_last(onward)
    strands = [*_strands(order, onward), *chains]
    before: defaultdict[str, list[str]] = defaultdict(list)
    for chain in chains:
        before[chain.edges[0].source] += reversed(chain.own)
    order = [each for node in order for each in (*before[node], node)]
    _assign_rows(strands, {node: place for place, node in enumerate(order)})
    rows = {node: strand.row for strand in strands for node in strand.own}
    top = min(strand.row for strand in strands)
    heights = {strand.row: _MARGIN + (strand.row - top) * row_height for strand in strands}
    bounds = {
        node: Bounds(x, heights[rows[node]] - sizes[node][1] / 2, *sizes[node])
        for node, x in _close_up(order, strands, rows, sizes).items()
    }
    return Layout(bounds, _routes(strands, bounds, heights, rows))


def _postorder(onward: Mapping[str, list[Edge]]) -> tuple[list[str], list[Edge]]:
    """Depth first. Also gives the edges that lead back to a node on the path."""
    finished: dict[str, None] = {}
    back: list[Edge] = []
    for root in onward:
        path = {} if root in finished else {root: iter(onward[root])}
        while path:
            node = next(reversed(path))
            if (edge := next(path[node], None)) is None:
                finished[path.popitem()[0]] = None
            elif edge.target in path:
                back.append(edge)
            elif edge.target not in finished:
                path[edge.target] = iter(onward[edge.target])
    return list(finished), back


def _split_off_loops(nodes: list[str], edges: Sequence[Edge]) -> tuple[list[Edge], list[Edge]]:
    onward: dict[str, list[Edge]] = {node: [] for node in nodes}
    for edge in edges:
        onward[edge.source].append(edge)
    _, back = _postorder(onward)
    loops = set(back)
    return [edge for edge in edges if edge not in loops], back


def _loop_chains(edges: Sequence[Edge], loops: list[Edge]) -> list[_Strand]:
    """Each edge that leads back, with the plain steps before it, which then run from right to left."""
    incoming: defaultdict[str, list[Edge]] = defaultdict(list)
    leaving: defaultdict[str, int] = defaultdict(int)
    for edge in edges:
        incoming[edge.target].append(edge)
        leaving[edge.source] += 1
    chains: list[_Strand] = []
    for edge in loops:
        path = [edge]
        while (node := path[0].source) != edge.target and leaving[node] == len(incoming[node]) == 1:
            path.insert(0, incoming[node][0])
        # A loop from a node to itself has no width to run back along.
        path = [edge] if path[0].source == edge.target else path
        chains.append(_Strand(path, [each.target for each in path[:-1]], is_loop=True))
    return chains


def _longest_last(onward: dict[str, list[Edge]]) -> list[str]:
    """Sorts each node's edges, the longest way first, and gives an order that keeps branches together."""
    length: dict[str, int] = {}
    for node in _postorder(onward)[0]:
        onward[node].sort(key=lambda edge: -length[edge.target])
        length[node] = 1 + (length[onward[node][0].target] if onward[node] else 0)
    return _postorder(onward)[0][::-1]


def _strands(order: list[str], onward: Mapping[str, list[Edge]]) -> list[_Strand]:
    placed: set[str] = set()
    strands: list[_Strand] = []
    walked: set[Edge] = set()

    def follow(strand: _Strand, node: str) -> None:
        while node not in placed:
            placed.add(node)
            strand.own.append(node)
            if onward[node]:
                strand.edges.append(onward[node][0])
                node = onward[node][0].target
        walked.update(strand.edges)
        strands.append(strand)

    for node in order:
        if node not in placed:
            follow(_Strand([], []), node)
        for edge in onward[node]:
            if edge not in walked:
                follow(_Strand([edge], []), edge.target)
    return strands


def _assign_rows(strands: list[_Strand], place: Mapping[str, int]) -> None:
    """Short strands lie nearest to their parent, and each is placed with all of its own before the next."""
    owner = {node: number for number, strand in enumerate(strands) for node in strand.own}
    spans = {each: (min(at := [place[node] for node in each.nodes]), max(at) + 1) for each in strands}
    for number, strand in enumerate(strands[1:], 1):
        strands[max((owner[n] for n in strand.nodes if owner[n] < number), default=0)].children.append(strand)
    depths = {1: [0] * len(place), -1: [0] * len(place)}
    waiting = [(strands[0], 0)]
    while waiting:
        strand, side = waiting.pop()
        if side:
            first, last = spans[strand]
            depth = max(depths[side][first:last]) + 1
            depths[side][first:last] = [depth] * (last - first)
            strand.row = depth * side
        nearest_first = sorted(strand.children, key=lambda each: spans[each][1] - spans[each][0])
        waiting += [(each, side or (-1 if each.is_loop else 1)) for each in reversed(nearest_first)]


def _close_up(
    order: list[str], strands: list[_Strand], rows: Mapping[str, int], sizes: Mapping[str, Size]
) -> dict[str, float]:
    """Moves each node left, until it or one of its upright lines meets what came before."""
    reach = {node: {rows[node]} for node in order}
    room: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
    for strand in strands:
        for edge in strand.edges:
            for end, other in ((edge.source, edge.target), (edge.target, edge.source)):
                reach[end].add(strand.row)
                room[end].append((other, edge.room))
    skyline: defaultdict[int, float] = defaultdict(lambda: _MARGIN)
    lefts: dict[str, float] = {}
    for node in order:
        width, crossed = sizes[node][0], range(min(reach[node]), max(reach[node]) + 1)
        labelled = (lefts[other] + sizes[other][0] + needed for other, needed in room[node] if other in lefts)
        lefts[node] = max(*(skyline[row] + _GAP for row in crossed), *labelled, _MARGIN)
        skyline.update(dict.fromkeys(crossed, lefts[node] + width))
    return lefts


def _routes(
    strands: list[_Strand],
    bounds: Mapping[str, Bounds],
    heights: Mapping[int, float],
    rows: Mapping[str, int],
) -> dict[Edge, tuple[Point, ...]]:
    uses = {
        (node, strand.row > rows[node], is_source)
        for strand in strands
        for edge in strand.edges
        for node, is_source in ((edge.source, True), (edge.target, False))
        if strand.row != rows[node]
    }

    def end(node: str, other: str, row: int, *, is_source: bool) -> list[Point]:
        box, is_below = bounds[node], row > rows[node]
        if row == rows[node]:
            return [(box.right if bounds[other].x > box.x else box.x, heights[row])]
        # Lines in and out of one side must not lie on each other.
        shift = _PORT * (1 if is_source else -1) if (node, is_below, not is_source) in uses else 0
        return [(box.centre[0] + shift, y) for y in (box.bottom if is_below else box.y, heights[row])]

    return {
        edge: (
            *end(edge.source, edge.target, strand.row, is_source=True),
            *end(edge.target, edge.source, strand.row, is_source=False)[::-1],
        )
        for strand in strands
        for edge in strand.edges
    }


def level_part(route: Sequence[Point]) -> tuple[Point, Point]:
    return next(((a, b) for a, b in pairwise(route) if a[1] == b[1]), (route[0], route[1]))
