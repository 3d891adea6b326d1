"""Reads a BPMN process's nodes and flows, with their coordinates."""

import math

from lxml import etree

from ...notes import remark
from ..diagrams import RULES, Bounds, Diagram, Flow, Node, NodeKind
from ..names import unused_id
from ..xml import Element, tag_of
from .bpmn_support import BPMN, KINDS, flow_elements, local
from .elements import by_id, described, quoted, refusal, tidy


class Drawing:
    """A process's diagram, with the starts and ends that BPMN lets a user leave out."""

    def __init__(self, process: Element) -> None:
        self.process, root = process, process.getroottree().getroot()
        self.elements = by_id(
            each for each in flow_elements(process) if tag_of(each) in (*KINDS, "sequenceFlow")
        )
        self.diagram = Diagram(source=etree.tostring(root, encoding="unicode"), process_id=process.get("id"))
        self._taken = {each.get("id", "") for each in root.iter()}
        self._keeps_spaces = root.get("exporter") == "Caseloom"
        for key, element in self.elements.items():
            if tag_of(element) in KINDS:
                self.diagram.add(self._node(key, element))
        self.diagram.flows = [
            self._flow(key, each) for key, each in self.elements.items() if tag_of(each) not in KINDS
        ]
        self._read_coordinates(root)
        for scope in (
            None,
            *(node.id for node in list(self.diagram.nodes.values()) if node.kind == "subprocess"),
        ):
            self._complete(scope)

    def fresh_id(self, wanted: str) -> str:
        key = unused_id(wanted, self._taken)
        self._taken.add(key)
        return key

    def add_beside(self, node: Node, kind: NodeKind, name: str = "") -> Node:
        return self.diagram.add(
            Node(self.fresh_id(f"{kind}_{node.id}"), kind, name, node.parent, beside=node.id)
        )

    def connect(self, source: Node, target: Node) -> None:
        self.diagram.flows.append(Flow(self.fresh_id(f"flow_{source.id}_{target.id}"), source.id, target.id))

    def _node(self, key: str, element: Element) -> Node:
        kind, holder = KINDS[tag_of(element)], next(element.iterancestors())
        if kind == "subprocess" and not any(
            tag_of(each) in KINDS for each in element.iterchildren(f"{BPMN}*")
        ):
            kind = "task"
        name = element.get("name", "")
        if kind == "task" and not tidy(name):
            remark(f"{described(element)} has no name, so its activity is named after its id")
            name = key
        notes = (each for each in element.iterfind(f"{BPMN}documentation") if each.get("id") != key + RULES)
        return Node(
            key,
            kind,
            tidy(name) if kind == "task" and not self._keeps_spaces else name,
            parent=None if holder is self.process else holder.get("id"),
            element=tag_of(element),
            documentation="\n".join(filter(None, ((each.text or "").strip() for each in notes))),
        )

    def _flow(self, key: str, element: Element) -> Flow:
        flow = Flow(
            key, local(element.get("sourceRef")), local(element.get("targetRef")), element.get("name", "")
        )
        for end in (flow.source, flow.target):
            if end not in self.diagram.nodes:
                raise refusal(
                    element, f"the process has no node {quoted(end)}" if end else "it has a loose end"
                )
        source, target = self.diagram.nodes[flow.source], self.diagram.nodes[flow.target]
        if source.parent != target.parent:
            raise refusal(element, "it crosses the border of a subprocess")
        if source.kind == "end" or target.kind == "start":
            raise refusal(
                element, "it leaves an end event" if source.kind == "end" else "it enters a start event"
            )
        return flow

    def _read_coordinates(self, root: Element) -> None:
        nodes, flows = self.diagram.nodes, {flow.id: flow for flow in self.diagram.flows}
        for plane in root.iterfind("{*}BPMNDiagram/{*}BPMNPlane"):
            page = local(plane.get("bpmnElement"))
            for drawn in plane:
                key = local(drawn.get("bpmnElement"))
                label = bounds_of(drawn.find("{*}BPMNLabel/{*}Bounds"))
                if key in nodes and not nodes[key].bounds and (bounds := bounds_of(drawn.find("{*}Bounds"))):
                    node = nodes[key]
                    node.bounds, node.label, node.page = bounds, label, page if page in nodes else None
                elif key in flows and not flows[key].waypoints:
                    points = [
                        (_number(each, "x"), _number(each, "y")) for each in drawn.iterfind("{*}waypoint")
                    ]
                    flows[key].waypoints, flows[key].label = (
                        (tuple(points), label) if len(points) > 1 else ((), None)
                    )

    def _complete(self, scope: str | None) -> None:
        members = [node for node in self.diagram.nodes.values() if node.parent == scope]
        incoming, outgoing = self.diagram.flows_by("target"), self.diagram.flows_by("source")
        starts = [node for node in members if node.kind == "start"]
        firsts = [node for node in members if node.kind != "start" and not incoming[node.id]]
        if len(starts) > 1:
            reason = f"a case has one start, and there is also {described(self.elements[starts[0].id])}"
            raise refusal(self.elements[starts[1].id], reason, "draw one start, and a gateway after it")
        if starts and firsts:
            raise refusal(self.elements[firsts[0].id], "no flow leads to it")
        if not starts and not firsts:
            raise refusal(self.elements[scope] if scope else self.process, "it has no start event")
        if not starts:
            start = self.add_beside(firsts[0], "start", "Start")
            for node in firsts:
                self.connect(start, node)
        for node in members:
            if node.kind != "end" and not outgoing[node.id]:
                remark(f"no flow leaves {described(self.elements[node.id])}, so its path ends there")
                self.connect(node, self.add_beside(node, "end", "End"))


def bounds_of(element: Element | None) -> Bounds | None:
    return None if element is None else Bounds(*(_number(element, side) for side in Bounds._fields))


def _number(element: Element, name: str) -> float:
    try:
        number = float(element.get(name, 0))
    except ValueError:
        number = math.nan
    if not abs(number) < 1e9:
        raise refusal(element, f"its `{name}`, {quoted(element.get(name, ''))}, is not a coordinate")
    return number
