"""PNML: strictly to the ISO grammar, or as ProM's data Petri net."""

from collections import Counter
from pathlib import Path

from ...runtimes.models.diagrams import Bounds
from ...runtimes.models.names import unused_id
from ...runtimes.models.nets import Transition
from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.tables import ROUTING_OUTPUTS
from ...runtimes.models.xml import Element, assign, child, document, write_xml
from .drawing.net_layout import lay_out_net
from .guards import PROM_GUARDS, guard_boxes, spelled_guard, variables_note
from .safe_names import safe_names
from .subjects import Subject, flow_of

_GRAMMAR = "http://www.pnml.org/version-2009/grammar"
_JAVA_CLASSES = {"number": "Double", "boolean": "Boolean", "text": "String", "date": "String"}


def write_pnml(result: Subject, name: str, folder: Path) -> None:
    write_xml(folder / "net.pnml", _Printer(name, flow_of(result), is_strict=True).document())


def write_prom(result: Subject, name: str, folder: Path) -> None:
    write_xml(folder / "net.pnml", _Printer(name, flow_of(result), is_strict=False).document())


class _Printer:
    """In the strict form, what the grammar has no word for stands in `toolspecific` elements."""

    def __init__(self, name: str, model: ProcessModel, *, is_strict: bool) -> None:
        self.name, self.model, self.net, self.is_strict = name, model, model.net, is_strict
        self.names = safe_names(model.variables, ROUTING_OUTPUTS)
        self.layout = lay_out_net(self.net)

    def document(self) -> Element:
        root = document("pnml", {"": f"{_GRAMMAR}/pnml"} if self.is_strict else {})
        kind = "ptnet" if self.is_strict else "pnmlcoremodel"
        net = child(root, "net", id=self._id("net"), type=f"{_GRAMMAR}/{kind}")
        child(child(net, "name"), "text", self.name)
        page = child(net, "page", id=self._id("page"))
        for place in self.net.places:
            element = self._node(page, "place", place, place)
            if tokens := self.net.initial.count(place):
                child(child(element, "initialMarking"), "text", str(tokens))
        for transition in self.net.transitions:
            self._transition(page, transition)
        for number, arc in enumerate(self.layout.arcs, 1):
            element = child(page, "arc", id=self._id(f"arc{number}"), source=arc.source, target=arc.target)
            if bends := arc.route[1:-1]:
                graphics = child(element, "graphics")
                for x, y in bends:
                    child(graphics, "position", x=x, y=y)
            if arc.weight > 1:
                child(child(element, "inscription"), "text", str(arc.weight))
        ours = self._ours(net)
        marking = child(child(ours if self.is_strict else net, "finalmarkings"), "marking")
        for place, tokens in Counter(self.net.final).items():
            child(child(marking, "place", idref=place), "text", str(tokens))
        child(ours, "note", variables_note(self.model, self.names))
        if not self.is_strict:
            variables = child(net, "variables")
            for name, each in self.model.variables.items():
                child(
                    child(variables, "variable", type=f"java.lang.{_JAVA_CLASSES[each.type]}"),
                    "name",
                    self.names[name],
                )
        return root

    def _id(self, wanted: str) -> str:
        return unused_id(wanted, self.layout.bounds)

    def _ours(self, parent: Element) -> Element:
        return child(parent, "toolspecific", tool="Caseloom", version="1")

    def _node(self, page: Element, tag: str, key: str, name: str) -> Element:
        element, box = child(page, tag, id=key), self.layout.bounds[key]
        child(child(element, "name"), "text", name)
        _graphics(element, box)
        return element

    def _transition(self, page: Element, transition: Transition) -> None:
        element = self._node(page, "transition", transition.id, transition.label or transition.id)
        if transition.label is None and self.is_strict:
            child(self._ours(element), "silent")
        elif transition.label is None:
            assign(element, {"invisible": "true"})
            child(element, "toolspecific", tool="ProM", version="6.4", activity="$invisible$")
        guards, read = self._guards(transition)
        guard = " && ".join(f"({each})" for each in guards) if len(guards) > 1 else "".join(guards)
        if self.is_strict:
            if guard:
                child(self._ours(element), "guard", guard)
            return
        assign(element, {"guard": guard or None})
        for name in read:
            child(element, "readVariable", self.names[name])
        for name, variable in self.model.variables.items():
            is_first = variable.at_start and set(transition.inputs) & set(self.net.initial)
            is_own = variable.activity == transition.label or variable.source in (
                "predecessor",
                "prefix",
                "derived",
            )
            if is_first or (transition.label and (transition.label in variable.set_by or is_own)):
                child(element, "writeVariable", self.names[name])

    def _guards(self, transition: Transition) -> tuple[list[str], list[str]]:
        guards: list[str] = []
        read: dict[str, None] = {}
        at = self.model.choice_at
        for choice in {at[place].id: at[place] for place in transition.inputs if place in at}.values():
            if decision := self.model.decisions.get(choice.id):
                branch = next(name for name, key in choice.branches.items() if key == transition.id)
                boxes = guard_boxes(decision.table, branch, automated_only=False)
                if {} not in boxes:
                    guards.append(spelled_guard(boxes, self.model, self.names, PROM_GUARDS))
                    read |= dict.fromkeys(name for box in boxes for name in box)
        return guards, list(read)


def _graphics(element: Element, box: Bounds) -> None:
    graphics = child(element, "graphics")
    child(graphics, "position", x=box.centre[0], y=box.centre[1])
    child(graphics, "dimension", x=round(box.width), y=round(box.height))
