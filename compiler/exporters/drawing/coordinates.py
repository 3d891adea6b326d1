"""Gives a flow graph's nodes, flows and labels their coordinates."""

import textwrap

from ....runtimes.models.diagrams import Bounds, Diagram, Flow, Node
from .fitting import fit_in
from .layout import Edge, Size, lay_out, level_part

_ROW_HEIGHT = 130
_LABEL_WIDTH, _LINE_HEIGHT = 90, 14


def draw(diagram: Diagram) -> Diagram:
    """What the user drew stays where it is."""
    sizes = {key: _size(node) for key, node in diagram.nodes.items()}
    fresh = [flow for flow in diagram.flows if not flow.waypoints]
    new_nodes = [node for node in diagram.nodes.values() if not node.bounds]
    _lay_out(diagram, sizes)
    if len(new_nodes) < len(diagram.nodes):
        fit_in(diagram, sizes)
    for flow in fresh:
        flow.label = _beside_start(flow) if flow.name else None
    ports = {point for flow in diagram.flows for point in (flow.waypoints[0], flow.waypoints[-1])}
    for node in new_nodes:
        if node.name and node.bounds and node.bounds.width < 100:
            node.label = _beside_node(node.name, node.bounds, ports)
    return diagram


def _lay_out(diagram: Diagram, sizes: dict[str, Size]) -> None:
    """A process or subprocess of which nothing is drawn is laid out on a page of its own."""
    drawn = {node.parent for node in diagram.nodes.values() if node.bounds}
    for page in dict.fromkeys(node.parent for node in diagram.nodes.values() if node.parent not in drawn):
        nodes = sorted(
            (n for n in diagram.nodes.values() if n.parent == page), key=lambda n: n.kind != "start"
        )
        flows = [flow for flow in diagram.flows if diagram.nodes[flow.source].parent == page]
        edges = [Edge(flow.source, flow.target, _label_size(flow.name)[0] + 20) for flow in flows]
        layout = lay_out({node.id: sizes[node.id] for node in nodes}, edges, _ROW_HEIGHT)
        for node in nodes:
            node.bounds, node.page = layout.bounds[node.id], page
        for flow, edge in zip(flows, edges, strict=True):
            flow.waypoints = layout.routes[edge]


def _size(node: Node) -> Size:
    if node.kind in ("start", "end", "event"):
        return 36, 36
    if node.kind in ("exclusive", "parallel"):
        return 50, 50
    # A third line would run into the task's icon.
    fitting = (width for width in range(100, 300, 20) if len(textwrap.wrap(node.name, (width - 8) // 7)) <= 2)
    longest_word = max(map(len, node.name.split()), default=0)
    return min(max(next(fitting, 300), 20 * ((longest_word * 7 + 35) // 20)), 300), 80


def _label_size(text: str) -> Size:
    lines = textwrap.wrap(text, 14)
    return min(_LABEL_WIDTH, 7 * max(map(len, lines), default=0)), _LINE_HEIGHT * len(lines)


def _beside_start(flow: Flow) -> Bounds:
    (x, y), (onward, _) = level_part(flow.waypoints)
    width, height = _label_size(flow.name)
    return Bounds(x + 8 if onward >= x else x - 8 - width, y - height - 4, width, height)


def _beside_node(text: str, box: Bounds, ports: set[tuple[float, float]]) -> Bounds:
    """On a side that no flow uses, or else at a corner."""
    (width, height), (x, _) = _label_size(text), box.centre
    if (x, box.bottom) not in ports:
        return Bounds(x - width / 2, box.bottom + 6, width, height)
    if (x, box.y) not in ports:
        return Bounds(x - width / 2, box.y - height - 6, width, height)
    return Bounds(x + 8, box.bottom - 2, width, height)
