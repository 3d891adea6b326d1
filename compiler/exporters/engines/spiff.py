"""SpiffWorkflow, through its `CamundaParser`.

Each parallel branch has a copy of the variables, and at a join the last to arrive wins. So a process with
parallel branches keeps its variables in one data object, which all branches share.
"""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

from ....runtimes.models.diagrams import Flow, Node
from ....runtimes.models.expressions import columns_of
from ....runtimes.models.tables import LISTING
from ....runtimes.models.xml import Element, assign, child
from ..bpmn import extensions
from ..dialects import PYTHON, without_brackets
from ..dmn import JAVA_TYPES, DmnStyle
from ..drawing.lowering import connect, spell_out_forks
from ..subjects import Subject
from .deployment import is_first
from .profile import Profile

_STATE = "case_state"


class Spiff(Profile):
    engine = "SpiffWorkflow"
    dialect = PYTHON
    namespaces: ClassVar = {"camunda": "http://camunda.org/schema/1.0/bpmn"}
    dmn_style = DmnStyle(PYTHON)
    policies = ("unique", "collect")
    max_name = None

    @cached_property
    def _shares_state(self) -> bool:
        model = self.deployment.model
        if not model or not model.variables:
            return False
        return any(
            len(places) > 1 for places in (model.net.initial, *(t.outputs for t in model.net.transitions))
        )

    def variable(self, name: str) -> str:
        plain = super().variable(name)
        return f'{_STATE}["{plain}"]' if self._shares_state else plain

    def prepare(self) -> None:
        """A script task follows each node after which variables change."""
        diagram = self.deployment.diagram
        spell_out_forks(diagram)
        self._scripts: dict[str, Node] = {}
        for node in list(diagram.nodes.values()):
            if self._script(node):
                name = "Set up variables" if is_first(node) else "Update variables"
                script = diagram.add(Node(f"script_{node.id}", "script", name, node.parent, beside=node.id))
                self._scripts[script.id] = node
                for flow in diagram.flows:
                    if flow.source == node.id:
                        flow.reconnect(script.id, flow.target)
                connect(diagram, node.id, script.id)

    def _script(self, node: Node) -> list[str]:
        deployment, lines = self.deployment, list[str]()
        starting = deployment.variables if is_first(node) else {}
        if self._shares_state:
            lines += [f"{_STATE} = {{}}"] if starting else []
            kept = {name: self.variable(name) for name in deployment.supplied_at(node) if not starting}
            kept |= {name: PYTHON.literal(each.initial) for name, each in starting.items()}
            lines += [
                f'{self.variable(name)} = globals().pop("{deployment.names[name]}", {old})'
                for name, old in kept.items()
            ]
        else:
            lines += [
                f'{key} = globals().get("{key}", {PYTHON.literal(each.initial)})'
                for key, each in zip(map(self.variable, starting), starting.values(), strict=True)
            ]
        # With no hit, a table that lists its hits sets nothing.
        if (call := deployment.calls.get(node.id)) and call.table.hit in LISTING:
            lines += [f'{name} = globals().get("{name}", [])' for name in call.results.values()]
        return lines + [
            f"{self.variable(name)} = {self.code(value)}"
            for name, value in deployment.updates.get(node.id, ())
        ]

    def condition(self, flow: Flow) -> str | None:
        """A table's outputs keep their own names, in the branch's own copy of the variables."""
        if flow.condition is None:
            return None
        (variable,) = columns_of(flow.condition)
        outputs = {
            kept: name for call in self.deployment.calls.values() for name, kept in call.results.items()
        }
        read = outputs.get(variable, variable)
        if read == "next" and any(each.answer == variable for each in self.deployment.questions.values()):
            read = f"(next if automated else {variable})"
        return without_brackets(PYTHON.expression(flow.condition, {variable: read}))

    def finish_process(self, process: Element) -> None:
        if self._shares_state:
            child(process, "bpmn:dataObject", id=_STATE)
            child(
                process,
                "bpmn:dataObjectReference",
                id=f"{_STATE}.ref",
                name="Variables",
                dataObjectRef=_STATE,
            )

    def finish_drawing(self, plane: Element) -> None:
        if self._shares_state:
            boxes = [node.bounds for node in self.diagram.nodes.values() if node.bounds]
            shape = child(plane, "bpmndi:BPMNShape", id=f"{_STATE}.shape", bpmnElement=f"{_STATE}.ref")
            left, bottom = min(each.x for each in boxes), max(each.bottom for each in boxes)
            child(shape, "dc:Bounds", x=left, y=bottom + 40, width=36, height=50)

    def extend_node(self, element: Element, node: Node) -> None:
        if call := self.deployment.calls.get(node.id):
            assign(element, {"camunda:decisionRef": call.decision_id})
        variables = self.deployment.variables
        fields = [
            (self.deployment.names[name], name, JAVA_TYPES[variables[name].type], variables[name].values)
            for name in (self.deployment.supplied_at(node) if node.kind == "task" else ())
        ]
        if question := self.deployment.questions.get(node.id):
            fields.append((question.answer, "Next step", "enum", tuple(question.choice.branches)))
        if fields:
            assign(element, {"camunda:formKey": node.id})
            form = child(extensions(element), "camunda:formData")
            for key, label, form_type, values in fields:
                field = child(
                    form, "camunda:formField", id=key, label=label, type="enum" if values else form_type
                )
                for value in values:
                    child(field, "camunda:value", id=value, name=value)

    def finish_node(self, element: Element, node: Node) -> None:
        after = self._scripts.get(node.id)
        if self._shares_state and (node.kind == "rule" or (after and not is_first(after))):
            child(element, "bpmn:property", id=f"{node.id}.state", name="__targetRef_placeholder")
            reading = child(element, "bpmn:dataInputAssociation", id=f"{node.id}.reads")
            child(reading, "bpmn:sourceRef", f"{_STATE}.ref")
            child(reading, "bpmn:targetRef", f"{node.id}.state")
        if after:
            if self._shares_state:
                writing = child(element, "bpmn:dataOutputAssociation", id=f"{node.id}.writes")
                child(writing, "bpmn:targetRef", f"{_STATE}.ref")
            assign(element, {"scriptFormat": "python"})
            child(element, "bpmn:script", "\n".join(self._script(after)))


def write_spiff(result: Subject, name: str, folder: Path) -> None:
    Spiff.export(result, name, folder)
