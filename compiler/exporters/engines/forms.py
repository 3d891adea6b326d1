"""Camunda Forms, which both Camunda 7 and 8 show in their task lists."""

import zlib
from typing import Any

from ....runtimes.models.diagrams import Node
from ....runtimes.models.names import identifier
from ..dialects import FEEL
from .deployment import Deployment

DATE_HELP = "In UTC, as in 2024-01-31T09:30:00Z"
Component = dict[str, Any]


def form_id(deployment: Deployment, node: Node) -> str | None:
    if node.id not in deployment.questions and not deployment.supplied_at(node):
        return None
    return f"{identifier(deployment.name)}_{identifier(node.id)}_{zlib.crc32(node.id.encode()):08x}"


def camunda_forms(deployment: Deployment, platform: str, version: str) -> dict[str, object]:
    return {
        f"{key}.form": {
            "type": "default",
            "id": key,
            "schemaVersion": 16,
            "executionPlatform": platform,
            "executionPlatformVersion": version,
            "components": [each | {"id": f"field_{each['key']}"} for each in _components(deployment, node)],
        }
        for node in deployment.diagram.nodes.values()
        if (key := form_id(deployment, node))
    }


def _components(deployment: Deployment, node: Node) -> list[Component]:
    if not (question := deployment.questions.get(node.id)):
        return [_field(deployment, name) for name in deployment.supplied_at(node)]
    answer: Component = {"type": "radio", "key": question.answer, "label": "Next step"}
    answer |= {"values": _options(tuple(question.choice.branches)), "validate": {"required": True}}
    if not question.accuracy:
        return [answer]
    accuracy = {"type": "number", "key": question.accuracy, "label": "How often the advice was right"}
    return [answer | {"description": "The table's advice is selected."}, accuracy | {"disabled": True}]


def _field(deployment: Deployment, name: str) -> Component:
    variable = deployment.variables[name]
    field: Component = {"key": deployment.names[name], "label": _label(name)}
    if variable.values:
        return field | {"type": "select", "values": _options(variable.values)}
    kind = {"number": "number", "boolean": "checkbox"}.get(variable.type, "textfield")
    return field | {"type": kind} | ({"description": DATE_HELP} if variable.type == "date" else {})


def _options(values: tuple[str, ...]) -> list[dict[str, str]]:
    return [{"label": _label(value), "value": value} for value in values]


def _label(text: str) -> str:
    """A form evaluates a label that starts with `=` or holds `{{`."""
    return f"={FEEL.text(text)}" if text.startswith("=") or "{{" in text else text
