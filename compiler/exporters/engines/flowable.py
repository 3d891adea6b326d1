"""Flowable."""

import re
from pathlib import Path
from typing import ClassVar

from ....runtimes.models.diagrams import Node
from ....runtimes.models.xml import Element, assign, child
from ..bpmn import BpmnPrinter, extensions
from ..dialects import JUEL
from ..dmn import JAVA_TYPES, DmnStyle
from ..subjects import Subject
from .juel import JuelProfile

# Flowable evaluates a task's name again after evaluating it, so quoting is not enough. This invisible
# character between `$` and `{` keeps it from being an expression at all.
_JOINER = "\u2060"


class Flowable(JuelProfile):
    engine = "Flowable"
    prefix = "flowable"
    namespaces: ClassVar = {"flowable": "http://flowable.org/bpmn"}
    tags: ClassVar = {**BpmnPrinter.tags, "rule": "serviceTask"}
    dmn_style = DmnStyle(JUEL)
    # Its sum leaves out equal outputs.
    policies = ("unique", "first", "rule_order")

    def label(self, text: str) -> str:
        return re.sub(r"(?<=[$#])(?=\{)", _JOINER, text)

    def shown(self, variable: str) -> str:
        return f'{variable}.replace("{{", "{_JOINER}{{")'

    def finish_process(self, process: Element) -> None:
        """It evaluates the name of every node and flow that a case passes."""
        for element in process.iter("*"):
            if (name := element.get("name")) and element.prefix == "bpmn":
                element.set("name", self.label(name))

    def extend_node(self, element: Element, node: Node) -> None:
        super().extend_node(element, node)
        for name in self.deployment.supplied_at(node):
            variable = self.deployment.variables[name]
            _property(element, self.variable(name), name, JAVA_TYPES[variable.type], variable.values)
        if question := self.deployment.questions.get(node.id):
            answer = _property(element, question.answer, "Next step", "enum", tuple(question.choice.branches))
            assign(answer, {"required": "true"})
        if call := self.deployment.calls.get(node.id):
            assign(element, {"flowable:type": "dmn"})
            for name, value in (("decisionTableReferenceKey", call.decision_id), ("sameDeployment", "true")):
                child(child(extensions(element), "flowable:field", name=name), "flowable:string", value)
            for output in call.outputs.values():
                # This clears the last result. A local variable also keeps parallel branches apart.
                clear = f'${{execution.setVariable{"Local" * call.is_routing}("{output}", null)}}'
                child(extensions(element), "flowable:executionListener", event="start", expression=clear)
            for output, variable in call.results.items() if call.is_routing else ():
                self.set_at_end(element, variable, call.outputs[output])


def _property(element: Element, key: str, label: str, form_type: str, values: tuple[str, ...]) -> Element:
    field = child(extensions(element), "flowable:formProperty", id=key, name=label)
    assign(field, {"type": "enum" if values else form_type})
    for value in values:
        child(field, "flowable:value", id=value, name=value)
    return field


def write_flowable(result: Subject, name: str, folder: Path) -> None:
    Flowable.export(result, name, folder)
