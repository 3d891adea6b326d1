"""Prints a laid-out flow graph as BPMN 2.0. A target adds what its engine needs."""

from collections import Counter
from collections.abc import Mapping
from typing import ClassVar

from ...runtimes.errors import ExportError
from ...runtimes.models.diagrams import RULES, Bounds, Diagram, Flow, Node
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

    def finish_drawing(self, plane: Element) -> None:
        """Draws what `finish_process` added."""

    def extend_node(self, element: Element, node: Node) -> None:
        """Adds what comes before a node's flows."""

    def finish_node(self, element: Element, node: Node) -> None:
        """Adds what comes after them."""

    def condition(self, flow: Flow) -> str | None:
        return None

    def document(self) -> Element:
        header = {"id": f"definitions.{self.name}", "targetNamespace": "urn:caseloom", "exporter": "Caseloom"}
        root = document("bpmn:definitions", NAMESPACES | dict(self.namespaces), header)
        # An engine starts the process by the block's name. A drawing keeps its own.
        drawn = None if self.is_executable else self.decor.process
        key = self.name if drawn is None else drawn.get("id", self.name)
        collaboration = self.decor.copy_surroundings(root, key, with_data=not self.is_executable)
        process = child(root, "bpmn:process", id=key, name=self.name if drawn is None else drawn.get("name"))
        assign(process, {"isExecutable": str(self.is_executable).lower()})
        self.decor.copy_documentation(process, None)
        self.extend_process(process)
        if not self.is_executable:
            self.decor.copy_process_data(process)
        self._contents(process, None)
        pages = dict.fromkeys([None, *(node.page for node in self.diagram.nodes.values())])
        planes = {page: self._page(root, page, page or collaboration or key) for page in pages}
        self.finish_drawing(planes[None])
        self.decor.copy_drawings(root, planes)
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
                self.decor.copy_documentation(element, flow.id)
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
        if node.rules:
            child(element, "bpmn:documentation", node.rules, id=f"{node.id}{RULES}")
        default = None if self.is_executable else self.decor.default_flow(node.id)
        if default and not any(map(self.condition, self.outgoing[node.id])):
            assign(element, {"default": default})
        self.extend_node(element, node)
        for side, flows in (("incoming", self.incoming), ("outgoing", self.outgoing)):
            for flow in flows[node.id]:
                child(element, f"bpmn:{side}", flow.id)
        if not self.is_executable:
            self.decor.copy_details(element, node.id)
        self.finish_node(element, node)
        if node.kind == "subprocess":
            self._contents(element, node.id)

    def _page(self, root: Element, page: str | None, subject: str) -> Element:
        nodes = self.diagram.nodes
        drawing = child(root, "bpmndi:BPMNDiagram", id=f"{subject}.diagram")
        plane = child(drawing, "bpmndi:BPMNPlane", id=f"{subject}.plane", bpmnElement=subject)
        opened = {node.parent for node in nodes.values() if node.parent != node.page}
        for node in nodes.values():
            if node.page == page and node.bounds:
                shape = child(plane, "bpmndi:BPMNShape", id=self.decor.drawing_id(node.id, "shape"))
                assign(shape, {"bpmnElement": node.id})
                assign(shape, {"isMarkerVisible": "true"} if node.kind == "exclusive" else {})
                assign(shape, {"isExpanded": "true"} if node.id in opened else {})
                _bounds(shape, node.bounds, node.label)
        for flow in self.diagram.flows:
            if nodes[flow.source].page == page:
                edge = child(
                    plane, "bpmndi:BPMNEdge", id=self.decor.drawing_id(flow.id, "edge"), bpmnElement=flow.id
                )
                for x, y in flow.waypoints:
                    child(edge, "di:waypoint", x=x, y=y)
                _bounds(edge, None, flow.label)
        return plane


def _bounds(element: Element, bounds: Bounds | None, label: Bounds | None) -> None:
    if bounds:
        child(element, "dc:Bounds", **bounds._asdict())
    if label:
        child(child(element, "bpmndi:BPMNLabel"), "dc:Bounds", **label._asdict())


def extensions(element: Element) -> Element:
    found = element.find("{*}extensionElements")
    return child(element, "bpmn:extensionElements") if found is None else found
