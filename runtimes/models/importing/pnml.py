"""Reads a place/transition net from PNML, as ProM, WoPeD, pm4py and Caseloom write it."""

import re
from collections import Counter

from ...errors import DataError
from ...notes import remark
from ...wording import counted, listing
from ..cells import ValueType
from ..names import identifier, unused_id
from ..nets import Marking, Net, Transition
from ..processes import ProcessModel
from ..xml import Element, tag_of
from .elements import described, name_of, pick, quoted, refusal
from .options import ProcessFileOptions
from .routing import Router, read_note

MAX_TOKENS = 1000
_OURS = '{*}toolspecific[@tool="Caseloom"]'
_WOPED = '{*}toolspecific[@tool="WoPeD"]'
_REFERENCES = ("referencePlace", "referenceTransition")
_HIGH_LEVEL = ("hlinscription", "hlinitialMarking", "condition")
_JAVA_TYPES: dict[str, ValueType] = {
    **dict.fromkeys(("Double", "Float", "Long", "Integer"), "number"),
    "Boolean": "boolean",
    "String": "text",
    "Date": "date",
}


def read_pnml(root: Element, options: ProcessFileOptions) -> ProcessModel:
    nets = [(each, [name_of(each)]) for each in root.iterfind("{*}net")]
    reader = _NetReader(pick(nets, options.process, "process"))
    model = ProcessModel(net=reader.net())
    guards = {key: text for key, each in reader.transitions.items() if (text := _guard(each))}
    if options.conditions == "read":
        return _with_guards(model, reader, guards)
    if guards:
        remark(f"ignored {counted(len(guards), 'guard')}")
    return model


