"""Camunda 8."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from ....runtimes.models.diagrams import Node
from ....runtimes.models.tables import LISTING
from ....runtimes.models.xml import Element, assign, child
from ..bpmn import extensions
from ..dialects import FEEL
from ..dmn import DmnStyle
from ..subjects import Subject
from .deployment import is_first
from .forms import camunda_forms, form_id
from .profile import Profile

_PLATFORM = {"modeler:executionPlatform": "Camunda Cloud", "modeler:executionPlatformVersion": "8.6.0"}


class Camunda8(Profile):
    engine = "Camunda 8"
    dialect = FEEL
    wrapper = "={}"
    namespaces: ClassVar = {
        "zeebe": "http://camunda.org/schema/zeebe/1.0",
        "modeler": "http://camunda.org/schema/modeler/1.0",
    }
    dmn_style = DmnStyle(FEEL)

    def forms(self) -> Mapping[str, object]:
        return camunda_forms(self.deployment, *_PLATFORM.values())

    def extend_process(self, process: Element) -> None:
        assign(next(process.iterancestors()), _PLATFORM)

    def extend_node(self, element: Element, node: Node) -> None:
        if node.kind in ("task", "ask"):
            child(extensions(element), "zeebe:userTask")
        if form := form_id(self.deployment, node):
            binding = None if node.kind == "start" else "deployment"
            child(extensions(element), "zeebe:formDefinition", formId=form, bindingType=binding)
        if call := self.deployment.calls.get(node.id):
            called = child(extensions(element), "zeebe:calledDecision", decisionId=call.decision_id)
            assign(called, {"resultVariable": "decisionResult", "bindingType": "deployment"})
        if mappings := list(self._mappings(node)):
            holder = child(extensions(element), "zeebe:ioMapping")
            for target, source in mappings:
                child(holder, "zeebe:output", source=f"={source}", target=target)

    def _mappings(self, node: Node) -> Iterator[tuple[str, str]]:
        if call := self.deployment.calls.get(node.id):
            for output, variable in call.results.items():
                result = "decisionResult" + (f".{call.outputs[output]}" if len(call.outputs) > 1 else "")
                is_list = call.table.hit in LISTING
                yield variable, f"if decisionResult = null then [] else {result}" if is_list else result
        updates = self.deployment.updates.get(node.id, [])
        if is_first(node):
            for name, each in self.deployment.variables.items():
                given, initial = self.variable(name), FEEL.literal(each.initial)
                if name not in dict(updates):
                    yield (
                        given,
                        given if each.initial is None else f"if {given} = null then {initial} else {given}",
                    )
        elif updates:
            # Once a task has a mapping, only what is mapped leaves it.
            yield from (
                (self.variable(name), self.variable(name)) for name in self.deployment.supplied_at(node)
            )
        yield from ((self.variable(name), self.code(update)) for name, update in updates)


def write_camunda8(result: Subject, name: str, folder: Path) -> None:
    Camunda8.export(result, name, folder)
