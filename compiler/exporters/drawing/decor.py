"""What a user drew beside the flow: pools, lanes, notes, data objects, and each step's details."""

import copy
from collections.abc import Collection

from lxml import etree

from ....runtimes.models.diagrams import Bounds, Diagram, Node
from ....runtimes.models.importing.bpmn_diagram import bounds_of
from ....runtimes.models.importing.bpmn_support import BPMN, local, pools_of
from ....runtimes.models.xml import Element, child, tag_of
from ....runtimes.models.xml_files import parse_xml

_DATA = ("dataObject", "dataObjectReference", "dataStoreReference")
_ARTIFACTS = ("textAnnotation", "association", "group")
_ROLES = ("resourceRole", "performer", "humanPerformer", "potentialOwner")
_SHARED = ("itemDefinition", "dataStore", "message", "signal", "resource", "interface", "error", "globalTask")
_DETAILS = (
    *("ioSpecification", "property", "dataInputAssociation", "dataOutputAssociation", *_ROLES),
    *("dataInput", "dataOutput", "inputSet", "outputSet", "rendering", "script"),
    *(f"{each}EventDefinition" for each in ("message", "timer", "signal", "conditional", "terminate")),
)
_STEP_ATTRIBUTES = ("implementation", "scriptFormat", "calledElement", "messageRef", "operationRef")
# These point at styles, shapes, types and code that stay behind.
_OUTSIDE = ("labelStyle", "sourceElement", "targetElement", "structureRef", "implementationRef")
_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"