class _NetReader:
    def __init__(self, element: Element) -> None:
        self.element = element
        self.nodes = self._nodes()
        # Other formats take only ids that are XML names, which pm4py's are not.
        self.ids: dict[str, str] = {}
        taken = set(self.nodes)
        for key in self.nodes:
            is_valid = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_.-]*", key)
            self.ids[key] = key if is_valid else unused_id(identifier(key), taken)
            taken.add(self.ids[key])
        # WoPeD draws a subprocess as a transition, and spells it out on a page with the same id.
        pages = {each.get("id") for each in element.iter("{*}page") if each.find("{*}net") is not None}
        self.places, self.transitions = (
            {
                self.ids[key]: each
                for key, each in self.nodes.items()
                if tag_of(each) == tag and key not in pages
            }
            for tag in ("place", "transition")
        )

    def _contents(self, *tags: str) -> list[Element]:
        found = self.element.iter(*(f"{{*}}{tag}" for tag in tags))
        return [each for each in found if tag_of(next(each.iterancestors())) in ("net", "page")]

    def _nodes(self) -> dict[str, Element]:
        nodes: dict[str, Element] = {}
        for each in self._contents("place", "transition", *_REFERENCES):
            if not (key := each.get("id")):
                raise refusal(each, "it has no id")
            first = nodes.setdefault(key, each)
            # A WoPeD subprocess repeats the places before and after it.
            is_repeat = tag_of(each) == tag_of(first) == "place" and each.getparent() is not first.getparent()
            if first is not each and not is_repeat:
                raise refusal(each, f"{described(first)} has the same id")
        return nodes

    def net(self) -> Net:
        if not self.transitions:
            raise refusal(self.element, "it has no transition")
        for each in self._contents("place", "transition", "arc"):
            if any(tag_of(part) in _HIGH_LEVEL for part in each):
                raise refusal(each, "it belongs to a high-level net, whose tokens carry values")
        inputs, outputs = self._arcs()
        transitions = tuple(
            Transition(
                id=key,
                label=self._label(each, inputs[key]),
                inputs=tuple(inputs[key]),
                outputs=tuple(outputs[key]),
            )
            for key, each in self.transitions.items()
        )
        if any(
            self.element.find(f".//{_WOPED}/{{*}}{tag}") is not None
            for tag in ("trigger", "transitionResource")
        ):
            remark("left out WoPeD's triggers and resources, which do not change the order of steps")
        filled, emptied = (
            {place for side in sides.values() for place in side} for sides in (outputs, inputs)
        )
        initial = self._marked("initialMarking") or self._loose_end("initial", filled, emptied)
        final = self._final() or self._marked("finalMarking") or self._loose_end("final", emptied, filled)
        return Net(places=tuple(self.places), transitions=transitions, initial=initial, final=final)

    def _arcs(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        inputs, outputs = ({key: list[str]() for key in self.transitions} for _ in range(2))
        for arc in self._contents("arc"):
            declared = arc.find("{*}type")
            kind = arc.findtext("{*}arctype/{*}text") or (arc if declared is None else declared).get("value")
            if (kind := (kind or arc.get("type") or "normal").strip()) != "normal":
                raise refusal(
                    arc, f"it is of the kind {quoted(kind)}, and only plain arcs can be represented"
                )
            source, target = (self._end(arc, arc.get(side, "")) for side in ("source", "target"))
            if any(key not in self.places and key not in self.transitions for key in (source, target)):
                continue
            if (source in self.places) == (target in self.places):
                raise refusal(arc, f"it joins two {'places' if source in self.places else 'transitions'}")
            label = arc.find("{*}inscription")
            weight = 1 if label is None else _tokens(arc, label)
            if source in self.places:
                inputs[target] += [source] * weight
            else:
                outputs[source] += [target] * weight
        return inputs, outputs

    def _end(self, holder: Element, key: str) -> str:
        """A reference on one page stands for a node on another."""
        for _ in self.nodes:
            if key not in self.nodes or tag_of(self.nodes[key]) not in _REFERENCES:
                break
            key = self.nodes[key].get("ref", "")
        if key not in self.nodes or tag_of(self.nodes[key]) in _REFERENCES:
            raise refusal(holder, f"the net has no place or transition {quoted(key)}")
        return self.ids[key]

    def _label(self, transition: Element, inputs: list[str]) -> str | None:
        notes = transition.findall("{*}toolspecific")
        flag = transition.findtext('{*}toolspecific/{*}property[@key="invisible"]') or transition.get(
            "invisible"
        )
        is_silent = flag == "true" or any("$invisible$" in each.get("activity", "") for each in notes)
        # WoPeD spells out a step that both joins and splits as two, with a place between them.
        is_second_half = any(self.places[each].find(f"{_WOPED}/{{*}}operator") is not None for each in inputs)
        if is_silent or is_second_half or transition.find(f"{_OURS}/{{*}}silent") is not None:
            return None
        if not name_of(transition):
            remark(f"{described(transition)} has no name, so it is a silent step")
            return None
        is_ours = self.element.find(_OURS) is not None
        return transition.findtext("{*}name/{*}text") if is_ours else name_of(transition)

    def _marked(self, tag: str) -> Marking:
        labels = {key: each.find(f"{{*}}{tag}") for key, each in self.places.items()}
        counts = {key: _tokens(self.places[key], label) for key, label in labels.items() if label is not None}
        return tuple(sorted(Counter(counts).elements()))

    def _final(self) -> Marking:
        found: dict[Marking, Element] = {}
        for marking in self.element.iterfind(".//{*}finalmarkings/{*}marking"):
            places = marking.iterfind("{*}place")
            counts = {self._end(each, each.get("idref", "")): _tokens(each, each) for each in places}
            if strays := [key for key in counts if key not in self.places]:
                raise refusal(marking, f"{listing(strays)} is not a place")
            if tokens := tuple(sorted(Counter(counts).elements())):
                found.setdefault(tokens, marking)
        if len(found) > 1:
            raise refusal(list(found.values())[1], "a net can have only one final marking")
        return next(iter(found), ())

    def _loose_end(self, which: str, inner: set[str], used: set[str]) -> Marking:
        ends = [key for key in self.places if key not in inner and key in used]
        if len(ends) != 1:
            choices = f"{listing(ends)} could each be it" if ends else "no place stands out"
            raise DataError(f"the net has no {which} marking, and {choices}", "add the marking to the file")
        remark(f"the net has no {which} marking, so it is one token in {described(self.places[ends[0]])}")
        return (ends[0],)


def _tokens(holder: Element, label: Element) -> int:
    text = (label.findtext("{*}text") or label.findtext("{*}value") or "").strip()
    if not re.fullmatch(r"[0-9]{1,4}", text) or int(text) > MAX_TOKENS:
        raise refusal(holder, f"{quoted(text)} is not a number of tokens from 0 to {MAX_TOKENS:,}")
    return int(text)


def _guard(transition: Element) -> str | None:
    text = (transition.get("guard") or transition.findtext(f"{_OURS}/{{*}}guard") or "").strip()
    return text if text not in ("", "true") else None


def _with_guards(model: ProcessModel, reader: _NetReader, guards: dict[str, str]) -> ProcessModel:
    router, net = Router(read_note(reader.element.find(f"{_OURS}/{{*}}note"))), model.net
    for each in reader.element.iterfind("{*}variables/{*}variable"):
        if found := _JAVA_TYPES.get(each.get("type", "").rpartition(".")[2]):
            router.types.setdefault((each.findtext("{*}name") or "").strip(), found)
    for key, element in reader.transitions.items():
        step = net.by_id[key]
        if step.label or set(step.inputs) & set(net.initial):
            for written in element.iterfind("{*}writeVariable"):
                router.setters.setdefault((written.text or "").strip(), []).append(step.label)
    for key, text in guards.items():
        router.add(key, reader.transitions[key], text, may_be_feel=False)
    for key in guards:
        if not any(place in model.choice_at for place in net.by_id[key].inputs):
            router.require_choice(key)
    for choice in model.choices:
        guarded = {branch: key for branch, key in choice.branches.items() if key in guards}
        free = [branch for branch in choice.branches if branch not in guarded]
        router.decide(
            choice, [([*holding, *free], boxes) for holding, boxes in router.regions(guarded).items()]
        )
    return router.finish(model)
