"""A process as BPMN draws it: nodes and flows, with coordinates."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .expressions import Expression

# An `ask` is the user task in which a person takes a choice, and an `event` a plain milestone.
NodeKind = Literal[
    "start", "end", "event", "task", "exclusive", "parallel", "subprocess", "rule", "ask", "script"
]
Point = tuple[float, float]
# Ends the id of the documentation that holds a gateway's rules.
RULES = ".rules"


class Bounds(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def grown(self, margin: float) -> "Bounds":
        return Bounds(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def overlaps(self, other: "Bounds") -> bool:
        return (
            self.x < other.right and other.x < self.right and self.y < other.bottom and other.y < self.bottom
        )

    @classmethod
    def around(cls, *points: Point) -> "Bounds":
        xs, ys = [x for x, _ in points], [y for _, y in points]
        return cls(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


@dataclass
class Node:
    id: str
    kind: NodeKind
    name: str = ""
    # The subprocess that holds it.
    parent: str | None = None
    # The drawn node that it was added beside.
    beside: str | None = None
    # The BPMN element that a user drew, if that says more than the kind: "serviceTask", say.
    element: str | None = None
    documentation: str = ""
    # A choice's rules in words, which each export writes anew.
    rules: str = ""
    bounds: Bounds | None = None
    label: Bounds | None = None
    # The collapsed subprocess on whose own page it is drawn.
    page: str | None = None


@dataclass
class Flow:
    id: str
    source: str
    target: str
    name: str = ""
    # The transition that it stands for, if it leaves a choice.
    branch: str | None = None
    condition: Expression | None = None
    waypoints: tuple[Point, ...] = ()
    label: Bounds | None = None

    def reconnect(self, source: str, target: str) -> None:
        """It then has to be drawn again."""
        self.source, self.target, self.waypoints, self.label = source, target, (), None


@dataclass
class Diagram:
    nodes: dict[str, Node] = field(default_factory=dict[str, Node])
    flows: list[Flow] = field(default_factory=list[Flow])
    # The file that a user drew, for its pools, lanes, notes and data objects.
    source: str | None = None
    process_id: str | None = None

    def add(self, node: Node) -> Node:
        self.nodes[node.id] = node
        return node

    def flows_by(self, end: Literal["source", "target"]) -> defaultdict[str, list[Flow]]:
        found: defaultdict[str, list[Flow]] = defaultdict(list)
        for flow in self.flows:
            found[getattr(flow, end)].append(flow)
        return found
