"""The options and metrics of `network`."""

from collections.abc import Callable, Iterator
from typing import Annotated, Literal, Self

from pydantic import Field

from .base import Arc, ColumnName, Edges, Metrics, NewName, Options, Seed, Variant
from .expressions import RowCondition

MAX_BINS = 100


class Quantiles(Variant):
    """Bins that hold about equally many training rows, with round numbers as their edges."""

    kind: Literal["quantiles"] = "quantiles"
    count: int = Field(default=3, ge=2, le=MAX_BINS, description="How many bins.")


class Cuts(Variant):
    """Bins with the given edges. A value on an edge falls in the lower bin."""

    kind: Literal["cuts"] = "cuts"
    points: Edges = Field(min_length=1, max_length=MAX_BINS - 1, description="The edges, rising.")


class Probability(Variant):
    """The probability of an event. Conditions are `and`, `or` and `not` over tests of one variable."""

    kind: Literal["probability"] = "probability"
    event: RowCondition = Field(description="What is asked about.")
    given: tuple[RowCondition, ...] = Field(default=(), description="What was observed.")
    do: tuple[RowCondition, ...] = Field(
        default=(), description="What is set by intervention: one state for each variable."
    )


class QueryOptions(Options):
    queries: dict[NewName, Probability] = Field(
        default={}, description="Probabilities to work out. Each becomes a metric."
    )
    typical: int = Field(default=5, ge=0, le=1000, description="How many of the most probable cases to list.")


class NetworkOptions(QueryOptions):
    variables: Annotated[tuple[ColumnName, ...], Field(min_length=1)] | None = Field(
        default=None, description="The columns to model. By default those in `tiers`, or else all."
    )
    tiers: dict[NewName, Annotated[tuple[ColumnName, ...], Field(min_length=1)]] = Field(
        default={}, description="Groups of variables, in order. None causes one in an earlier group."
    )
    before: tuple[Arc, ...] = Field(
        default=(), description="With `a -> b`, b never causes a, directly or through others."
    )
    require: tuple[Arc, ...] = Field(default=(), description="Arcs that the network must have.")
    forbid: tuple[Arc, ...] = Field(default=(), description="Arcs that the network must not have.")
    max_parents: Annotated[int, Field(ge=0)] | None = Field(
        default=None, description="The most parents that a variable may have."
    )
    bins: dict[ColumnName, Quantiles | Cuts] = Field(default={}, description="How numbers become states.")
    search: Literal["orders", "hill_climb"] = Field(
        default="orders", description="Search over orders of the variables, or change one arc at a time."
    )
    score: Literal["mutual_information", "bdeu", "modified_aic"] = Field(
        default="mutual_information",
        description="What the search maximises. `modified_aic` charges more for an arc, less for its table.",
    )
    refine: bool = Field(
        default=True,
        description="After `orders` with `mutual_information`, judges the arcs again by `modified_aic`. "
        "The result is kept if it scores no less than `hill_climb`'s.",
    )
    prior: float = Field(
        default=1,
        ge=0,
        le=1e6,
        description="Imaginary rows, spread evenly over each table, and BDeu's equivalent sample size.",
    )
    bootstrap: int = Field(
        default=0, ge=0, le=10_000, description="How many resamples measure each arc's confidence."
    )
    seed: Seed = Field(default=0, description="Seeds the search, the resamples and the filling of gaps.")

    def known_columns(self) -> Iterator[tuple[str, str]]:
        """Each column that the knowledge or `bins` mentions, after the path of its option."""
        for tier, members in self.tiers.items():
            yield from ((f"tiers.{tier}.{at}", name) for at, name in enumerate(members))
        for option, arcs in (("before", self.before), ("require", self.require), ("forbid", self.forbid)):
            for at, arc in enumerate(arcs):
                yield f"{option}.{at}.tail", arc.tail
                yield f"{option}.{at}.head", arc.head
        yield from ((f"bins.{name}", name) for name in self.bins)

    @property
    def chosen(self) -> list[str]:
        """The variables that are asked for by name. With none, all columns are."""
        return list(self.variables or (name for members in self.tiers.values() for name in members))

    def respelled(self, spell: Callable[[str], str]) -> Self:
        """The same options, with the columns outside queries named as the data names them."""
        arcs = {
            option: tuple(Arc(tail=spell(arc.tail), head=spell(arc.head)) for arc in getattr(self, option))
            for option in ("before", "require", "forbid")
        }
        others = {
            "variables": self.variables and tuple(map(spell, self.variables)),
            "tiers": {tier: tuple(map(spell, members)) for tier, members in self.tiers.items()},
            "bins": {spell(name): bins for name, bins in self.bins.items()},
        }
        return self.model_copy(update=arcs | others)


class QueryMetrics(Metrics):
    arcs: int = Field(description="The network's arcs.")

    @classmethod
    def names(cls, options: QueryOptions) -> list[str]:
        return [*super().names(options), *options.queries]


class NetworkMetrics(QueryMetrics):
    score: float = Field(description="The score of the graph on the training rows.")
    log_likelihood: float | None = Field(
        description="The mean natural logarithm of a held-out row's probability. Null if one is impossible."
    )
