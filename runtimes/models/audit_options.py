"""The options and metrics of `audit`."""

from typing import Annotated

from pydantic import Field

from .base import Metrics, Options, Reference, Share


class AuditOptions(Options):
    against: Annotated[str, Reference(("process", "decisions"), "against")] = Field(
        description="The `process` or `decisions` block that the cases should keep to."
    )
    rare: Share = Field(
        default=0.9, description="A mined rule is rare if its anomaly is above this. `100%` reports none."
    )


class AuditMetrics(Metrics):
    fitness: float = Field(description="Token replay fitness, with tokens pooled over the cases.")
    fitting_cases: float = Field(description="The share of cases that keep to the flow.")
    violations: int = Field(description="Choices that break a written or automated rule.")
    compliant_cases: float = Field(description="The share of cases that keep to the flow and break no rule.")
    automated_accuracy: float | None = Field(
        description="Of the choices under a written or automated rule, the share that follow it. "
        "Null if there are none."
    )
    rare_choices: int = Field(description="Choices that follow a rare rule.")
