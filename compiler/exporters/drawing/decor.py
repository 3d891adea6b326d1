"""What a user drew beside the flow: pools, lanes, notes, groups and data objects."""

import copy

from lxml import etree

from ....runtimes.models.diagrams import Bounds, Diagram
from ....runtimes.models.xml import NAMESPACES, Element, child, parse_xml, tag_of

_DATA = ("dataObject", "dataObjectReference", "dataStoreReference")
_ARTIFACTS = ("textAnnotation", "association", "group")
_STANDARD = tuple(f"{{{NAMESPACES[prefix]}}}" for prefix in ("bpmn", "bpmndi", "dc", "di"))


class Decor:
    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.root = parse_xml((diagram.source or "<definitions/>").encode())
        self.by_id = {each.get("id", ""): each for each in self.root.iter("*")}
        self.drawn = {
            each.get("bpmnElement", ""): each for each in self.root.iter("{*}BPMNShape", "{*}BPMNEdge")
        }
        self.frames = self._bounds_of(("lane", "participant"))
        self.obstacles = self._bounds_of((*_DATA, "textAnnotation"))

    def _bounds_of(self, tags: tuple[str, ...]) -> list[Bounds]:
        shapes = (self.drawn.get(key) for key, each in self.by_id.items() if tag_of(each) in tags)
        boxes = (shape.find("{*}Bounds") for shape in shapes if shape is not None)
        return [
            Bounds(*(float(box.get(side, 0)) for side in Bounds._fields)) for box in boxes if box is not None
        ]

    def copy_lanes(self, target: Element, holder: str | None) -> None:
        """A new node joins the lane of the node that it belongs to."""
        for lanes in self._copy(target, holder or self.diagram.process_id, ("laneSet",)):
            for reference in list(lanes.iter("{*}flowNodeRef")):
                reference.text = (reference.text or "").strip()
                for node in self.diagram.nodes.values():
                    if node.id not in self.by_id and node.beside == reference.text:
                        added = copy.deepcopy(reference)
                        added.text = node.id
                        reference.addnext(added)

    def copy_data_links(self, target: Element, node: str) -> None:
        self._copy(
            target, node, ("ioSpecification", "property", "dataInputAssociation", "dataOutputAssociation")
        )

    def copy_rest(self, target: Element, holder: str | None, *, with_data: bool) -> None:
        self._copy(target, holder or self.diagram.process_id, _DATA if with_data else ())
        self._copy(target, holder or self.diagram.process_id, _ARTIFACTS)

    def copy_surroundings(self, root: Element, process_id: str) -> str | None:
        """Copies what stands beside the process, and gives the id of its collaboration."""
        for each in self.root.iterchildren("{*}itemDefinition", "{*}dataStore", "{*}category"):
            root.append(_plain(each))
        pools = [
            p for p in self.root.iter("{*}participant") if p.get("processRef") == self.diagram.process_id
        ]
        if not pools or (collaboration := pools[0].getparent()) is None:
            return None
        copied = child(root, "bpmn:collaboration", id=collaboration.get("id"))
        child(
            copied,
            "bpmn:participant",
            id=pools[0].get("id"),
            name=pools[0].get("name"),
            processRef=process_id,
        )
        self._copy(copied, collaboration.get("id"), _ARTIFACTS)
        return copied.get("id")

    def copy_drawing(self, root: Element, plane: Element) -> None:
        """Draws all that was copied, without the links whose other end was not."""
        present = {each.get("id") for each in root.iter("*")}
        for link in list(root.iter("{*}association")):
            if not {link.get("sourceRef"), link.get("targetRef")} <= present:
                present.discard(link.get("id"))
                next(link.iterancestors()).remove(link)
        ours = {*self.diagram.nodes, *(flow.id for flow in self.diagram.flows)}
        for position, key in enumerate(key for key in self.drawn if key in present and key not in ours):
            drawn = _plain(self.drawn[key])
            plane.insert(position if tag_of(drawn) == "BPMNShape" else len(plane), drawn)

    def _copy(self, target: Element, holder: str | None, tags: tuple[str, ...]) -> list[Element]:
        originals = self.by_id[holder] if holder and holder in self.by_id else ()
        copies = [_plain(each) for each in originals if tag_of(each) in tags]
        target.extend(copies)
        return copies


def _plain(element: Element) -> Element:
    """A copy without what belongs to one tool, and without references to styles and types that stay behind."""
    copied = copy.deepcopy(element)
    etree.strip_elements(copied, "{*}extensionElements", "{*}extension")
    for each in copied.iter("*"):
        for name in each.keys():  # noqa: SIM118
            is_foreign = name.startswith("{") and not name.startswith(_STANDARD)
            if is_foreign or name in ("labelStyle", "structureRef"):
                del each.attrib[name]
    etree.cleanup_namespaces(copied)
    return copied