class Decor:
    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.root = parse_xml((diagram.source or "<definitions/>").encode())
        self.by_id = {key: each for each in self.root.iter(f"{BPMN}*") if (key := each.get("id"))}
        self.process = next((each for each in self.root.iter(f"{BPMN}process") if self._is_ours(each)), None)
        # An element may be drawn on several pages, and the first counts.
        self.drawn: dict[str, Element] = {}
        for each in self.root.iter("{*}BPMNShape", "{*}BPMNEdge"):
            self.drawn.setdefault(local(each.get("bpmnElement")), each)
        self.frames = self._bounds_of(("lane", "participant"))
        self.obstacles = self._bounds_of((*_DATA, "textAnnotation"))

    def _is_ours(self, process: Element) -> bool:
        return process.get("id") == self.diagram.process_id

    def _bounds_of(self, tags: tuple[str, ...]) -> list[Bounds]:
        shapes = (self.drawn.get(key) for key, each in self.by_id.items() if tag_of(each) in tags)
        return [box for each in shapes if each is not None and (box := bounds_of(each.find("{*}Bounds")))]

    def drawing_id(self, key: str, suffix: str) -> str:
        return (self.drawn[key].get("id") if key in self.drawn else None) or f"{key}.{suffix}"

    def default_flow(self, node: str) -> str | None:
        """The flow that the user marked as a choice's default."""
        drawn = self.by_id.get(self._drawn_node(self.diagram.nodes[node]))
        key = None if drawn is None else drawn.get("default")
        return key if any(flow.id == key and flow.source == node for flow in self.diagram.flows) else None

    def _drawn_node(self, node: Node) -> str:
        while node.id not in self.by_id and node.beside:
            node = self.diagram.nodes[node.beside]
        return node.id

    def copy_documentation(self, target: Element, key: str | None) -> None:
        self._copy(target, key, ("documentation",))

    def copy_lanes(self, target: Element, holder: str | None) -> None:
        """A new node joins the lane of the node that it belongs to."""
        nodes = self.diagram.nodes.values()
        for lanes in self._copy(target, holder, ("laneSet",)):
            for lane in list(lanes.iter(f"{BPMN}lane")):
                references = lane.findall(f"{BPMN}flowNodeRef")
                members = {local(each.text) for each in references}
                for reference in references:
                    lane.remove(reference)
                for node in (each for each in nodes if self._drawn_node(each) in members):
                    child(lane, "bpmn:flowNodeRef", node.id)
                lane.extend(lane.findall(f"{BPMN}childLaneSet"))

    def copy_details(self, target: Element, node: str) -> None:
        """Who does a step, what data it has, and what it runs or sends."""
        self._copy(target, node, _DETAILS)
        for name in _STEP_ATTRIBUTES if node in self.by_id else ():
            if value := self.by_id[node].get(name):
                target.set(name, value if name in ("implementation", "scriptFormat") else local(value))

    def copy_process_data(self, target: Element) -> None:
        self._copy(target, None, ("ioSpecification", "property"))

    def copy_rest(self, target: Element, holder: str | None, *, with_data: bool) -> None:
        self._copy(target, holder, _DATA if with_data else ())
        self._copy(target, holder, _ARTIFACTS)
        self._copy(target, holder, _ROLES if with_data and holder is None else ())

    def copy_surroundings(self, root: Element, process_id: str, *, with_data: bool) -> str | None:
        """Copies what stands beside the process, and gives the id of its collaboration."""
        for each in self.root.iterchildren(*(BPMN + tag for tag in ("category", *_SHARED * with_data))):
            self._append(root, each)
        pools = [] if self.process is None else pools_of(self.process)
        if not pools:
            return None
        pool, collaboration = pools[0], next(pools[0].iterancestors())
        key = collaboration.get("id", f"{process_id}.collaboration")
        copied = child(root, "bpmn:collaboration", id=key, name=collaboration.get("name"))
        self._copy(copied, key, ("documentation",))
        participant = child(copied, "bpmn:participant", id=pool.get("id"), name=pool.get("name"))
        participant.set("processRef", process_id)
        self._copy(participant, pool.get("id", ""), ("documentation",))
        self._copy(copied, key, _ARTIFACTS)
        return key

    def copy_drawings(self, root: Element, planes: dict[str | None, Element]) -> None:
        """Draws all that was copied, each on its page, without the links whose other end was not."""
        present = {each.get("id") for each in root.iter(f"{BPMN}*")} - {None}
        for link in list(root.iter(f"{BPMN}association")):
            if not {link.get("sourceRef"), link.get("targetRef")} <= present:
                present.discard(link.get("id"))
                next(link.iterancestors()).remove(link)
        ours = {*self.diagram.nodes, *(flow.id for flow in self.diagram.flows)}
        for key in reversed([key for key in self.drawn if key in present and key not in ours]):
            page = local(next(self.drawn[key].iterancestors()).get("bpmnElement"))
            plane = planes.get(page, planes[None])
            drawn = self._append(plane, self.drawn[key])
            # Frames go first, so that they lie under the rest.
            if tag_of(self.by_id[key]) in ("participant", "lane"):
                plane.insert(0, drawn)

    def _copy(self, target: Element, holder: str | None, tags: Collection[str]) -> list[Element]:
        """With no holder, from the process."""
        original = self.process if holder is None else self.by_id.get(holder)
        parts = () if original is None else original.iterchildren(f"{BPMN}*")
        return [self._append(target, each) for each in parts if tag_of(each) in tags]

    def _append(self, target: Element, element: Element) -> Element:
        """A copy without what belongs to one tool, and whose references need none of the file's prefixes."""
        copied = copy.deepcopy(element)
        etree.strip_elements(copied, "{*}extensionElements", "{*}extension")
        for each in copied.iter("*"):
            if tag_of(each).endswith(("Ref", "Refs")):
                each.text = local(each.text)
            for name, value in each.items():
                is_reference = name.endswith("Ref") or name == "bpmnElement"
                if name == _TYPE and local(value) == "tFormalExpression":
                    each.set(name, "bpmn:tFormalExpression")
                elif is_reference and name not in _OUTSIDE and local(value) in self.by_id:
                    each.set(name, local(value))
                elif is_reference or name.startswith("{") or name in _OUTSIDE:
                    del each.attrib[name]
        target.append(copied)
        etree.cleanup_namespaces(copied)
        return copied
