"""Writes a deployment's files. Each engine fills in what is particular to it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from ....runtimes.errors import ExportError
from ....runtimes.models.diagrams import Flow
from ....runtimes.models.expressions import Expression, columns_of
from ....runtimes.models.names import shortened, unused_id
from ....runtimes.models.tables import HitPolicy
from ....runtimes.models.xml import write_xml
from ....runtimes.writing import write_json
from ..bpmn import BpmnPrinter
from ..dialects import Dialect, without_brackets
from ..dmn import DmnDecision, DmnStyle, dmn_document
from ..drawing.coordinates import draw
from ..policies import portable
from ..subjects import Subject
from .deployment import Call, Deployment, deployment_of


class Profile(BpmnPrinter):
    is_executable = True
    engine: ClassVar[str]
    # The language of conditions and updates, and how a condition is wrapped.
    dialect: ClassVar[Dialect]
    wrapper: ClassVar[str] = "{}"
    dmn_style: ClassVar[DmnStyle]
    policies: ClassVar[tuple[HitPolicy, ...]] = ("unique", "first", "rule_order", "collect", "sum")
    max_name: ClassVar[int | None] = 255

    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment
        self.prepare()
        super().__init__(deployment.name, draw(deployment.diagram))

    def prepare(self) -> None:
        """Changes the flow graph before it is laid out."""

    def forms(self) -> Mapping[str, object]:
        """JSON files to deploy with the process, by name."""
        return {}

    def variable(self, name: str) -> str:
        """How an expression reads one of the model's variables."""
        return self.deployment.names[name]

    def code(self, expression: Expression) -> str:
        names = {name: self.variable(name) for name in columns_of(expression)}
        return without_brackets(self.dialect.expression(expression, names))

    def condition(self, flow: Flow) -> str | None:
        if flow.condition is None:
            return None
        names = {name: name for name in columns_of(flow.condition)}
        return self.wrapper.format(without_brackets(self.dialect.expression(flow.condition, names)))

    @classmethod
    def export(cls, result: Subject, name: str, folder: Path) -> None:
        """Nothing is written unless all of it can be."""
        profile = cls(deployment_of(name, result.model))
        documents = {"process.bpmn": profile.document()}
        for call in profile.deployment.calls.values():
            # Some file systems ignore letter case.
            stem = unused_id(call.decision_id.lower(), [Path(each).stem for each in documents])
            documents[f"{stem}.dmn"] = dmn_document(
                call.decision_id, [profile._decision(call)], cls.dmn_style
            )
        for element in documents["process.bpmn"].iter("{*}userTask"):
            if cls.max_name and len(text := element.get("name", "")) > cls.max_name:
                limit = f"{cls.engine} stores names in {cls.max_name} characters"
                message = f"{limit}, and `{shortened(text, 60)}` has {len(text)}"
                raise ExportError(message, "shorten it with `rename` in the log")
        for file, root in documents.items():
            write_xml(folder / file, root)
        for file, content in {**profile.forms(), "variables.json": profile._variables()}.items():
            write_json(folder / file, content)

    def _decision(self, call: Call) -> DmnDecision:
        table = call.table if call.is_routing else portable(call.table, self.policies, self.engine)
        inputs = {name: (self.variable(name), self.deployment.names[name]) for name in table.inputs}
        return DmnDecision(call.decision_id, table.name, table, call.outputs, inputs)

    def _variables(self) -> dict[str, Any]:
        deployment = self.deployment
        variables: dict[str, Any] = {
            deployment.names[name]: {
                "column": name,
                "type": each.type,
                "source": each.source,
                "at_start": each.at_start and each.is_supplied,
                "tasks": list(each.set_by) if each.is_supplied else [],
            }
            for name, each in deployment.variables.items()
        }
        for key, question in deployment.questions.items():
            variables[question.answer] = {
                "column": None,
                "type": "text",
                "source": "choice",
                "at_start": False,
                "tasks": [self.diagram.nodes[key].name],
                "values": list(question.choice.branches),
            }
        for call in deployment.calls.values():
            for output, name in call.results.items() if not call.is_routing else ():
                variables[name] = {"column": output, "type": call.table.outputs[output], "source": "output"}
                variables[name] |= {"at_start": False, "tasks": []}
        return variables
