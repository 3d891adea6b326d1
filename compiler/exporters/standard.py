"""Standard BPMN and DMN, for modelling tools and for Drools."""

from pathlib import Path

from ...runtimes.models.conditions import condition_of
from ...runtimes.models.diagrams import Flow
from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.tables import ROUTING_OUTPUTS, Table, TableChain
from ...runtimes.models.xml import Element, child, write_xml
from .bpmn import BpmnPrinter, extensions
from .dialects import STANDARD_FEEL
from .dmn import STANDARD_TYPES, DmnDecision, DmnStyle, dmn_document
from .drawing.coordinates import draw
from .drawing.lowering import flow_graph
from .engines.deployment import decision_id
from .guards import FEEL_GUARDS, guard_boxes, spelled_guard, variables_note
from .policies import portable
from .safe_names import safe_names
from .subjects import Subject, flow_of

_STYLE = DmnStyle(STANDARD_FEEL, STANDARD_TYPES, declares_inputs=True)


def write_dmn(result: Subject, name: str, folder: Path) -> None:
    model = result.model
    decisions = _chained(model) if isinstance(model, TableChain) else _routing(name, model)
    write_xml(folder / "decisions.dmn", dmn_document(name, decisions, _STYLE))


def _routing(name: str, model: ProcessModel) -> list[DmnDecision]:
    names = safe_names(model.variables, ROUTING_OUTPUTS)
    tables = {
        decision_id(name, each): model.decisions[each.id].table
        for each in model.choices
        if each.id in model.decisions
    }
    return [
        DmnDecision(
            key,
            key,
            table,
            {each: each for each in table.outputs},
            {i: (names[i], names[i]) for i in table.inputs},
        )
        for key, table in tables.items()
    ]


def _chained(chain: TableChain) -> list[DmnDecision]:
    names = safe_names(chain.inputs)
    keys = safe_names((table.name for table in chain.tables), names.values())
    outputs = {table.name: safe_names(table.outputs) for table in chain.tables}

    def source(table: Table, name: str) -> tuple[str, str]:
        if name not in table.feeds:
            return names[name], names[name]
        other, output = table.feeds[name]
        return keys[other] + (f".{outputs[other][output]}" if len(outputs[other]) > 1 else ""), keys[other]

    return [
        DmnDecision(
            keys[table.name],
            keys[table.name],
            _without_default(table),
            outputs[table.name],
            {name: source(table, name) for name in table.inputs},
        )
        for table in chain.tables
    ]


def _without_default(table: Table) -> Table:
    """A table keeps its hit policy, unless it needs a row for `otherwise`, or engines differ about it."""
    if not table.otherwise and table.hit != "count":
        return table
    return portable(table, ("first", "rule_order", "collect", "sum"), "DMN")


class _StandardBpmn(BpmnPrinter):
    """Automated rules are conditions on the flows. All rules are in their gateway's documentation."""

    def __init__(self, name: str, model: ProcessModel) -> None:
        super().__init__(name, draw(flow_graph(model)))
        self.model = model
        self.names = safe_names(model.variables, ROUTING_OUTPUTS)
        self.conditions: dict[str | None, str] = {}
        gateways = {flow.branch: self.diagram.nodes[flow.source] for flow in self.diagram.flows}
        for choice in model.choices:
            if not (decision := model.decisions.get(choice.id)):
                continue
            gateway = gateways[next(iter(choice.branches.values()))]
            gateway.rules = "\n".join(self._rules(decision.table))
            for branch, transition in choice.branches.items() if decision.can_automate else ():
                boxes = guard_boxes(decision.table, branch, automated_only=True)
                self.conditions[transition] = spelled_guard(boxes, model, self.names, FEEL_GUARDS)

    def _rules(self, table: Table) -> list[str]:
        lines: list[str] = []
        for rule in table.rules:
            outcome = str(rule.then["next"]) if rule.then["automated"] else "a person decides"
            if not rule.then["automated"] and rule.then["next"]:
                outcome += f", advised to take {rule.then['next']}"
            figures = f" ({rule.then['accuracy']:.0%} of {rule.samples:,})" if rule.samples else ""
            lines.append(f"{condition_of(rule, table, self.model)}: {outcome}{figures}")
        return lines

    def extend_process(self, process: Element) -> None:
        if self.model.variables:
            child(extensions(process), "caseloom:variables", variables_note(self.model, self.names))

    def condition(self, flow: Flow) -> str | None:
        return self.conditions.get(flow.branch)


def write_bpmn(result: Subject, name: str, folder: Path) -> None:
    write_xml(folder / "process.bpmn", _StandardBpmn(name, flow_of(result)).document())
