"""Lowers a net to a flow graph of tasks and gateways."""

import copy
import zlib

from ....runtimes.errors import ExportError
from ....runtimes.models.choices import Choice
from ....runtimes.models.diagrams import Diagram, Flow, Node, NodeKind
from ....runtimes.models.names import shortened, unused_id
from ....runtimes.models.nets import Net, Transition
from ....runtimes.models.processes import ProcessModel
from ....runtimes.models.soundness import Flaw, find_flaw
from ....runtimes.wording import listing

_HINT = (
    "`miner: auto` or `miner: inductive` gives a model that it can; `pnml`, `prom` and `dmn` take this one"
)
_LABEL_LENGTH = 48


def flow_graph(model: ProcessModel) -> Diagram:
    """The user's own drawing if there is one. Otherwise no node has coordinates yet."""
    if model.diagram:
        return copy.deepcopy(model.diagram)
    require_expressible(model)
    return _Lowering(model).diagram


def require_expressible(model: ProcessModel, target: str = "BPMN") -> None:
    net = model.net
    for choice in model.choices:
        if not choice.is_free:
            problem = f"at the place `{choice.places[0]}` ({choice.name}), {listing(choice.branches)}"
            raise ExportError(
                f"{target} cannot express this net: {problem} compete for a token, "
                "but not all wait for the same",
                _HINT,
            )
    if flaw := find_flaw(net):
        raise ExportError(f"{target} cannot express this net: {flaw}{_where(flaw, net)}", _HINT)
    for side in (
        net.initial,
        net.final,
        *(s for each in net.transitions for s in (each.inputs, each.outputs)),
    ):
        if repeated := [place for place in side if side.count(place) > 1]:
            raise ExportError(
                f"{target} cannot express this net: the place `{repeated[0]}` counts tokens", _HINT
            )
    if going_on := [place for place in net.final if net.consumers[place]]:
        raise ExportError(
            f"{target} cannot express this net: a case may go on from its end, `{going_on[0]}`", _HINT
        )


def _where(flaw: Flaw, net: Net) -> str:
    places = flaw.witness[0].inputs if flaw.kind == "dead" and flaw.witness else flaw.marking
    crowded = [place for place in places if places.count(place) > 1 and place not in net.final]
    return f", at the place {listing(dict.fromkeys(crowded or places))}" if places else ""


def connect(diagram: Diagram, source: str, target: str, *, name: str = "", branch: str | None = None) -> Flow:
    """A flow's id comes from its ends, so that it survives a rebuild."""
    key = zlib.crc32(f"{source} {target} {branch}".encode())
    twins = [flow.id for flow in diagram.flows if flow.source == source]
    diagram.flows.append(Flow(unused_id(f"flow_{key:08x}", twins), source, target, name, branch))
    return diagram.flows[-1]


def spell_out_forks(diagram: Diagram) -> None:
    """Gives a parallel gateway to each step that a user drew with several flows leaving it."""
    for key, flows in diagram.flows_by("source").items():
        node = diagram.nodes[key]
        if len(flows) > 1 and node.kind not in ("exclusive", "parallel"):
            fork = Node(unused_id(f"fork_{key}", diagram.nodes), "parallel", "", node.parent, key)
            diagram.add(fork)
            for flow in flows:
                flow.reconnect(fork.id, flow.target)
            connect(diagram, key, fork.id)


class _Lowering:
    def __init__(self, model: ProcessModel) -> None:
        self.model, self.net, self.diagram = model, model.net, Diagram()
        self._entries: dict[str, str] = {}
        self._waiting: list[tuple[str, Transition, Choice | None]] = []
        self._spread(self._node("start_event", "start", "Start"), "start_event", self.net.initial, "", None)
        for source, transition, choice in self._waiting:
            self._fire(source, transition, choice)
        self._drop_idle_gateways()

    def _drop_idle_gateways(self) -> None:
        incoming, outgoing = self.diagram.flows_by("target"), self.diagram.flows_by("source")
        nodes, flows = self.diagram.nodes, self.diagram.flows
        idle = {
            key
            for key, node in nodes.items()
            if node.kind == "exclusive" and len(incoming[key]) == len(outgoing[key]) == 1
        }
        self.diagram.nodes = {key: node for key, node in nodes.items() if key not in idle}
        self.diagram.flows = [flow for flow in flows if flow.source not in idle]
        for flow in self.diagram.flows:
            while flow.target in idle:
                flow.target = outgoing[flow.target][0].target

    def _node(self, key: str, kind: NodeKind, name: str = "") -> str:
        return self.diagram.add(Node(key, kind, name)).id

    def _fire(self, source: str, transition: Transition, choice: Choice | None) -> None:
        branches = choice.branches if choice else {}
        name = shortened(next((key for key in branches if branches[key] == transition.id), ""), _LABEL_LENGTH)
        branch = transition.id if choice else None
        if transition.label is not None:
            task = self._node(transition.id, "task", transition.label)
            connect(self.diagram, source, task, name=name, branch=branch)
            source, name, branch = task, "", None
        self._spread(source, transition.id, transition.outputs, name, branch)

    def _spread(self, source: str, key: str, places: tuple[str, ...], name: str, branch: str | None) -> None:
        if len(places) > 1:
            connect(self.diagram, source, self._node(f"fork_{key}", "parallel"), name=name, branch=branch)
            source, name, branch = f"fork_{key}", "", None
        for place in places:
            # Each way to the end gets an end of its own, which spares long flows.
            is_end = (place,) == self.net.final
            target = self._node(f"end_{key}", "end", "End") if is_end else self._entry(place)
            connect(self.diagram, source, target, name=name, branch=branch)

    def _entry(self, place: str) -> str:
        """The node that a token in the place goes to."""
        if place not in self._entries:
            self._open(place)
        return self._entries[place]

    def _open(self, place: str) -> None:
        rivals, choice = self.net.consumers[place], self.model.choice_at.get(place)
        places = rivals[0].inputs if rivals else self.net.final
        key = choice.id if choice else rivals[0].id if rivals else "end"
        head = self._head(rivals, choice, key)
        if len(places) > 1:
            connect(self.diagram, self._node(f"join_{key}", "parallel"), head)
            head = f"join_{key}"
        for number, each in enumerate(places, 1):
            self._entries[each] = head
            if len(self.net.producers[each]) + (each in self.net.initial) > 1:
                merge = f"merge_{key}" + (f"_{number}" if len(places) > 1 else "")
                self._entries[each] = self._node(merge, "exclusive")
                connect(self.diagram, merge, head)

    def _head(self, rivals: list[Transition], choice: Choice | None, key: str) -> str:
        if not rivals:
            return self._node("end_event", "end", "End")
        # Where there is no choice, this gateway is idle, and is dropped at the end.
        head = self._node(f"choose_{key}", "exclusive", "Next step?" if choice else "")
        self._waiting += [(head, each, choice) for each in rivals]
        return head
