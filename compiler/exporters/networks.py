"""Writes a Bayesian network as XMLBIF, BIF, Hugin NET and Graphviz."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from urllib.parse import quote

import numpy as np

from ...runtimes.arrays import Floats
from ...runtimes.models.names import identifier, unused_id
from ...runtimes.networks import Network
from ...runtimes.networks.bins import number_label
from ...runtimes.writing import write_text
from ...templates import render
from .graphviz import dot_text

# The keywords of BIF and of NET.
_KEYWORDS = re.compile(
    "network|variable|probability|property|table|default|type|discrete"
    "|net|node|potential|data|states|label|position|id|class|continuous|decision|utility|function",
    re.IGNORECASE,
)
_SIGNS = {"<=": " le ", ">=": " ge ", "<": " lt ", ">": " gt ", "+": " plus "}


@dataclass(frozen=True)
class _Node:
    name: str
    states: list[str]
    # As the network has them.
    label: str
    state_labels: tuple[str, ...]
    cuts: str
    parents: tuple[int, ...]
    table: Floats

    @property
    def rows(self) -> Iterator[list[str]]:
        """The last parent varies fastest."""
        rows = self.table.reshape(-1, len(self.states)).tolist()
        return ([np.format_float_positional(cell, trim="-") for cell in row] for row in rows)


def write_xmlbif(result: Network, name: str, folder: Path) -> None:
    nodes = _nodes(result, _printable, _printable)
    write_text(folder / "network.xml", render("network_xmlbif.xml", name=name, nodes=nodes))


def write_bif(result: Network, name: str, folder: Path) -> None:
    nodes = _nodes(result, _plain, _plain_state)
    # pgmpy starts a block at these words, even inside the network's name.
    name = re.sub("variable|probability", lambda word: word[0].title(), name)
    text = render("network_bif", name=_plain(name), nodes=nodes, product=product, zip=zip, quoted=_encoded)
    write_text(folder / "network.bif", text)


def write_hugin(result: Network, name: str, folder: Path) -> None:
    nodes = _nodes(result, _plain, _hugin_text)
    data = [_nested([f"({' '.join(row)})" for row in node.rows], node.table.shape[:-1]) for node in nodes]
    text = render(
        "network_hugin", name=_plain(name), nodes=nodes, data=data, places=_places(nodes), text=_hugin_text
    )
    write_text(folder / "network.net", text)


def write_network_dot(result: Network, name: str, folder: Path) -> None:
    variables = result.model.variables
    ids = {variable.name: f"v{number}" for number, variable in enumerate(variables)}
    tiers = {tier: [each.name for each in variables if each.tier == tier] for tier in (*result.tiers, None)}
    text = render("network_dot", name=name, tiers=tiers, ids=ids, arcs=result.arcs, quoted=_dot_name)
    write_text(folder / "network.dot", text)


def _nodes(result: Network, as_name: Callable[[str], str], as_state: Callable[[str], str]) -> list[_Node]:
    network = result.model
    return [
        _Node(
            name,
            _distinct(each.states, as_state),
            each.name,
            each.states,
            " ".join(map(number_label, each.cuts)),
            parents,
            table,
        )
        for name, each, parents, table in zip(
            _distinct(network.names, as_name), network.variables, network.parents, network.tables, strict=True
        )
    ]


def _distinct(labels: Iterable[str], convert: Callable[[str], str]) -> list[str]:
    """A label that needs no change keeps its name, whatever the others become."""
    converted = {label: convert(label) for label in labels}
    taken = {label for label, name in converted.items() if name == label}
    for label, name in converted.items():
        if name != label:
            converted[label] = unused_id(name, taken)
            taken.add(converted[label])
    return list(converted.values())


def _printable(text: str) -> str:
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]", " ", text).strip() or "_"


def _plain(label: str) -> str:
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", label):
        words = re.sub("<=|>=|[<>+]", lambda sign: _SIGNS[sign[0]], label)
        label = identifier(re.sub(r"(?<!\w)-(?=\d)", " minus ", words))
    return f"{label}_" if _KEYWORDS.fullmatch(label) else label


def _plain_state(label: str) -> str:
    return label if re.fullmatch("0|[1-9][0-9]{0,8}", label) else _plain(label)


def _encoded(text: str) -> str:
    """A BIF property has no escapes, so what would end it or confuse a reader is written as in a URL."""
    return '"' + re.sub(r"[^\w .,<>=+\-\[\]()]", lambda sign: quote(sign[0], safe=""), text) + '"'


def _hugin_text(text: str) -> str:
    return _printable(text).replace("\\", "/").replace('"', "'")


def _dot_name(text: str) -> str:
    return f'"{dot_text(_printable(text))}"'


def _nested(rows: list[str], shape: tuple[int, ...]) -> str:
    for size in reversed(shape):
        rows = ["(" + "\n    ".join(rows[start : start + size]) + ")" for start in range(0, len(rows), size)]
    return rows[0]


def _places(nodes: list[_Node]) -> list[tuple[int, int]]:
    """Causes above their effects. Hugin's y axis points up."""
    depths = [0] * len(nodes)
    while (deeper := [max((depths[p] + 1 for p in node.parents), default=0) for node in nodes]) != depths:
        depths = deeper
    return [(140 * depths[:at].count(depth), 100 * (max(depths) - depth)) for at, depth in enumerate(depths)]
