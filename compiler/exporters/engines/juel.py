"""What Camunda 7 and Flowable, which share an ancestor, have in common."""

from typing import ClassVar

from ....runtimes.models.diagrams import Node
from ....runtimes.models.xml import Element, assign, child
from ..bpmn import extensions
from ..dialects import JUEL
from .deployment import is_first
from .profile import Profile


class JuelProfile(Profile):
    dialect = JUEL
    wrapper = "${{{}}}"
    prefix: ClassVar[str]

    def label(self, text: str) -> str:
        """A task's name or description that comes out as this text."""
        return JUEL.label(text)

    def shown(self, variable: str) -> str:
        """The expression for a variable's text in a description."""
        return variable

    def extend_node(self, element: Element, node: Node) -> None:
        if node.kind in ("task", "ask"):
            # Both engines evaluate a task's name and description.
            assign(element, {"name": self.label(node.name)})
            for text in element.iter("{*}documentation"):
                text.text = self.label(node.documentation)
            if (question := self.deployment.questions.get(node.id)) and question.accuracy:
                child(element, "bpmn:documentation", f"The table advises: ${{{self.shown(question.answer)}}}")
        for name, variable in self.deployment.variables.items() if is_first(node) else ():
            given = f'execution.getVariable("{self.variable(name)}")'
            initial = JUEL.literal(variable.initial)
            value = given if variable.initial is None else f"{given} == null ? {initial} : {given}"
            self.set_at_end(element, self.variable(name), value)
        for name, update in self.deployment.updates.get(node.id, ()):
            self.set_at_end(element, self.variable(name), self.code(update))

    def set_at_end(self, element: Element, variable: str, code: str) -> None:
        expression = f'${{execution.setVariable("{variable}", {code})}}'
        child(extensions(element), f"{self.prefix}:executionListener", event="end", expression=expression)
