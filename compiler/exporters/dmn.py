"""Prints tables as DMN 1.3, with their diagram."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...runtimes.models.cells import ValueType, is_empty
from ...runtimes.models.diagrams import Bounds
from ...runtimes.models.tables import AGGREGATES, Table
from ...runtimes.models.xml import Element, assign, child, document
from ...runtimes.wording import counted
from .dialects import Dialect

_NAMESPACES = {
    "": "https://www.omg.org/spec/DMN/20191111/MODEL/",
    "dmndi": "https://www.omg.org/spec/DMN/20191111/DMNDI/",
    "dc": "http://www.omg.org/spec/DMN/20180521/DC/",
    "di": "http://www.omg.org/spec/DMN/20180521/DI/",
}
_TYPES: dict[ValueType, str] = {"number": "number", "boolean": "boolean", "text": "string", "date": "string"}
JAVA_TYPES: dict[ValueType, str] = {**_TYPES, "number": "double"}
STANDARD_TYPES: dict[ValueType, str] = {**_TYPES, "date": "dateTime"}
_COLUMN, _ROW = 220, 160


@dataclass(frozen=True)
class DmnDecision:
    id: str
    name: str
    table: Table
    # The names of its outputs in the file.
    outputs: Mapping[str, str]
    # For each input: its expression, and the variable or decision that it requires.
    inputs: Mapping[str, tuple[str, str]]


@dataclass(frozen=True)
class DmnStyle:
    dialect: Dialect
    types: Mapping[ValueType, str] = field(default_factory=lambda: _TYPES)
    namespaces: Mapping[str, str] = field(default_factory=dict[str, str])
    decision_attributes: Mapping[str, str] = field(default_factory=dict[str, str])
    # Standard DMN declares each input as an element of its own.
    declares_inputs: bool = False


def dmn_document(name: str, decisions: Sequence[DmnDecision], style: DmnStyle) -> Element:
    header = {"id": f"definitions.{name}", "name": name, "namespace": f"urn:caseloom:{name}"}
    root = document("definitions", _NAMESPACES | dict(style.namespaces), header)
    known = {each.id for each in decisions}
    variables: dict[str, tuple[str, ValueType]] = {
        required: (label, each.table.inputs[label])
        for each in decisions
        for label, (_, required) in each.inputs.items()
        if style.declares_inputs and required not in known
    }
    for variable, (label, value_type) in variables.items():
        element = child(root, "inputData", id=f"input.{variable}", name=variable, label=label)
        child(
            element,
            "variable",
            id=f"input.{variable}.variable",
            name=variable,
            typeRef=style.types[value_type],
        )
    needs: dict[str, list[str]] = {}
    for decision in decisions:
        required = dict.fromkeys(each for _, each in decision.inputs.values() if style.declares_inputs)
        needs[decision.id] = [each if each in known else f"input.{each}" for each in required]
        element = child(root, "decision", id=decision.id, name=decision.name)
        assign(element, dict(style.decision_attributes))
        if style.declares_inputs:
            assign(element, {"label": decision.table.name})
            child(element, "variable", id=f"{decision.id}.variable", name=decision.name)
        for number, source in enumerate(needs[decision.id], 1):
            requirement = child(element, "informationRequirement", id=f"{decision.id}.needs{number}")
            child(requirement, "requiredDecision" if source in known else "requiredInput", href=f"#{source}")
        _table(element, decision, style)
    _diagram(root, needs)
    return root


def _table(parent: Element, decision: DmnDecision, style: DmnStyle) -> None:
    table, dialect, key = decision.table, style.dialect, decision.id
    is_aggregate = table.hit in AGGREGATES
    element = child(
        parent,
        "decisionTable",
        id=f"{key}.table",
        hitPolicy="COLLECT" if is_aggregate else table.hit.upper().replace("_", " "),
        aggregation=table.hit.upper() if is_aggregate else None,
    )
    # Engines want an input, even for a table that reads none.
    columns: list[tuple[str, str, ValueType]] = [
        (name, decision.inputs[name][0], found) for name, found in table.inputs.items()
    ] or [("always", dialect.literal(True), "boolean")]
    for number, (label, expression, value_type) in enumerate(columns, 1):
        column = child(element, "input", id=f"{key}.input{number}", label=label)
        holder = child(
            column, "inputExpression", id=f"{key}.input{number}.value", typeRef=style.types[value_type]
        )
        child(holder, "text", expression)
    for number, (label, value_type) in enumerate(table.outputs.items(), 1):
        name = decision.outputs[label]
        column = child(element, "output", id=f"{key}.output{number}", label=label, name=name)
        assign(column, {"typeRef": style.types[value_type]})
        if table.hit in ("priority", "output_order") and label in table.output_values:
            listed = ", ".join(dialect.literal(each, value_type) for each in table.output_values[label])
            child(child(column, "outputValues", id=f"{key}.output{number}.values"), "text", listed)
    for row, rule in enumerate(table.rules):
        line = child(element, "rule", id=f"{key}.rule{row + 1}")
        if rule.samples is not None:
            child(line, "description", counted(rule.samples, "sample"))
        elif rule.number not in (None, row + 1):
            child(line, "description", f"rule {rule.number}")
        for number, (label, expression, value_type) in enumerate(columns, 1):
            cell = rule.when.get(label)
            test = "-" if cell is None or is_empty(~cell) else dialect.cell(cell, value_type, expression)
            child(child(line, "inputEntry", id=f"{key}.rule{row + 1}.in{number}"), "text", test)
        for number, (label, value_type) in enumerate(table.outputs.items(), 1):
            entry = child(line, "outputEntry", id=f"{key}.rule{row + 1}.out{number}")
            child(entry, "text", dialect.output(rule.then[label], value_type))


def _diagram(root: Element, needs: dict[str, list[str]]) -> None:
    """Each decision stands above all that it needs."""
    levels: dict[str, int] = {}
    for decision, sources in needs.items():
        levels[decision] = 1 + max((levels.setdefault(each, 0) for each in sources), default=0)
    places: dict[str, Bounds] = {}
    filled: dict[int, int] = {}
    for key, level in levels.items():
        column = filled[level] = filled.get(level, -1) + 1
        size = (180, 80) if key in needs else (180, 45)
        places[key] = Bounds(160 + column * _COLUMN, 80 + (max(levels.values()) - level) * _ROW, *size)
    diagram = child(child(root, "dmndi:DMNDI"), "dmndi:DMNDiagram", id="diagram.1")
    for key, bounds in places.items():
        child(
            child(diagram, "dmndi:DMNShape", id=f"{key}.shape", dmnElementRef=key),
            "dc:Bounds",
            **bounds._asdict(),
        )
    for decision, sources in needs.items():
        for number, source in enumerate(sources, 1):
            requirement = f"{decision}.needs{number}"
            edge = child(diagram, "dmndi:DMNEdge", id=f"{requirement}.edge", dmnElementRef=requirement)
            child(edge, "di:waypoint", x=places[source].centre[0], y=places[source].y)
            child(edge, "di:waypoint", x=places[decision].centre[0], y=places[decision].bottom)
