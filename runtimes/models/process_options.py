"""The options and metrics of `process` and `decisions`."""

from typing import Annotated, Literal

from pydantic import Field

from .base import ActivityName, Auto, ColumnName, Metrics, Options, Reference, Share, Variant


class Inductive(Variant):
    """A block-structured, sound model."""

    kind: Literal["inductive"] = "inductive"
    noise: Share = Field(default=0.2, description="How rare behaviour must be for the miner to ignore it.")


class DirectlyFollows(Variant):
    """A sound model without parallel branches, in which each activity leads to those seen after it."""

    kind: Literal["directly_follows"] = "directly_follows"
    noise: Share = Field(
        default=0.01, description="The share of cases that may be given up for a simpler model."
    )


class Split(Variant):
    """The split miner, from pm4py."""

    kind: Literal["split"] = "split"


class Heuristics(Variant):
    """The heuristics miner, from pm4py."""

    kind: Literal["heuristics"] = "heuristics"


class Alpha(Variant):
    """The alpha miner, from pm4py."""

    kind: Literal["alpha"] = "alpha"


class AlphaPlus(Variant):
    """The alpha miner with short loops."""

    kind: Literal["alpha_plus"] = "alpha_plus"


class ProcessOptions(Options):
    miner: Auto | Inductive | Split | DirectlyFollows | Heuristics | Alpha | AlphaPlus = Field(
        default=Auto(), description="How the model is discovered."
    )


class NetMetrics(Metrics):
    sound: bool = Field(description="Whether every case can always finish cleanly, and every step can occur.")
    transitions: int = Field(description="The net's transitions, silent ones included.")


class ProcessMetrics(NetMetrics):
    fitness: float = Field(description="Token replay fitness, with tokens pooled over the cases.")
    fitting_cases: float = Field(description="The share of cases that the net can produce.")
    precision: float = Field(description="The share of the steps that the net allows which cases also took.")


Feature = Literal["attributes", "counts", "prefix", "duration", "elapsed"]


class RuleOptions(Options):
    use: tuple[ColumnName, ...] | None = Field(
        default=None,
        description="The only attributes that rules may read. It may name identifiers, timestamps and "
        "the resource, which are otherwise left out.",
    )
    ignore: tuple[ColumnName, ...] = Field(default=(), description="Attributes that rules may not read.")
    max_rules: int = Field(default=8, ge=1, le=256, description="The most rules in a table.")
    automate: Share = Field(
        default=0.98, description="The accuracy that a rule needs to route cases by itself."
    )


class OutcomeOptions(RuleOptions):
    target: ColumnName = Field(description="The column whose value the table tells.")
    compare: tuple[Literal["forest"], ...] = Field(
        default=(), description="`forest` scores a random forest on the same rows."
    )


class ReleasedOptions(Options):
    """Decisions from an earlier build are taken as they are."""


class DecisionOptions(RuleOptions):
    log: Annotated[str, Reference(("log",), "log")] | None = Field(
        default=None,
        description="The log to learn from. By default, the one that the process was mined from. "
        "A written or imported process needs it.",
    )
    features: tuple[Feature, ...] = Field(
        default=("attributes", "counts", "prefix"),
        description="What rules may read: the attributes' latest values, how often each activity has "
        "completed, the trace so far, and in seconds the last activity's duration and the case's age.",
    )
    tables: Literal["merged", "shared", "per_predecessor"] = Field(
        default="merged",
        description="One table a choice over all columns, or over those that all predecessors have, "
        "or one table for each predecessor.",
    )
    min_fitness: Share = Field(default=0.7, description="Cases that replay worse are not learned from.")
    initial: Literal["case_attributes", "first_event"] = Field(
        default="case_attributes", description="What a choice before the first event sees."
    )
    manual: tuple[ActivityName, ...] = Field(
        default=(), description="Activities after which a person always decides."
    )
    compare: tuple[Literal["forest", "gnn"], ...] = Field(
        default=(),
        description="Other learners to score on the same samples: a random forest, and a graph network "
        "(which needs the extra `neural`).",
    )


class TableCounts(Metrics):
    tables: int = Field(description="Decision tables.")
    rules: int = Field(description="Rules in all tables.")


class DecisionMetrics(TableCounts):
    on_request = ("forest_accuracy", "gnn_accuracy")

    accuracy: float | None = Field(description="The share of decisions that the rules get right.")
    baseline: float | None = Field(description="The accuracy of always taking a choice's commonest branch.")
    automated: float | None = Field(description="The share of decisions that automated rules take.")
    automated_accuracy: float | None = Field(description="Accuracy among those, or null if there are none.")
    forest_accuracy: float | None = Field(
        default=None, description="A random forest's accuracy, under `compare`."
    )
    gnn_accuracy: float | None = Field(
        default=None, description="A graph network's accuracy, under `compare`."
    )

    @classmethod
    def names(cls, options: DecisionOptions | OutcomeOptions) -> list[str]:
        return [
            *super().names(options),
            *(f"{learner}_accuracy" for learner in dict.fromkeys(options.compare)),
        ]
