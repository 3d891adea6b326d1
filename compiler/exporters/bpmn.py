"""Prints a laid-out flow graph as BPMN 2.0. A target adds what its engine needs."""

from collections import Counter
from collections.abc import Mapping
from typing import ClassVar

from ...runtimes.errors import ExportError
from ...runtimes.models.diagrams import Bounds, Diagram, Flow, Node
from ...runtimes.models.xml import NAMESPACES, Element, assign, child, document
from .drawing.decor import Decor

_TAGS = {
    "start": "startEvent",
    "end": "endEvent",
    "event": "intermediateThrowEvent",
    "task": "userTask",
    "exclusive": "exclusiveGateway",
    "parallel": "parallelGateway",
    "subprocess": "subProcess",
    "rule": "businessRuleTask",
    "ask": "userTask",
    "script": "scriptTask",
}


class BpmnPrinter:
    namespaces: ClassVar[Mapping[str, str]] = {}
    tags: ClassVar[Mapping[str, str]] = _TAGS
    # A drawing's data objects and kinds of task mean something to an engine, which ours must not change.
    is_executable: ClassVar[bool] = False

    def __init__(self, name: str, diagram: Diagram) -> None:
        self.name, self.diagram = name, diagram
        self.decor = Decor(diagram)
        self.incoming, self.outgoing = diagram.flows_by("target"), diagram.flows_by("source")

    def extend_process(self, process: Element) -> None:
        """Adds what comes before the process's nodes."""

    def finish_process(self, process: Element) -> None:
        """Adds what comes after its flows."""

    def extend_node(self, element: Element, node: Node) -> None:
        """Adds what comes before a node's flows."""

    def finish_node(self, element: Element, node: Node) -> None:
        """Adds what comes after them."""

    def condition(self, flow: Flow) -> str | None:
        return None

    def document(self) -> Element:
        header = {"id": f"definitions.{self.name}", "targetNamespace": "urn:caseloom", "exporter": "Caseloom"}
        root = document("bpmn:definitions", NAMESPACES | dict(self.namespaces), header)
        collaboration = self.decor.copy_surroundings(root, self.name)
        executable = str(self.is_executable).lower()
        process = child(root, "bpmn:process", id=self.name, name=self.name, isExecutable=executable)
        self.extend_process(process)
        self._contents(process, None)
        for page in dict.fromkeys([None, *(node.page for node in self.diagram.nodes.values())]):
            self._page(root, page, page or collaboration or self.name)
        for key, uses in Counter(each.get("id") for each in root.iter("{%s}*" % NAMESPACES["bpmn"])).items():  # noqa: UP031
            if key and uses > 1:
                raise ExportError(f"two elements of the BPMN would have the id `{key}`", "rename the block")
        return root

    def _contents(self, holder: Element, parent: str | None) -> None:
        self.decor.copy_lanes(holder, parent)
        for node in self.diagram.nodes.values():
            if node.parent == parent:
                self._node(holder, node)
        for flow in self.diagram.flows:
            if self.diagram.nodes[flow.source].parent == parent:
                element = child(holder, "bpmn:sequenceFlow", id=flow.id, name=flow.name or None)
                assign(element, {"sourceRef": flow.source, "targetRef": flow.target})
                if condition := self.condition(flow):
                    child(
                        element,
                        "bpmn:conditionExpression",
                        condition,
                        **{"xsi:type": "bpmn:tFormalExpression"},
                    )
        if parent is None:
            self.finish_process(holder)
        self.decor.copy_rest(holder, parent, with_data=not self.is_executable)

    def _node(self, holder: Element, node: Node) -> None:
        tag = node.element if node.element and not self.is_executable else self.tags[node.kind]
        element = child(holder, f"bpmn:{tag}", id=node.id, name=node.name or None)
        if node.documentation:
            child(element, "bpmn:documentation", node.documentation)
        self.extend_node(element, node)
        for side, flows in (("incoming", self.incoming), ("outgoing", self.outgoing)):
            for flow in flows[node.id]:
                child(element, f"bpmn:{side}", flow.id)
        if not self.is_executable:
            self.decor.copy_data_links(element, node.id)
        self.finish_node(element, node)
        if node.kind == "subprocess":
            self._contents(element, node.id)

    def _page(self, root: Element, page: str | None, subject: str) -> None:
        nodes = self.diagram.nodes
        drawing = child(root, "bpmndi:BPMNDiagram", id=f"{subject}.diagram")
        plane = child(drawing, "bpmndi:BPMNPlane", id=f"{subject}.plane", bpmnElement=subject)
        opened = {node.parent for node in nodes.values() if node.parent != node.page}
        for node in nodes.values():
            if node.page == page and node.bounds:
                shape = child(plane, "bpmndi:BPMNShape", id=f"{node.id}.shape", bpmnElement=node.id)
                assign(shape, {"isMarkerVisible": "true"} if node.kind == "exclusive" else {})
                assign(shape, {"isExpanded": "true"} if node.id in opened else {})
                _bounds(shape, node.bounds, node.label)
        for flow in self.diagram.flows:
            if nodes[flow.source].page == page:
                edge = child(plane, "bpmndi:BPMNEdge", id=f"{flow.id}.edge", bpmnElement=flow.id)
                for x, y in flow.waypoints:
                    child(edge, "di:waypoint", x=x, y=y)
                _bounds(edge, None, flow.label)
        if page is None:
            self.decor.copy_drawing(root, plane)


def _bounds(element: Element, bounds: Bounds | None, label: Bounds | None) -> None:
    if bounds:
        child(element, "dc:Bounds", **bounds._asdict())
    if label:
        child(child(element, "bpmndi:BPMNLabel"), "dc:Bounds", **label._asdict())


def extensions(element: Element) -> Element:
    found = element.find("{*}extensionElements")
    return child(element, "bpmn:extensionElements") if found is None else found
