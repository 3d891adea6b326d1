"""Reads a DMN file's decisions, in any version from 1.1 to 1.5, as a chain of tables."""

import graphlib
from pathlib import Path

from ...errors import DataError
from ...notes import remark
from ...wording import listing
from ..cells import ValueType
from ..graphs import find_cycle
from ..names import unused
from ..tables import Table, TableChain
from ..xml import Element
from ..xml_files import read_xml
from .dmn_tables import TableReader
from .dmn_types import Declarations, variable_name
from .elements import by_id, described, name_of, pick, refusal
from .options import TableFileOptions


def read_dmn(path: Path, options: TableFileOptions) -> TableChain:
    root = read_xml(path, ("definitions",), "a DMN file")
    if root.find("{*}process") is not None:
        raise DataError(f"`{path}` is not a DMN file: it holds a BPMN process", "import it as a `process`")
    declarations, decisions = Declarations(root), root.findall("{*}decision")
    known = by_id(each for each in decisions if each.get("id"))
    required = {each: _required(each, known) for each in decisions}
    below = {other for others in required.values() for other in others if other is not None}
    offered = [each for each in decisions if options.decision or each not in below] or decisions
    top = pick(
        [(each, [name_of(each), each.get("label", "")]) for each in offered], options.decision, "decision"
    )

    readers: dict[Element, TableReader] = {}
    waiting = [top]
    for decision in waiting:
        if decision not in readers:
            if None in required[decision]:
                raise refusal(decision, "it requires a decision that is not in this file")
            sources = [each for each in required[decision] if each is not None]
            readers[decision] = TableReader(decision, sources, declarations)
            waiting += readers[decision].sources
            for unread in (each for each in sources if each not in readers[decision].sources):
                remark(f"{described(decision)} requires {described(unread)}, but reads nothing from it")
    tables: dict[Element, Table] = {}
    for decision in _in_order(readers):
        name = decision.get("label") if declarations.is_ours else None
        name = unused(name or name_of(decision) or variable_name(decision), [t.name for t in tables.values()])
        tables[decision] = readers[decision].table(name, tables)
    _require_one_type(tables)
    return TableChain(tables=tuple(tables.values()))


def _required(decision: Element, known: dict[str, Element]) -> list[Element | None]:
    links = decision.iterfind("{*}informationRequirement/{*}requiredDecision")
    return [known.get(link.get("href", "").rpartition("#")[2]) for link in links]


def _in_order(readers: dict[Element, TableReader]) -> list[Element]:
    sources = {key: each.sources for key, each in readers.items()}
    if cycle := find_cycle(sources):
        raise refusal(cycle[0], f"it requires itself, through {listing(map(name_of, cycle[1:]))}")
    return list(graphlib.TopologicalSorter(sources).static_order())


def _require_one_type(tables: dict[Element, Table]) -> None:
    types: dict[str, ValueType] = {}
    for decision, table in tables.items():
        for name, found in table.inputs.items():
            if name not in table.feeds and types.setdefault(name, found) != found:
                reason = (
                    f"its input `{name}` is of type {found} here, and of type {types[name]} in another table"
                )
                raise refusal(decision, reason)
