"""The options and metrics of `durations`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .base import Auto, ColumnName, Metrics, Options, Seed, Variant
from .expressions import EventExpression, RowExpression

Peers = Annotated[
    Literal["pair", "actor", "item", "all"],
    Field(description="Whose durations count: the same actor and item, one of the two, or all rows."),
]


class Rcpmf(Variant):
    """Linear regression, with a collective matrix factorisation of its residuals."""

    kind: Literal["rcpmf"] = "rcpmf"
    rank: int = Field(default=5, ge=1, le=200, description="The length of the actors' and items' vectors.")
    epochs: int = Field(default=50, ge=1, le=10_000, description="Passes of stochastic gradient descent.")
    rate: Annotated[float, Field(gt=0, le=1)] | None = Field(
        default=None, description="The size of each step. By default it follows the target's spread."
    )
    penalty: Annotated[float, Field(ge=0)] | None = Field(
        default=None, description="The vectors' L2 penalty, lambda. By default, the best on validation rows."
    )
    offsets: bool = Field(
        default=True, description="Adds shrunken offsets for actors, items, contexts and their pairs."
    )


class Mean(Variant):
    """The historical mean."""

    kind: Literal["mean"] = "mean"
    by: Peers = "all"


class MovingAverage(Variant):
    """The mean of the latest durations."""

    kind: Literal["moving_average"] = "moving_average"
    window: int = Field(default=10, ge=1, le=1_000_000, description="How many durations are averaged.")
    by: Peers = "pair"


class Smoothing(Variant):
    """Exponential smoothing of earlier durations."""

    kind: Literal["smoothing"] = "smoothing"
    alpha: float = Field(default=0.2, gt=0, le=1, description="Each older duration weighs this much less.")
    by: Peers = "pair"


class Knn(Variant):
    """The mean of the rows with the nearest features."""

    kind: Literal["knn"] = "knn"
    k: int = Field(default=20, ge=1, le=1000, description="How many neighbours are averaged.")


class Linear(Variant):
    """Least squares on the features."""

    kind: Literal["linear"] = "linear"


class Svr(Variant):
    """Support vector regression on the features, with a Gaussian kernel."""

    kind: Literal["svr"] = "svr"
    cost: float = Field(default=1.0, gt=0, le=100, description="C, for a target of unit spread.")
    max_rows: int = Field(default=10_000, ge=1, le=50_000, description="More training rows are sampled down.")


class Boosted(Variant):
    """Gradient-boosted trees on the features, actor, item and context."""

    kind: Literal["boosted"] = "boosted"
    trees: int = Field(default=1000, ge=1, le=20_000, description="The most trees. Validation rows stop it.")
    leaves: Annotated[int, Field(ge=2, le=4096)] | None = Field(
        default=None, description="The most leaves in a tree. By default 31, and up to 127 on many rows."
    )
    rate: float = Field(default=0.1, gt=0, le=1, description="The learning rate.")


Method = Auto | Rcpmf | Mean | MovingAverage | Smoothing | Knn | Linear | Svr | Boosted


def _each_once(methods: tuple[Method, ...]) -> tuple[Method, ...]:
    kinds = [method.kind for method in methods]
    if twice := [kind for kind in kinds if kinds.count(kind) > 1]:
        raise ValueError(f"`{twice[0]}` is compared twice, and there is only one `{twice[0]}_rmse`")
    return methods


class MethodOptions(Options):
    model: Method = Field(default=Auto(), description="How durations are estimated.")
    compare: Annotated[tuple[Method, ...], AfterValidator(_each_once)] = Field(
        default=(), description="Other models to score on the same rows."
    )
    seed: Seed = Field(default=0, description="Seeds the validation rows and the learners.")


class DurationOptions(MethodOptions):
    target: ColumnName = Field(description="The column of durations, in any unit.")
    actor: ColumnName | None = Field(default=None, description="Who does the work.")
    item: ColumnName | None = Field(default=None, description="What is worked on.")
    context: RowExpression | None = Field(
        default=None, description="The circumstances in which actors differ, such as `season(ordered)`."
    )
    features: Auto | tuple[ColumnName, ...] = Field(
        default=Auto(),
        description="What else is known beforehand. By default, the other columns, except for dates, "
        "identifiers and those tied to the target by `derive`.",
    )
    time: Auto | ColumnName | None = Field(
        default=Auto(),
        description="The column that orders the rows, for `moving_average` and `smoothing`. By default, "
        "that of `holdout: latest`, else a date in `context`, else file order.",
    )


class LogDurationOptions(MethodOptions):
    target: Auto | ColumnName = Field(
        default=Auto(), description="The column of durations. By default, each activity's duration in hours."
    )
    actor: Auto | ColumnName | None = Field(
        default=Auto(), description="Who does the work. By default, the resource."
    )
    item: Auto | ColumnName | None = Field(
        default=Auto(), description="What is worked on. By default, the activity."
    )
    context: Auto | EventExpression | None = Field(
        default=Auto(),
        description="The circumstances in which actors differ. By default, the season when the work began.",
    )
    features: Auto | tuple[ColumnName, ...] = Field(
        default=Auto(),
        description="Columns of the event itself that are known beforehand. By default, the attributes as "
        "they stood before it, the previous activity, the repeats so far, and the hour and weekday.",
    )


class DurationMetrics(Metrics):
    """Each model in `compare` adds its own root mean squared error, as `MODEL_rmse`."""

    rmse: float = Field(description="The root mean squared error, in the target's unit.")
    mae: float = Field(description="The mean absolute error.")
    coverage: float = Field(description="The share of durations that lie in their 80% interval.")

    @classmethod
    def names(cls, options: MethodOptions) -> list[str]:
        return [*super().names(options), *(f"{method.kind}_rmse" for method in options.compare)]
