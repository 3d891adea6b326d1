"""Draws a net as SVG, with its tables below it."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

from ...runtimes.models.conditions import condition_of
from ...runtimes.models.diagrams import Bounds
from ...runtimes.models.names import xml_safe
from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.tables import Rule, Table
from ...runtimes.writing import write_text
from ...templates import render
from .drawing.net_layout import lay_out_net
from .subjects import Subject, flow_of

_LETTER, _LINE, _TABLE_WIDTH, _MARGIN = 7, 17, 1060, 24


@dataclass(frozen=True)
class _Row:
    y: float
    condition: list[str]
    branch: list[str]
    rule: Rule


@dataclass(frozen=True)
class _Panel:
    number: int
    name: str
    y: float
    rows: list[_Row]


def write_svg(result: Subject, name: str, folder: Path) -> None:
    write_text(folder / "net.svg", net_svg(flow_of(result), name, with_tables=True))


def net_svg(model: ProcessModel, name: str, *, with_tables: bool) -> str:
    """Each choice's place has a number, and a link to `#NAME-choice-NUMBER`."""
    layout = lay_out_net(model.net)
    corners = [point for box in layout.bounds.values() for point in (box[:2], (box.right, box.bottom))]
    frame = Bounds.around(*corners, *(point for arc in layout.arcs for point in arc.route)).grown(_MARGIN)
    panels: list[_Panel] = []
    y = frame.bottom + _LINE
    for number, choice in enumerate(model.choices if with_tables else (), 1):
        for table in model.decisions[choice.id].tables if choice.id in model.decisions else ():
            rows, bottom = _rows(table, model, y + 2 * _LINE + 14)
            panels.append(_Panel(number, table.name, y, rows))
            y = bottom + _LINE
    labels = {
        each.id: textwrap.wrap(
            each.label, int(layout.bounds[each.id].width - 8) // _LETTER, max_lines=3, placeholder="\u2026"
        )
        for each in model.net.transitions
        if each.label
    }
    text = render(
        "net.svg",
        name=name,
        net=model.net,
        layout=layout,
        labels=labels,
        choices={
            place: (number, each) for number, each in enumerate(model.choices, 1) for place in each.places
        },
        panels=panels,
        frame=frame._replace(width=max(frame.width, _TABLE_WIDTH + 2 * _MARGIN), height=y - frame.y)
        if panels
        else frame,
        table_width=_TABLE_WIDTH,
    )
    return xml_safe(text)


def _rows(table: Table, model: ProcessModel, y: float) -> tuple[list[_Row], float]:
    rows: list[_Row] = []
    for rule in table.rules:
        condition = textwrap.wrap(condition_of(rule, table, model), 74, max_lines=6, placeholder=" \u2026")
        rows.append(_Row(y, condition, textwrap.wrap(str(rule.then["next"] or ""), 32), rule))
        y += _LINE * max(len(condition), len(rows[-1].branch)) + 6
    return rows, y
