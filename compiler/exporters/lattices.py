"""Writes concepts and their edges as graphs. An edge runs from a concept to one directly below it."""

import re
from pathlib import Path

import polars as pl

from ...runtimes.models.names import shortened, xml_safe
from ...runtimes.patterns import Patterns
from ...runtimes.wording import counted
from ...runtimes.writing import write_text
from ...templates import render
from .graphviz import dot_text

_LABEL_LENGTH = 600
_LABEL_LINE = re.compile(r".{1,60}(?: |$)|.{60}")
_GRAPHML_TYPES: dict[type, str] = {pl.String: "string", pl.Int64: "long", pl.Float64: "double"}


def write_lattice_dot(patterns: Patterns, name: str, folder: Path) -> None:
    rows = patterns.concepts.select("id", "pattern", "support", "delta").iter_rows()
    nodes = ((number, _label(number, *rest)) for number, *rest in rows)
    write_text(folder / "lattice.dot", render("lattice.dot", name=name, nodes=nodes, edges=_edges(patterns)))


def write_graphml(patterns: Patterns, name: str, folder: Path) -> None:
    table = patterns.concepts.drop("parents")
    keys = {key: _GRAPHML_TYPES[type(dtype)] for key, dtype in table.drop("id").schema.items()}
    text = render(
        "lattice.xml", name=name, keys=keys, nodes=table.iter_rows(named=True), edges=_edges(patterns)
    )
    write_text(folder / "lattice.graphml", xml_safe(text))


def _edges(patterns: Patterns) -> list[tuple[int, int]]:
    rows = patterns.concepts.select("id", "parents").iter_rows()
    return [(parent, child) for child, parents in rows for parent in parents]


def _label(number: int, pattern: str, support: int, delta: int) -> str:
    lines = [f"#{number}: {counted(support, 'case')}, delta {delta}"]
    lines += _LABEL_LINE.findall(xml_safe(shortened(pattern, _LABEL_LENGTH)))
    return "".join(f"{dot_text(line.strip())}\\l" for line in lines)
