"""What a `network` block gives, and the files that it always writes."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from ..logs.reports import write_report
from ..models.expressions import columns_of
from ..models.names import resolve_columns, unused
from ..models.network_options import QueryOptions
from ..results import Result
from ..storage import store
from ..wording import listing
from .network import BayesianNetwork
from .queries import answer
from .typical import typical_cases


class JudgedArc(NamedTuple):
    tail: str
    head: str
    # The share of resamples that link the two, if there were any.
    confidence: float | None
    # False if the arc could be reversed with no difference to the data or the knowledge.
    directed: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class Network(Result):
    model: BayesianNetwork
    arcs: tuple[JudgedArc, ...]
    typical: pl.DataFrame
    # The names of the tiers, in order.
    tiers: tuple[str, ...] = ()

    def to_pgmpy(self) -> Any:
        return self.model.to_pgmpy()

    def save(self, folder: Path) -> None:
        store(folder, "network", self.model.stored())
        write_report(self.typical, folder / "typical.csv")
        schema = {"tail": pl.String, "head": pl.String, "confidence": pl.Float64, "directed": pl.Boolean}
        write_report(pl.DataFrame(self.arcs, schema, orient="row"), folder / "arcs.csv")
        ranks = {tier: rank for rank, tier in enumerate(self.tiers)}
        variables = sorted(self.model.variables, key=lambda each: ranks.get(each.tier or "", len(ranks)))
        rows = [(each.name, each.tier, json.dumps(each.states, ensure_ascii=False)) for each in variables]
        columns = {"variable": pl.String, "tier": pl.String, "states": pl.String}
        write_report(pl.DataFrame(rows, columns, orient="row"), folder / "variables.csv")


def typical_frame(network: BayesianNetwork, count: int, notes: list[str]) -> pl.DataFrame:
    found = typical_cases(network.factors, network.sizes, count)
    if not found.is_certain:
        notes.append(
            "the network is too densely linked to be sure that no case is more probable than the typical ones"
        )
    columns = [
        pl.Series(unused("rank", network.names), range(1, len(found.cases) + 1), pl.Int64),
        pl.Series(unused("probability", network.names), found.probabilities, pl.Float64),
    ]
    for variable, states in zip(network.variables, found.cases.T.tolist(), strict=True):
        columns.append(pl.Series(variable.name, [variable.states[state] for state in states], pl.String))
    return pl.DataFrame(columns)


def answer_queries(
    network: BayesianNetwork, arcs: tuple[JudgedArc, ...], options: QueryOptions, notes: list[str]
) -> dict[str, float]:
    answers: dict[str, float] = {}
    for name, query in options.queries.items():
        answers[name] = answer(network, query, f"queries.{name}")
        forced = resolve_columns((used for each in query.do for used in columns_of(each)), network.names)
        if open_arcs := [
            f"{a.tail} -> {a.head}" for a in arcs if not a.directed and {a.tail, a.head} & {*forced}
        ]:
            notes.append(
                f"`{name}` may be wrong: it intervenes at {listing(open_arcs)}, whose direction the data "
                "cannot tell; `before` or `tiers` settles it"
            )
    return answers
