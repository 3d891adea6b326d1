"""The options and metrics of `patterns`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .base import ColumnName, Edges, Metrics, Options, Reference, Variant
from .expressions import CaseCondition, RowCondition


def _count_or_share(support: int | float) -> int | float:
    if support <= 0 or (isinstance(support, float) and support > 1):
        raise ValueError("give a number of cases such as `50`, or a share of them such as `5%`")
    return support


SamplingError = Annotated[
    float, Field(ge=0.001, lt=1, description="How far an estimate may be off, with 99% confidence.")
]


class CategoryField(Variant):
    """Two values agree only if they are equal."""

    kind: Literal["category"] = "category"


class SetField(Variant):
    """Several values in one cell. Two cells agree on the values that both hold."""

    kind: Literal["set"] = "set"
    separator: str = Field(default=";", min_length=1, description="What stands between the values.")


class IntervalField(Variant):
    """A number. Two numbers agree on the range of bins from one to the other."""

    kind: Literal["interval"] = "interval"
    cuts: Annotated[Edges, Field(min_length=1, max_length=100)] | None = Field(
        default=None, description="The value at which each new bin starts. By default, the quartiles."
    )


class TaxonomyField(Variant):
    """A value in a taxonomy. Two values agree on the smallest group that holds both."""

    kind: Literal["taxonomy"] = "taxonomy"
    name: Annotated[str, Reference(("taxonomy",), "taxonomies", many=True)] = Field(
        description="The `taxonomy` block."
    )
    level: Annotated[int, Field(ge=1)] | None = Field(
        default=None, description="The deepest level that patterns name. The top groups are level 1."
    )


class Bounds(Variant):
    """The bounds that follow from a concept's direct children."""

    kind: Literal["bounds"] = "bounds"


class Exact(Variant):
    """The stability itself."""

    kind: Literal["exact"] = "exact"


class Sampled(Variant):
    """An estimate from random subsets of a concept's cases."""

    kind: Literal["sampled"] = "sampled"
    error: SamplingError = 0.01


class Combined(Variant):
    """The bounds, or an estimate where they are wider than `error`."""

    kind: Literal["combined"] = "combined"
    error: SamplingError = 0.01


FieldKind = CategoryField | SetField | IntervalField | TaxonomyField
StabilityMethod = Bounds | Exact | Sampled | Combined


class ConceptOptions(Options):
    state: Annotated[dict[ColumnName, FieldKind], Field(min_length=1)] | None = Field(
        default=None,
        description="The fields of a state. By default a log's activity, or all columns of a dataset.",
    )
    required: tuple[ColumnName, ...] = Field(
        default=(), max_length=60, description="Fields that may not be generalised away."
    )
    top: Annotated[int, Field(ge=1)] | Literal["all"] = Field(
        default=100, description="How many of the most stable concepts to keep. `all` is the whole lattice."
    )
    min_stability: float = Field(
        default=0, ge=0, lt=1, description="Concepts whose `stability_low` is under this share are left out."
    )
    min_support: Annotated[int | float, AfterValidator(_count_or_share)] | None = Field(
        default=None, description="The fewest training cases that a concept may have: a count, or a share."
    )
    stability: StabilityMethod = Field(default=Bounds(), description="How stability is worked out.")
    effort: float = Field(
        default=1, gt=0, le=1000, description="Multiplies the limits on a search's time and memory."
    )


class PatternOptions(ConceptOptions):
    repeats: bool | IntervalField = Field(
        default=False,
        description="Folds a run of equal states into one, with an interval for its length. "
        "`interval(cuts: [2, 8, 25])` also sets the bins.",
    )
    gaps: bool = Field(default=False, description="Whether a pattern may skip states.")
    min_length: int = Field(default=2, ge=1, le=1000, description="The fewest states in a pattern.")
    contrast: CaseCondition | None = Field(
        default=None, description="Each concept also gets the share of its cases for which this holds."
    )


class RowPatternOptions(ConceptOptions):
    min_length: int = Field(default=1, ge=1, le=1, description="A row is one state, so this is always 1.")
    contrast: RowCondition | None = Field(
        default=None, description="Each concept also gets the share of its rows for which this holds."
    )


class PatternMetrics(Metrics):
    concepts: int = Field(description="Concepts. The whole lattice includes its top and its bottom.")
    edges: int = Field(description="Pairs of a concept and one directly above it, among those kept.")
    confirmed: float | None = Field(
        description="Of the concepts with a pattern, the share that some held-out case shows."
    )
