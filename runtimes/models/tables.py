"""Decision tables."""

from collections.abc import Mapping

from .base import Frozen, Scalar
from .cells import Box, ValueType


class Rule(Frozen):
    when: Box
    # A value for each of the table's outputs.
    then: dict[str, Scalar]
    # For a mined rule, the training samples under it.
    samples: int | None = None

    def accepts(self, values: Mapping[str, Scalar]) -> bool:
        return all(cell.accepts(values.get(name)) for name, cell in self.when.items())


class Table(Frozen):
    """Every input, missing and unseen values included, matches exactly one rule."""

    name: str
    inputs: dict[str, ValueType]
    outputs: dict[str, ValueType]
    rules: tuple[Rule, ...]

    def rule_for(self, values: Mapping[str, Scalar]) -> Rule:
        return next(rule for rule in self.rules if rule.accepts(values))


# What the table at a choice says.
ROUTING_OUTPUTS: dict[str, ValueType] = {
    "next": "text",
    "accuracy": "number",
    "frequency": "number",
    "anomaly": "number",
    "automated": "boolean",
}


def routing(branch: str, *, accuracy: float, frequency: float, automated: bool) -> dict[str, Scalar]:
    total = accuracy + frequency
    anomaly = 1 - 2 * accuracy * frequency / total if total else 1.0
    figures = {"accuracy": accuracy, "frequency": frequency, "anomaly": anomaly}
    return {
        "next": branch,
        **{name: round(value, 4) for name, value in figures.items()},
        "automated": automated,
    }
