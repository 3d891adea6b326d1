"""The net of a diagram. Tasks, flows and parallel gateways are transitions under their own ids."""

from functools import cache

from ..diagrams import Flow, Node
from ..graphs import reachable
from ..nets import Net, Transition
from .bpmn_diagram import Drawing
from .bpmn_support import triggers_of
from .elements import described, refusal


def net_of(drawing: Drawing) -> Net:
    return _Translation(drawing).net()


class _Translation:
    def __init__(self, drawing: Drawing) -> None:
        self.drawing, self.nodes = drawing, drawing.diagram.nodes
        self.incoming, self.outgoing = drawing.diagram.flows_by("target"), drawing.diagram.flows_by("source")
        self.place = cache(drawing.fresh_id)
        self.transitions: list[Transition] = []

    def net(self) -> Net:
        source, sink = self.place("source"), self.place("sink")
        self._scope(None, source, sink)
        places = (place for each in self.transitions for place in (*each.inputs, *each.outputs))
        return Net(
            places=tuple(dict.fromkeys([source, *places, sink])),
            transitions=tuple(self.transitions),
            initial=(source,),
            final=(sink,),
        )

    def _add(self, key: str, inputs: list[str], outputs: list[str], label: str | None = None) -> None:
        self.transitions.append(Transition(id=key, label=label, inputs=tuple(inputs), outputs=tuple(outputs)))

    def _scope(self, scope: str | None, source: str, sink: str) -> None:
        """A process or subprocess is over when all its paths are.

        If paths can end side by side, each flow into an end has a place, and a last step waits for them
        all. A branch of a choice fills the places of the ends that it rules out.
        """
        members = self._in_flow_order(scope)
        ends = self._ends_ahead(members)
        has_side_ends = self._has_side_ends(members, ends)
        for node in members:
            self._node(node, source)
            ahead = {end: None for flow in self.outgoing[node.id] for end in ends[flow.id]}
            for flow in self.outgoing[node.id]:
                is_last = self.nodes[flow.target].kind == "end"
                outputs = [sink if is_last and not has_side_ends else self._after(flow)]
                if has_side_ends and node.kind == "exclusive":
                    outputs += [self.place(f"{end}.out") for end in ahead if end not in ends[flow.id]]
                self._add(flow.id, [self._before(flow)], outputs)
        if has_side_ends:
            last = [
                self._after(flow) for node in members if node.kind == "end" for flow in self.incoming[node.id]
            ]
            self._add(self.drawing.fresh_id(f"{scope or 'process'}.over"), last, [sink])

    def _node(self, node: Node, source: str) -> None:
        if node.kind in ("exclusive", "end"):
            return
        inputs = list(dict.fromkeys(map(self._after, self.incoming[node.id]))) or [source]
        outputs = list(map(self._before, self.outgoing[node.id]))
        if node.kind == "subprocess":
            first, last = self.place(f"{node.id}.source"), self.place(f"{node.id}.sink")
            self._add(node.id, inputs, [first])
            self._scope(node.id, first, last)
            self._add(self.drawing.fresh_id(f"{node.id}.done"), [last], outputs)
        else:
            self._add(node.id, inputs, outputs, node.name if node.kind == "task" else None)

    def _before(self, flow: Flow) -> str:
        return flow.source if self.nodes[flow.source].kind == "exclusive" else self.place(f"{flow.id}.in")

    def _after(self, flow: Flow) -> str:
        kind = self.nodes[flow.target].kind
        if kind == "exclusive":
            return flow.target
        return self.place(f"{flow.id}.out" if kind in ("parallel", "end") else f"{flow.target}.in")

    def _in_flow_order(self, scope: str | None) -> list[Node]:
        members = [node for node in self.nodes.values() if node.parent == scope]
        reached = self._onward_from(next(node.id for node in members if node.kind == "start"))
        unreached = self.drawing.elements.keys() - reached
        if lost := [node for node in members if node.id in unreached]:
            raise refusal(self.drawing.elements[lost[0].id], "no path leads to it from the start")
        return [self.nodes[key] for key in reached]

    def _onward_from(self, key: str) -> list[str]:
        return reachable([key], lambda node: (flow.target for flow in self.outgoing[node]))

    def _ends_ahead(self, members: list[Node]) -> dict[str, dict[str, None]]:
        """For each flow, the flows into an end event that it can lead to."""
        ends = {flow.id: dict[str, None]() for node in members for flow in self.outgoing[node.id]}
        for last in (flow for node in members if node.kind == "end" for flow in self.incoming[node.id]):
            earlier = reachable([last.source], lambda node: (flow.source for flow in self.incoming[node]))
            for flow in (last, *(flow for key in earlier for flow in self.incoming[key])):
                ends[flow.id][last.id] = None
        return ends

    def _has_side_ends(self, members: list[Node], ends: dict[str, dict[str, None]]) -> bool:
        """Branches that are joined again all lead to the same ends."""
        elements = self.drawing.elements
        forks = [
            node
            for node in members
            if node.kind != "exclusive"
            and len({tuple(ends[flow.id]) for flow in self.outgoing[node.id]} - {()}) > 1
        ]
        for fork in forks:
            if any(fork.id in self._onward_from(flow.target) for flow in self.outgoing[fork.id]):
                raise refusal(
                    elements[fork.id], "on each turn of a loop it starts a path that is never joined"
                )
        for node in members if forks else ():
            if node.id in elements and "terminate" in triggers_of(elements[node.id]):
                fork = described(elements.get(forks[0].id, self.drawing.process))
                raise refusal(elements[node.id], f"it would cancel other paths that start at {fork}")
        return bool(forks)
