"""Random models and logs, and slow, plain versions of what the runtime does."""

import warnings
from collections import Counter
from datetime import datetime, timedelta

import polars as pl

from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.log_options import AllFinished, LogOptions
from caseloom.runtimes.models.nets import Net, Transition
from caseloom.runtimes.models.trees import Block

PLAIN = LogOptions(holdout=None, finished=AllFinished())


def frame_of(traces):
    """A trace is a string of one-letter activities, or a list of names."""
    began = datetime(2024, 1, 1)
    rows = [
        (f"c{number}", activity, began + timedelta(hours=number, minutes=position))
        for number, trace in enumerate(traces)
        for position, activity in enumerate(trace)
    ]
    return pl.DataFrame(rows, ["case", "activity", "time"], orient="row")


def log_of(traces, options=PLAIN):
    return read_log(frame_of(traces), options)


def net_from(*arcs, initial="i", final="o"):
    """Each transition is (label, inputs, outputs), with one-letter places."""
    transitions = tuple(
        Transition(id=f"t{number}", label=label, inputs=tuple(inputs), outputs=tuple(outputs))
        for number, (label, inputs, outputs) in enumerate(arcs)
    )
    places = sorted({*initial, *final, *(place for _, *sides in arcs for side in sides for place in side)})
    return Net(places=tuple(places), transitions=transitions, initial=tuple(initial), final=tuple(final))


def random_tree(dice, leaves):
    if len(leaves) == 1:
        return leaves[0]
    cut = dice.randint(1, len(leaves) - 1)
    operator = dice.choices(["sequence", "choice", "parallel", "loop"], [3, 3, 2, 1])[0]
    return Block(operator, (random_tree(dice, leaves[:cut]), random_tree(dice, leaves[cut:])))


def play(dice, tree):
    if not isinstance(tree, Block):
        return [tree] if tree else []
    if tree.operator == "choice":
        return play(dice, dice.choice(tree.children))
    first, second = tree.children
    trace = play(dice, first)
    if tree.operator == "loop":
        while dice.random() < 0.35:
            trace += play(dice, second) + play(dice, first)
        return trace
    other = play(dice, second)
    if tree.operator == "sequence":
        return trace + other
    sides = dice.sample([trace] * len(trace) + [other] * len(other), len(trace) + len(other))
    return [side.pop(0) for side in sides]


def spoiled(dice, trace, alphabet):
    """With one event added, dropped or moved."""
    trace = list(trace)
    moved = trace.pop(dice.randrange(len(trace))) if len(trace) > 1 and dice.random() < 0.6 else None
    if moved is None or dice.random() < 0.5:
        trace.insert(dice.randint(0, len(trace)), moved or dice.choice(alphabet))
    return trace


def silent_closure(net, costs):
    """Each marking that silent steps reach, with the fewest that it takes."""
    costs, pending = dict(costs), list(costs)
    while pending:
        marking = pending.pop()
        for transition in net.transitions:
            if transition.label is None and transition.is_enabled(marking):
                after = transition.fire(marking)
                if costs[marking] + 1 < costs.get(after, float("inf")):
                    costs[after] = costs[marking] + 1
                    pending.append(after)
    return costs


def markings_after(net, trace):
    costs = silent_closure(net, {net.initial: 0})
    for activity in trace:
        fired = [
            (cost, each.fire(marking))
            for marking, cost in costs.items()
            for each in net.transitions
            if each.label == activity and each.is_enabled(marking)
        ]
        costs = silent_closure(net, {marking: cost for cost, marking in sorted(fired, reverse=True)})
    return costs


def allowed_after(net, trace):
    markings = markings_after(net, trace)
    return {each.label for each in net.transitions for at in markings if each.label and each.is_enabled(at)}


def plain_precision(net, traces):
    going_on = Counter(tuple(trace[:end]) for trace in traces for end in range(len(trace)))
    seen = {tuple(trace[:end]) for trace in traces for end in range(len(trace) + 1)}
    steps = [
        (count, (*prefix, activity) in seen)
        for prefix, count in going_on.items()
        for activity in allowed_after(net, prefix)
    ]
    return (
        sum(count for count, is_seen in steps if is_seen) / sum(count for count, _ in steps) if steps else 1
    )


def to_pm4py(net):
    from pm4py.objects.petri_net.obj import Marking, PetriNet
    from pm4py.objects.petri_net.utils.petri_utils import add_arc_from_to

    theirs, places = PetriNet(), {name: PetriNet.Place(name) for name in net.places}
    theirs.places.update(places.values())
    for each in net.transitions:
        theirs.transitions.add(transition := PetriNet.Transition(each.id, each.label))
        for place, weight in Counter(each.inputs).items():
            add_arc_from_to(places[place], transition, theirs, weight)
        for place, weight in Counter(each.outputs).items():
            add_arc_from_to(transition, places[place], theirs, weight)
    return theirs, *(Marking(Counter(places[name] for name in side)) for side in (net.initial, net.final))


def pm4py_log(traces):
    from pm4py.objects.log.obj import Event, EventLog, Trace

    return EventLog([Trace([Event({"concept:name": name}) for name in trace]) for trace in traces])


def is_sound_by_woflan(net):
    from pm4py.algo.analysis.woflan import algorithm

    with warnings.catch_warnings(action="ignore"):
        quietly = {"print_diagnostics": False, "return_asap_when_not_sound": True}
        return algorithm.apply(*to_pm4py(net), parameters=quietly)
