"""Lays out a Petri net."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ....runtimes.models.diagrams import Bounds, Point
from ....runtimes.models.nets import Net, Transition
from .layout import Edge, Size, lay_out

_PLACE, _SILENT, _ROW_HEIGHT = (28, 28), (20, 40), 84


@dataclass(frozen=True)
class NetArc:
    source: str
    target: str
    weight: int
    route: tuple[Point, ...]


@dataclass(frozen=True)
class NetLayout:
    bounds: Mapping[str, Bounds]
    arcs: list[NetArc]


def lay_out_net(net: Net) -> NetLayout:
    sizes: dict[str, Size] = dict.fromkeys((*net.initial, *net.places), _PLACE)
    sizes |= {each.id: _size(each) for each in net.transitions}
    weights = Counter((place, each.id) for each in net.transitions for place in each.inputs)
    weights.update((each.id, place) for each in net.transitions for place in each.outputs)
    edges = [Edge(*ends) for ends in weights]
    layout = lay_out(sizes, edges, _ROW_HEIGHT)
    arcs = [NetArc(e.source, e.target, weights[e.source, e.target], layout.routes[e]) for e in edges]
    return NetLayout(layout.bounds, arcs)


def _size(transition: Transition) -> Size:
    if transition.label is None:
        return _SILENT
    longest_word = max(map(len, transition.label.split()), default=0)
    return min(max(84, 7.5 * longest_word + 16, 3 * len(transition.label) + 30), 260), 52
