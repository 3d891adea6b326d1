"""Fits new nodes and flows into a user's drawing, moving nothing that is there."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice, pairwise

from ....runtimes.models.diagrams import Bounds, Diagram, Flow, Node, Point
from .decor import Decor
from .layout import Size

_STEP, _CLEARANCE = 20, 14
# What a route is charged, as a length: for a bend, for crossing a line or label, and for sharing a port.
_BEND, _CROSSING, _SHARED_PORT = 40, 60, 300
# How far from its neighbour a node may go in order to stay in the same lane, pool or subprocess.
_NEAR_RINGS = 25
_SPOTS_COMPARED = 150
# A route stays this near to its ends, so the size of the drawing does not matter.
_DETOUR = 200


def fit_in(diagram: Diagram, sizes: Mapping[str, Size]) -> None:
    decor = Decor(diagram)
    waiting = {key: node for key, node in diagram.nodes.items() if not node.bounds}
    while waiting:
        node, anchor = next(_beside_placed(diagram, waiting))
        node.page = anchor.page
        node.bounds = _free_spot(diagram, decor, node, anchor, sizes[node.id])
        del waiting[node.id]
    for flow in diagram.flows:
        if not flow.waypoints:
            flow.waypoints = _route(diagram, decor, flow)


def _beside_placed(diagram: Diagram, waiting: dict[str, Node]) -> Iterator[tuple[Node, Node]]:
    """A node and a neighbour that has its place. Added nodes spread out from the one that they belong to."""
    pairs = [(diagram.nodes[flow.source], diagram.nodes[flow.target]) for flow in diagram.flows]
    pairs += [pair[::-1] for pair in pairs]
    ready = [(node, anchor) for node, anchor in pairs if node.id in waiting and anchor.bounds]
    yield from (each for each in ready if each[0].beside in (each[1].id, each[1].beside or each[1].id))
    yield from ready
    node = next(iter(waiting.values()))
    yield node, next(each for each in diagram.nodes.values() if each.bounds and each.parent == node.parent)


def _shapes(diagram: Diagram, decor: Decor, near: Node) -> list[Bounds]:
    """What is in the way on a node's page. The subprocesses around it are not."""
    around, holder = set[str](), near.parent
    while holder:
        around.add(holder)
        holder = diagram.nodes[holder].parent
    nodes = [node for node in diagram.nodes.values() if node.page == near.page and node.id not in around]
    return [*(node.bounds for node in nodes if node.bounds), *(decor.obstacles if near.page is None else ())]


def _marks(diagram: Diagram, page: str | None) -> list[Bounds]:
    """A page's lines and labels."""
    flows = [flow for flow in diagram.flows if diagram.nodes[flow.source].page == page]
    nodes = [node for node in diagram.nodes.values() if node.page == page]
    lines = [Bounds.around(*part).grown(6) for flow in flows for part in pairwise(flow.waypoints)]
    return [*lines, *(each.label for each in (*flows, *nodes) if each.label)]


def _distance(a: Point, b: Point) -> float:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def _free_spot(diagram: Diagram, decor: Decor, node: Node, anchor: Node, size: Size) -> Bounds:
    assert anchor.bounds
    (x, y), (width, height) = anchor.bounds.centre, size
    occupied = [box.grown(3 * _CLEARANCE) for box in _shapes(diagram, decor, anchor)]
    occupied += _marks(diagram, anchor.page)
    frames = [*(decor.frames if anchor.page is None else ())]
    if anchor.parent and anchor.parent != anchor.page and (holder := diagram.nodes[anchor.parent].bounds):
        frames.append(holder)
    frames = [frame for frame in frames if frame.overlaps(Bounds(x, y, 0, 0))]
    ends = [(flow.source, flow.target) for flow in diagram.flows if node.id in (flow.source, flow.target)]
    neighbours = [box.centre for pair in ends for key in pair if (box := diagram.nodes[key].bounds)]

    def free(radii: Iterable[int], frames: list[Bounds]) -> Iterator[Bounds]:
        middle = Bounds(x - width / 2, y - height / 2, width, height)
        for radius in radii:
            nearby = list(filter(middle.grown(radius * _STEP).overlaps, occupied))
            for a, b in _ring(radius):
                spot = middle._replace(x=middle.x + a * _STEP, y=middle.y + b * _STEP)
                if all(_holds(each, spot) for each in frames) and not any(map(spot.overlaps, nearby)):
                    yield spot

    def cost(spot: Bounds) -> float:
        """A neighbour that is not in line needs a bend."""
        (a, b), points = spot.centre, (*neighbours, (x, y))
        return sum(_distance((a, b), each) + _BEND * (a != each[0] and b != each[1]) for each in points)

    near = [*islice(free(range(_NEAR_RINGS), frames), _SPOTS_COMPARED)]
    return min(near or islice(free(count(), []), _SPOTS_COMPARED), key=cost)


