"""Fits new nodes and flows into a user's drawing, moving nothing that is there."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import count, pairwise

from ....runtimes.models.diagrams import Bounds, Diagram, Node, Point
from .decor import Decor
from .layout import Size

_STEP, _CLEARANCE, _BEND = 20, 14, 40
# How far from its neighbour a node may go in order to stay in the same lane, pool or subprocess.
_NEAR_RINGS = 25


def fit_in(diagram: Diagram, sizes: Mapping[str, Size]) -> None:
    decor = Decor(diagram)
    waiting = [node for node in diagram.nodes.values() if not node.bounds]
    while waiting:
        node, anchor = next(_beside_placed(diagram, waiting))
        waiting.remove(node)
        node.page = anchor.page
        node.bounds = _free_spot(diagram, decor, anchor, sizes[node.id])
    for flow in diagram.flows:
        source, target = diagram.nodes[flow.source], diagram.nodes[flow.target]
        if not flow.waypoints and source.bounds and target.bounds:
            taken = {end for other in diagram.flows for end in other.waypoints[:1] + other.waypoints[-1:]}
            flow.waypoints = _route(source.bounds, target.bounds, _shapes(diagram, decor, source.page), taken)


def _beside_placed(diagram: Diagram, waiting: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Nodes are inserted before a gateway or after a task, so the flow that leaves them comes first."""
    pairs = [(diagram.nodes[flow.source], diagram.nodes[flow.target]) for flow in diagram.flows]
    for node, anchor in (*pairs, *(pair[::-1] for pair in pairs)):
        if node in waiting and anchor.bounds:
            yield node, anchor
    yield waiting[0], next(node for node in diagram.nodes.values() if node.bounds)


def _shapes(diagram: Diagram, decor: Decor, page: str | None) -> list[Bounds]:
    open_boxes = {node.parent for node in diagram.nodes.values() if node.parent != node.page}
    nodes = [node for node in diagram.nodes.values() if node.page == page and node.id not in open_boxes]
    return [*(node.bounds for node in nodes if node.bounds), *(decor.obstacles if page is None else ())]


def _free_spot(diagram: Diagram, decor: Decor, anchor: Node, size: Size) -> Bounds:
    assert anchor.bounds
    (x, y), (width, height) = anchor.bounds.centre, size
    flows = [flow for flow in diagram.flows if diagram.nodes[flow.source].page == anchor.page]
    occupied = [box.grown(2 * _CLEARANCE + 2) for box in _shapes(diagram, decor, anchor.page)]
    occupied += [Bounds.around(*part).grown(6) for flow in flows for part in pairwise(flow.waypoints)]
    occupied += [each.label for each in (*flows, *diagram.nodes.values()) if each.label]
    frames = [*decor.frames, *(each.bounds for each in diagram.nodes.values() if each.id == anchor.parent)]
    frames = [frame for frame in frames if frame and not anchor.page and frame.overlaps(anchor.bounds)]

    def ring(radius: int) -> list[Bounds]:
        steps = range(-radius, radius + 1)
        around = {
            (a, b) for side in (-radius, radius) for step in steps for a, b in ((side, step), (step, side))
        }
        nearest = sorted(around, key=lambda at: (abs(at[0]) + abs(at[1]), at))
        return [
            Bounds(x + a * _STEP - width / 2, y + b * _STEP - height / 2, width, height) for a, b in nearest
        ]

    def is_inside(spot: Bounds) -> bool:
        return all(
            f.x + 30 <= spot.x and spot.right <= f.right and f.y <= spot.y and spot.bottom <= f.bottom
            for f in frames
        )

    def free(spots: Iterator[Bounds]) -> Iterator[Bounds]:
        return (spot for spot in spots if not any(spot.overlaps(box) for box in occupied))

    near = free(spot for radius in range(_NEAR_RINGS) for spot in ring(radius) if is_inside(spot))
    return next(near, None) or next(free(spot for radius in count() for spot in ring(radius)))


def _ports(box: Bounds) -> dict[Point, Point]:
    """The middle of each side, by the point just outside it."""
    (x, y), wide = box.centre, box.grown(_CLEARANCE)
    return {
        (wide.x, y): (box.x, y),
        (wide.right, y): (box.right, y),
        (x, wide.y): (x, box.y),
        (x, wide.bottom): (x, box.bottom),
    }


def _route(source: Bounds, target: Bounds, shapes: list[Bounds], taken: set[Point]) -> tuple[Point, ...]:
    """The shortest way with few bends, along the lines that pass just outside the shapes."""
    starts, goals = _ports(source), _ports(target)
    corners = [
        p for box in shapes for wide in [box.grown(_CLEARANCE)] for p in (wide[:2], (wide.right, wide.bottom))
    ]
    xs, ys = (sorted({point[axis] for point in (*starts, *goals, *corners)}) for axis in (0, 1))
    queue: list[tuple[float, float, tuple[Point, ...]]] = [
        (0, 3 * _BEND * (port in taken), (port, point)) for point, port in starts.items()
    ]
    seen: set[tuple[Point, bool]] = set()
    while queue:
        _, cost, path = heapq.heappop(queue)
        (x, y), is_level = path[-1], path[-1][1] == path[-2][1]
        if goals.get(path[-2]) == path[-1]:
            return tuple(
                b for a, b, c in zip((None, *path), path, (*path[1:], None), strict=False) if _bends(a, b, c)
            )
        if ((x, y), is_level) in seen:
            continue
        seen.add(((x, y), is_level))
        column, row = xs.index(x), ys.index(y)
        onward = [(each, y) for each in xs[max(column - 1, 0) : column + 2]]
        onward += [(x, each) for each in ys[max(row - 1, 0) : row + 2]]
        clear = [
            p for p in onward if p != (x, y) and not any(Bounds.around(p, (x, y)).overlaps(b) for b in shapes)
        ]
        for point in (*clear, *([goals[x, y]] if (x, y) in goals else [])):
            total = cost + abs(point[0] - x) + abs(point[1] - y) + _BEND * ((point[1] == y) != is_level)
            total += 3 * _BEND * (point in taken)
            left = min(abs(point[0] - a) + abs(point[1] - b) for a, b in goals.values())
            heapq.heappush(queue, (total + left, total, (*path, point)))
    return source.centre, target.centre


def _bends(before: Point | None, point: Point, after: Point | None) -> bool:
    return not before or not after or (before[1] == point[1]) != (point[1] == after[1])
