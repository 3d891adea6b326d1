"""The options and metrics of `predictor`."""

from typing import Annotated, Literal

from pydantic import Field

from .base import ActivityName, Auto, ColumnName, Duration, Metrics, Options, Reference, Seed, Variant


class Lstm(Variant):
    """The recurrent network of Tax et al. Training it needs the extra `neural`."""

    kind: Literal["lstm"] = "lstm"
    units: int = Field(default=100, ge=1, le=1024, description="The size of each of the three layers.")
    epochs: int = Field(default=100, ge=1, le=10_000, description="The most passes over the training cases.")
    patience: int = Field(
        default=5, ge=1, description="Training stops after this many epochs without a better validation loss."
    )
    dropout: float = Field(default=0.2, ge=0, lt=1, description="The share of values dropped in training.")
    rate: float = Field(default=0.01, gt=0, le=1, description="The learning rate.")


class NGram(Variant):
    """Counts what followed the last few activities, and falls back on fewer where they are rare."""

    kind: Literal["ngram"] = "ngram"
    order: int = Field(default=3, ge=1, le=8, description="How many activities it looks back.")


class Boosted(Variant):
    """Gradient-boosted trees over the case's activities, times and attributes."""

    kind: Literal["boosted"] = "boosted"
    rounds: int = Field(default=400, ge=1, le=10_000, description="The most trees for one next activity.")
    leaves: int = Field(default=24, ge=2, le=1024, description="The most leaves in a tree.")
    rate: float = Field(default=0.1, gt=0, le=1, description="The learning rate.")


class PrefixTreeGuide(Variant):
    """Prefers a next activity with which the case stays on a trace that was seen in training."""

    kind: Literal["prefix_tree"] = "prefix_tree"
    top: int = Field(default=3, ge=1, description="How many of the most probable activities are tried.")


class Consensus(Variant):
    """Samples suffixes, and takes the one that is closest to the rest."""

    kind: Literal["consensus"] = "consensus"
    samples: int = Field(default=32, ge=2, le=512, description="How many suffixes are sampled for a case.")


class Greedy(Variant):
    """Takes the most probable activity at each step."""

    kind: Literal["greedy"] = "greedy"


class PredictorOptions(Options):
    model: Auto | Lstm | NGram | Boosted = Field(
        default=Auto(), description="What predicts the next activity. `auto` blends, and never uses PyTorch."
    )
    guide: Auto | PrefixTreeGuide | None = Field(
        default=Auto(),
        description="Whether the training traces guide each step. By default, `model: auto` decides on "
        "validation cases, and other models have no guide.",
    )
    decode: Consensus | Greedy = Field(default=Consensus(), description="How the rest of a case is chosen.")
    use: tuple[ColumnName, ...] | None = Field(
        default=None, description="The only attributes that the model may read."
    )
    ignore: tuple[ColumnName, ...] = Field(default=(), description="Attributes that the model may not read.")
    until: ActivityName | None = Field(
        default=None, description="Remaining time and the deadline run until this activity first completes."
    )
    deadline: Duration | None = Field(
        default=None, description="The time allowed from a case's start. Adds the probability of missing it."
    )
    durations: Annotated[str, Reference(("durations",), "durations")] | None = Field(
        default=None,
        description="A `durations` block made from the same log. Remaining time is then its work "
        "and waiting, summed over the predicted suffix.",
    )
    seed: Seed = Field(default=0, description="Sets the validation cases and the models' random choices.")


class PredictorMetrics(Metrics):
    on_request = ("breach_auc", "breach_precision", "breach_recall")

    accuracy: float | None = Field(
        description="The share of prefixes whose next activity, or end, is predicted."
    )
    accuracy_open: float | None = Field(
        description="The same on prefixes of length 2 to n-1, where predicting the end is wrong."
    )
    suffix_similarity: float | None = Field(
        description="One minus the Damerau-Levenshtein distance to the real suffix over the longer length."
    )
    remaining_mae_days: float | None = Field(
        description="The mean absolute error of the remaining time, or null for a log without times."
    )
    baseline: float | None = Field(description="The accuracy of the last activity's commonest successor.")
    breach_auc: float | None = Field(
        default=None, description="The area under the ROC curve, on prefixes that are not yet late."
    )
    breach_precision: float | None = Field(
        default=None, description="The share of warnings (a probability of 50% or more) that came true."
    )
    breach_recall: float | None = Field(
        default=None, description="The share of the prefixes of late cases that got a warning."
    )

    @classmethod
    def names(cls, options: PredictorOptions) -> list[str]:
        return [*super().names(options), *(cls.on_request if options.deadline else ())]
