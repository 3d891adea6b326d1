"""Camunda 7, and its forks Operaton and CIB seven."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from ....runtimes.models.diagrams import Node
from ....runtimes.models.tables import LISTING
from ....runtimes.models.xml import Element, assign, child
from ..bpmn import extensions
from ..dialects import FEEL
from ..dmn import JAVA_TYPES, DmnStyle
from ..subjects import Subject
from .deployment import Call
from .forms import camunda_forms, form_id
from .juel import JuelProfile

_HISTORY = {"camunda:historyTimeToLive": "180"}
_PLATFORM = {"modeler:executionPlatform": "Camunda Platform", "modeler:executionPlatformVersion": "7.24.0"}


class Camunda7(JuelProfile):
    engine = "Camunda 7"
    prefix = "camunda"
    namespaces: ClassVar = {
        "camunda": "http://camunda.org/schema/1.0/bpmn",
        "modeler": "http://camunda.org/schema/modeler/1.0",
    }
    dmn_style = DmnStyle(
        FEEL,
        types=JAVA_TYPES,
        namespaces={"camunda": "http://camunda.org/schema/1.0/dmn"},
        decision_attributes=_HISTORY,
    )

    def forms(self) -> Mapping[str, object]:
        return camunda_forms(self.deployment, *_PLATFORM.values())

    def extend_process(self, process: Element) -> None:
        assign(next(process.iterancestors()), _PLATFORM)
        assign(process, _HISTORY)

    def extend_node(self, element: Element, node: Node) -> None:
        super().extend_node(element, node)
        if form := form_id(self.deployment, node):
            assign(element, {"camunda:formRef": form, "camunda:formRefBinding": "deployment"})
        if call := self.deployment.calls.get(node.id):
            assign(
                element, {"camunda:decisionRef": call.decision_id, "camunda:decisionRefBinding": "deployment"}
            )
            mappings = child(extensions(element), "camunda:inputOutput")
            for output, variable in call.results.items():
                child(mappings, "camunda:outputParameter", f"${{{_result(call, output)}}}", name=variable)


def _result(call: Call, output: str) -> str:
    if call.table.hit in LISTING:
        return f'decisionResult.collectEntries("{call.outputs[output]}")'
    return f'decisionResult.isEmpty() ? null : decisionResult.getSingleResult().get("{call.outputs[output]}")'


def write_camunda7(result: Subject, name: str, folder: Path) -> None:
    Camunda7.export(result, name, folder)