def _ring(radius: int) -> list[tuple[int, int]]:
    steps = range(-radius, radius + 1)
    return sorted({at for side in (-radius, radius) for step in steps for at in ((side, step), (step, side))})


def _holds(frame: Bounds, spot: Bounds) -> bool:
    """A lane has its name along its left edge."""
    return (
        frame.x + 30 <= spot.x
        and spot.right <= frame.right
        and frame.y <= spot.y
        and spot.bottom <= frame.bottom
    )


def _ports(box: Bounds) -> dict[Point, Point]:
    """The middle of each side, by the point just outside it."""
    (x, y), wide = box.centre, box.grown(_CLEARANCE)
    return {
        (wide.x, y): (box.x, y),
        (wide.right, y): (box.right, y),
        (x, wide.y): (x, box.y),
        (x, wide.bottom): (x, box.bottom),
    }


def _route(diagram: Diagram, decor: Decor, flow: Flow) -> tuple[Point, ...]:
    """The shortest way with few bends and crossings, along the lines that pass just outside the shapes."""
    source, target = diagram.nodes[flow.source], diagram.nodes[flow.target]
    assert source.bounds and target.bounds
    starts, goals = _ports(source.bounds), _ports(target.bounds)
    area = Bounds.around(*starts, *goals).grown(_DETOUR)
    shapes = list(filter(area.overlaps, _shapes(diagram, decor, source)))
    marks = list(filter(area.overlaps, _marks(diagram, source.page)))
    wide = [box.grown(_CLEARANCE) for box in shapes]
    shapes = [box.grown(5) for box in shapes]
    points = [*starts, *goals, *((box.x, box.y) for box in wide), *((box.right, box.bottom) for box in wide)]
    xs, ys = (sorted({point[axis] for point in points}) for axis in (0, 1))
    tips = [tip for other in diagram.flows for tip in other.waypoints[:1] + other.waypoints[-1:]]
    tips = [(x, y) for x, y in tips if area.x < x < area.right]
    taken = {
        port for port in (*starts.values(), *goals.values()) if any(_distance(port, t) < 10 for t in tips)
    }

    queue: list[tuple[float, float, tuple[Point, ...]]] = sorted(
        (0, _SHARED_PORT * (port in taken), (port, point)) for point, port in starts.items()
    )
    seen: set[tuple[Point, bool]] = set()
    while queue:
        _, cost, path = heapq.heappop(queue)
        here = x, y = path[-1]
        is_level = y == path[-2][1]
        if goals.get(path[-2]) == here:
            return tuple(
                b for a, b, c in zip((None, *path), path, (*path[1:], None), strict=False) if _bends(a, b, c)
            )
        if (here, is_level) in seen:
            continue
        seen.add((here, is_level))
        column, row = xs.index(x), ys.index(y)
        onward = [(each, y) for each in xs[max(column - 1, 0) : column + 2]]
        onward += [(x, each) for each in ys[max(row - 1, 0) : row + 2]]
        clear = [p for p in onward if p != here and not any(map(Bounds.around(p, here).overlaps, shapes))]
        for point in (*clear, *([goals[here]] if here in goals else [])):
            total = cost + _distance(here, point) + _BEND * ((point[1] == y) != is_level)
            total += _CROSSING * any(map(Bounds.around(point, here).overlaps, marks)) + _SHARED_PORT * (
                point in taken
            )
            left = min(_distance(point, port) for port in goals.values())
            heapq.heappush(queue, (total + left, total, (*path, point)))
    return source.bounds.centre, target.bounds.centre


def _bends(before: Point | None, point: Point, after: Point | None) -> bool:
    return not before or not after or (before[1] == point[1]) != (point[1] == after[1])
