"""The values of a process's variables at given moments of a log's cases."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..logs import Log
from ..logs.states import Indices, States
from ..models.processes import Variable
from .prefixes import Prefixes, prefix_nodes


@dataclass(frozen=True, eq=False)
class Enrichment:
    log: Log
    variables: Mapping[str, Variable]
    prefixes: Prefixes
    # Whether a choice before the first event sees that event's attributes.
    sees_first_event: bool = False

    def at(self, case: Indices, position: Indices, names: Iterable[str]) -> dict[str, pl.Series]:
        """Dates become seconds, as in a table's cells."""
        states = States(self.log, case, position)
        for_attributes = States(self.log, case, np.maximum(position, 1)) if self.sees_first_event else states
        return {name: self._values(name, states, for_attributes).alias(name) for name in names}

    @cached_property
    def _nodes(self) -> Indices:
        return prefix_nodes(self.log, self.prefixes)

    def _values(self, name: str, states: States, for_attributes: States) -> pl.Series:
        variable = self.variables[name]
        match variable.source:
            case "attribute" | "derived":
                return as_cell_values(for_attributes.latest(name))
            case "count":
                return pl.Series(states.count(variable.activity or ""))
            case "predecessor":
                return states.last_activity().fill_null(str(variable.initial))
            case "prefix":
                rows = self.log.offsets[states.case] + states.position - 1
                return pl.Series(np.where(states.position > 0, self._nodes[rows], 0))
            case "duration":
                return states.duration()
            case "elapsed":
                return states.elapsed()


def as_cell_values(values: pl.Series) -> pl.Series:
    return values.dt.epoch("us") / 1e6 if values.dtype == pl.Datetime else values
