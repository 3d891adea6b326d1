"""A Bayesian network: what it answers, and how it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats
from ..models.base import Scalar
from ..models.expressions import Call, Column, call
from ..models.log_options import DatasetReading
from ..models.network_options import Probability
from ..models.networks import Family, StoredNetwork, Variable
from .elimination import Factor, log_factor

if TYPE_CHECKING:
    import polars as pl

    from ..logs.files.sources import Source

States = Mapping[str, Scalar]


@dataclass(frozen=True, eq=False)
class BayesianNetwork:
    variables: tuple[Variable, ...]
    parents: tuple[tuple[int, ...], ...]
    # One axis for each parent, then one for the variable.
    tables: tuple[Floats, ...]
    reading: DatasetReading | None = None

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @cached_property
    def sizes(self) -> list[int]:
        return [len(variable.states) for variable in self.variables]

    @cached_property
    def factors(self) -> list[Factor]:
        return [log_factor((*self.parents[child], child), table) for child, table in enumerate(self.tables)]

    @property
    def arcs(self) -> list[tuple[str, str]]:
        pairs = sorted((tail, head) for head, tails in enumerate(self.parents) for tail in tails)
        return [(self.names[tail], self.names[head]) for tail, head in pairs]

    def probability(self, event: States, given: States | None = None, do: States | None = None) -> float:
        """Each argument maps variables to states."""
        from .queries import answer

        asked = call("and", *_tests(event))
        return answer(self, Probability(event=asked, given=_tests(given or {}), do=_tests(do or {})))

    def apply(self, data: "Source") -> "pl.DataFrame":
        """The rows, with each empty cell of a variable filled with its most probable state."""
        from .apply import fill_gaps

        return fill_gaps(self, data)

    def to_pgmpy(self) -> Any:
        """A `DiscreteBayesianNetwork`, with the same names and states."""
        from .handover import pgmpy_network

        return pgmpy_network(self)

    def stored(self) -> StoredNetwork:
        families = (
            Family(parents=parents, table=table.ravel().tolist())
            for parents, table in zip(self.parents, self.tables, strict=True)
        )
        return StoredNetwork(variables=self.variables, families=tuple(families), reading=self.reading)


def _tests(states: States) -> tuple[Call, ...]:
    return tuple(call("==", Column(column=name), state) for name, state in states.items())


def load_network(model: dict[str, Any], _: Path) -> BayesianNetwork:
    stored = StoredNetwork.model_validate(model)
    sizes = dict(enumerate(len(variable.states) for variable in stored.variables))
    if not all(parent in sizes for family in stored.families for parent in family.parents):
        raise ValueError("a parent is not a variable")
    tables = (
        np.reshape(family.table, [*(sizes[parent] for parent in family.parents), size])
        for family, size in zip(stored.families, sizes.values(), strict=True)
    )
    parents = tuple(family.parents for family in stored.families)
    return BayesianNetwork(stored.variables, parents, tuple(tables), stored.reading)
