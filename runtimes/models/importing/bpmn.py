"""Reads a BPMN process as a net with tables, and keeps the user's drawing beside it."""

import re
from collections import Counter

from ...errors import DataError
from ...notes import remark
from ...wording import counted
from ..choices import Choice
from ..diagrams import Flow, Node
from ..processes import ProcessModel
from ..xml import NAMESPACES, Element, tag_of
from .bpmn_diagram import Drawing
from .bpmn_net import net_of
from .bpmn_support import BPMN, KINDS, local, pools_of, remark_on_rest, require_supported
from .elements import IGNORE_HINT, described, name_of, pick, refusal
from .options import ProcessFileOptions
from .routing import Router, read_note
from .tokens import NUMBER

_NOTE = f"{BPMN}extensionElements/{{{NAMESPACES['caseloom']}}}variables"
_GATEWAY_HINT = "draw a gateway after it"


def read_bpmn(root: Element, options: ProcessFileOptions) -> ProcessModel:
    process = _chosen(root, options.process)
    require_supported(process)
    drawing = Drawing(process)
    texts = _conditions(drawing)
    forking = _add_gateways(drawing, texts)
    model = ProcessModel(net=net_of(drawing), diagram=drawing.diagram)
    leaving = Counter(flow.source for flow in drawing.diagram.flows)
    for flow in drawing.diagram.flows:
        if drawing.diagram.nodes[flow.source].kind == "exclusive" and leaving[flow.source] > 1:
            flow.branch = flow.id
    remark_on_rest(process)
    if options.conditions == "ignore":
        if texts:
            remark(f"ignored {counted(len(texts), 'condition')}")
        return model
    router = Router(read_note(process.find(_NOTE)), setters=_setters(drawing))
    for key, text in texts.items():
        router.add(key, drawing.elements[key], text)
    for flow in drawing.diagram.flows:
        if flow.id in texts and not flow.branch:
            router.require_choice(flow.id)
    for choice in model.choices:
        _route(router, choice, drawing.elements[forking.get(choice.places[0], choice.places[0])])
    return router.finish(model)


def _chosen(root: Element, wanted: str | None) -> Element:
    if root.find("{*}decision") is not None:
        raise DataError("the file is not BPMN: it holds DMN decisions", "import it as a `table`")
    if root.tag != f"{BPMN}definitions":
        raise DataError(f"the file is not BPMN 2.0, whose namespace is {NAMESPACES['bpmn']}")
    # A pool that shows no steps still has a process.
    processes = [
        each for each in root.iterfind(f"{BPMN}process") if any(tag_of(part) in KINDS for part in each)
    ]
    names = [(each, [name_of(each), *map(name_of, pools_of(each))]) for each in processes]
    return pick(names, wanted, "process")


def _conditions(drawing: Drawing) -> dict[str, str]:
    """By flow. Tools fill the same field with a branch's probability, or with nothing."""
    texts: dict[str, str] = {}
    idle: list[str] = []
    language = drawing.process.getroottree().getroot().get("expressionLanguage", "")
    for flow in drawing.diagram.flows:
        element = drawing.elements.get(flow.id)
        holder = None if element is None else element.find(f"{BPMN}conditionExpression")
        if holder is None or not (text := str(holder.xpath("string()")).strip()):
            continue
        # XPath spells its constant `true()`.
        is_filler = text == "true" and "xpath" in holder.get("language", language).lower()
        source = drawing.elements[flow.source]
        if is_filler or re.fullmatch(rf"{NUMBER}\s*%?", text):
            idle.append(text)
        elif source.get("default") == flow.id or tag_of(source) == "parallelGateway":
            remark(f"left out the condition of {described(drawing.elements[flow.id])}, as BPMN says to")
        else:
            texts[flow.id] = text
    if idle:
        remark(
            f"left out what {counted(len(idle), 'flow')} held in place of a condition, such as `{idle[0]}`"
        )
    return texts


def _add_gateways(drawing: Drawing, texts: dict[str, str]) -> dict[str, str]:
    """A choice that is drawn as conditions on a step's own flows gets a gateway. Gives each one's step."""
    added: dict[str, str] = {}
    for key, flows in drawing.diagram.flows_by("source").items():
        node = drawing.diagram.nodes[key]
        if (
            len(flows) > 1
            and node.kind not in ("exclusive", "parallel")
            and _chooses(drawing, node, flows, texts)
        ):
            gateway = drawing.add_beside(node, "exclusive")
            added[gateway.id] = key
            for flow in flows:
                flow.reconnect(gateway.id, flow.target)
            drawing.connect(node, gateway)
            remark(f"added a gateway after {described(drawing.elements[key])}, which takes one of its flows")
    return added


def _chooses(drawing: Drawing, node: Node, flows: list[Flow], texts: dict[str, str]) -> bool:
    element = drawing.elements.get(node.id)
    if element is None:
        return False
    others = [flow.id for flow in flows if flow.id != element.get("default")]
    if len(others) == len(flows) and not any(key in texts for key in others):
        return False
    if any(drawing.elements[key].find(f"{BPMN}conditionExpression") is None for key in others):
        raise refusal(element, "it takes some of its flows always, and others only at times", _GATEWAY_HINT)
    return True


def _route(router: Router, choice: Choice, element: Element) -> None:
    """The first condition that holds wins. If none does, the flows without one are open."""
    order = {key: position for position, key in enumerate(router.conditions)}
    stated = dict(
        sorted(
            ((b, key) for b, key in choice.branches.items() if key in order), key=lambda each: order[each[1]]
        )
    )
    if not stated:
        return
    regions = router.regions(stated)
    overlaps = [(holding, router.example(boxes)) for holding, boxes in regions.items() if len(holding) > 1]
    for holding, example in [each for each in overlaps if each[1]][:1]:
        both = f"the conditions for `{holding[0]}` and `{holding[1]}` both hold when {example}"
        if tag_of(element) != "exclusiveGateway":
            raise refusal(
                element, f"it may take several of its flows: {both}", f"{_GATEWAY_HINT}; {IGNORE_HINT}"
            )
        remark(f"at {described(element)}, {both}, and the first wins")
    rest = [branch for branch in choice.branches if branch not in stated]
    router.decide(choice, [(holding[:1] or rest, boxes) for holding, boxes in regions.items()])


def _setters(drawing: Drawing) -> dict[str, list[str | None]]:
    """The variables that the file shows a step to set: as a data object, an output or a form's field."""
    named = {each.get("id"): each for each in drawing.process.iter(f"{BPMN}*")}
    setters: dict[str, list[str | None]] = {}
    for node in drawing.diagram.nodes.values():
        element = drawing.elements.get(node.id)
        if element is None or not (node.kind == "task" or (node.kind == "start" and not node.parent)):
            continue
        targets = [
            named.get(local(each.text)) for each in element.iterfind("{*}dataOutputAssociation/{*}targetRef")
        ]
        targets += [named.get(each.get("dataObjectRef")) for each in targets if each is not None]
        targets += element.iter("{*}dataOutput", "{*}outputParameter")
        names = [name_of(each) for each in targets if each is not None]
        names += [each.get("id", "") for each in element.iter("{*}formField", "{*}formProperty")]
        names += [each.get("target", "") for each in element.iter("{*}output")]
        for name in names:
            setters.setdefault(name, []).append(node.name if node.kind == "task" else None)
    return setters
