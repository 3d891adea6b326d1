"""Which BPMN elements a net can stand for. All others are refused by name."""

from lxml import etree

from ...notes import remark
from ...wording import listing
from ..diagrams import NodeKind
from ..names import words_of
from ..xml import NAMESPACES, Element, tag_of
from .elements import described, refusal

BPMN = f"{{{NAMESPACES['bpmn']}}}"
_TASKS = ("user", "manual", "service", "script", "send", "receive", "businessRule")
KINDS: dict[str, NodeKind] = {
    **dict.fromkeys(("task", "callActivity", *(f"{each}Task" for each in _TASKS)), "task"),
    "startEvent": "start",
    "endEvent": "end",
    "intermediateThrowEvent": "event",
    "exclusiveGateway": "exclusive",
    "parallelGateway": "parallel",
    "subProcess": "subprocess",
}
_REASONS = {
    "boundaryEvent": "a net cannot interrupt a step that has begun",
    "intermediateCatchEvent": "a net cannot wait for a time or a message",
    "eventBasedGateway": "a net cannot wait for a time or a message",
    "inclusiveGateway": "only exclusive and parallel gateways can be represented",
    "complexGateway": "only exclusive and parallel gateways can be represented",
    **dict.fromkeys(("adHocSubProcess", "transaction"), "only plain subprocesses can be represented"),
    **dict.fromkeys(
        ("callChoreography", "choreographyTask", "subChoreography", "implicitThrowEvent", "event"),
        "it is not a step of a process",
    ),
}
_MARKERS = {
    "multiInstanceLoopCharacteristics": "it is multi-instance",
    "standardLoopCharacteristics": "it has a loop marker",
}
# What starts a case, or is sent at its end, does not change the order of its steps.
_HARMLESS = {
    "start": ("message", "timer", "signal", "conditional"),
    "end": ("message", "signal", "terminate"),
}


def require_supported(process: Element) -> None:
    """Names the first element that is not, and lists the others."""
    found = [(each, reason) for each in flow_elements(process) if (reason := _objection(each))]
    own = {each.get("id") for each in process.iter(f"{BPMN}*")} | {
        each.get("id") for each in pools_of(process)
    }
    for flow in process.getroottree().iterfind(f"{BPMN}collaboration/{BPMN}messageFlow"):
        if any(local(flow.get(end)) in own for end in ("sourceRef", "targetRef")):
            found.append((flow, "a net has no messages to or from other pools"))
    found += [
        (pool, _MARKERS["multiInstanceLoopCharacteristics"]) for pool in pools_of(process) if _is_many(pool)
    ]
    if found:
        others = [described(each) for each, _ in found[1:]]
        more = f" and {len(others) - 5} more" if len(others) > 5 else ""
        raise refusal(*found[0], f"the same goes for {', '.join(others[:5])}{more}" if others else None)


def flow_elements(holder: Element) -> list[Element]:
    """What a process holds, in subprocesses too."""
    found: list[Element] = []
    for each in holder.iterchildren(f"{BPMN}*"):
        found += [each, *flow_elements(each)] if tag_of(each) == "subProcess" else [each]
    return found


def pools_of(process: Element) -> list[Element]:
    pools = process.getroottree().iterfind(f"{BPMN}collaboration/{BPMN}participant")
    return [each for each in pools if local(each.get("processRef")) == process.get("id")]


def local(reference: str | None) -> str:
    """A reference may carry the prefix of the file's own namespace."""
    return (reference or "").strip().rpartition(":")[2]


def triggers_of(event: Element) -> list[str]:
    tags = map(tag_of, event.iterchildren(f"{BPMN}*"))
    found = [tag for tag in tags if tag.endswith("EventDefinition") or tag == "eventDefinitionRef"]
    return [" ".join(words_of(tag.removesuffix("EventDefinition"))) for tag in found]


def _is_many(pool: Element) -> bool:
    return pool.find(f"{BPMN}participantMultiplicity") is not None


def _objection(element: Element) -> str | None:
    kind = KINDS.get(tag_of(element))
    if kind is None:
        return _REASONS.get(tag_of(element))
    if markers := [reason for tag, reason in _MARKERS.items() if element.find(BPMN + tag) is not None]:
        return markers[0]
    if element.get("triggeredByEvent") in ("true", "1"):
        return "it is started by an event, and not by the flow"
    if element.get("isForCompensation") in ("true", "1"):
        return "it is a compensation"
    if any(element.get(f"{side}Quantity", "1") not in ("0", "1") for side in ("start", "completion")):
        return "it takes or gives several tokens"
    unfit = [each for each in triggers_of(element) if each not in _HARMLESS.get(kind, ())]
    return f"a net has no {unfit[0]} events" if unfit else None


def remark_on_rest(process: Element) -> None:
    """Says what is imported with less meaning than it has in the file."""
    root = process.getroottree().getroot()
    for each in flow_elements(process):
        if tag_of(each) in KINDS and (triggers := [t for t in triggers_of(each) if t != "terminate"]):
            remark(f"{described(each)} is a plain one: only the `bpmn` export keeps its {triggers[0]}")
        elif tag_of(each) == "callActivity":
            remark(f"{described(each)} is one task: the process that it calls is not read")
    for pool in root.iterfind(f"{BPMN}collaboration/{BPMN}participant"):
        if pool not in pools_of(process):
            remark(f"left out {described(pool)}, which is another pool")
    parts = (each for extensions in process.iter(f"{BPMN}extensionElements") for each in extensions)
    spaces = {etree.QName(each).namespace for each in parts}
    spaces |= {etree.QName(name).namespace for each in process.iter(f"{BPMN}*") for name in each.attrib}
    prefixes = {uri: prefix for each in process.iter() for prefix, uri in each.nsmap.items() if prefix}
    if tools := sorted(prefixes.get(uri, uri) for uri in spaces - {*NAMESPACES.values()} if uri):
        remark(f"left out the extensions of other tools: {listing(tools)}")
