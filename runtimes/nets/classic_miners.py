"""The miners that pm4py provides. pm4py is AGPL: no other module imports it, and it loads only when used."""

import contextlib
import io
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from ..models.drafts import Draft
from ..models.nets import Net
from .follows import Traces


def mine_with_pm4py(miner: str, traces: Traces, activities: Sequence[str]) -> Net:
    with contextlib.redirect_stderr(io.StringIO()), warnings.catch_warnings(action="ignore"):
        net, initial, final = _mine(miner, traces)
    return _canonical(net, initial, final, activities)


def _mine(miner: str, traces: Traces) -> tuple[Any, Any, Any]:
    pm4py, logs = import_module("pm4py"), import_module("pm4py.objects.log.obj")

    def trace_of(trace: str) -> Any:
        # Plain names, so that no activity is taken for one of pm4py's own.
        return logs.Trace([logs.Event({"concept:name": f"a{ord(letter)}"}) for letter in trace])

    # The alpha miner ignores frequencies. The others see one object for each distinct trace, many times.
    counts = dict.fromkeys(traces, 1) if miner == "alpha" else traces
    log = logs.EventLog([each for trace, count in counts.items() for each in [trace_of(trace)] * count])
    if miner == "split":
        return pm4py.convert_to_petri_net(pm4py.discover_bpmn_split_miner(log))
    return getattr(pm4py, f"discover_petri_net_{miner}")(log)


def _canonical(net: Any, initial: Any, final: Any, activities: Sequence[str]) -> Net:
    """pm4py keeps nodes in sets and names some at random, so they are ordered by their surroundings."""
    nodes = [*net.places, *net.transitions]
    colours: dict[Any, Any] = {
        node: (getattr(node, "label", None) or "", node in initial, node in final) for node in nodes
    }
    for _ in nodes:
        seen = {
            node: (
                colours[node],
                sorted(colours[arc.source] for arc in node.in_arcs),
                sorted(colours[arc.target] for arc in node.out_arcs),
            )
            for node in nodes
        }
        ranks = {text: rank for rank, text in enumerate(sorted(set(map(repr, seen.values()))))}
        is_stable = len(ranks) == len(set(colours.values()))
        colours = {node: ranks[repr(seen[node])] for node in nodes}
        if is_stable:
            break
    name = {place: f"{number:06}" for number, place in enumerate(sorted(net.places, key=colours.__getitem__))}
    draft = Draft()
    draft.initial, draft.final = (
        sorted(name[place] for place in marking.elements()) for marking in (initial, final)
    )
    for transition in sorted(net.transitions, key=colours.__getitem__):
        draft.add(
            activities[int(transition.label[1:])] if transition.label else None,
            sorted(name[arc.source] for arc in transition.in_arcs for _ in range(arc.weight)),
            sorted(name[arc.target] for arc in transition.out_arcs for _ in range(arc.weight)),
        )
    return draft.simplify().net()
