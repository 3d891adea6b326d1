"""The values of a process's variables at given moments of a log's cases."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from ..arrays import Indices
from ..errors import DataError
from ..logs import Log
from ..logs.states import States
from ..logs.values.cells import as_cell_values, cell_type, column_of
from ..logs.values.text import as_text
from ..models.cells import ValueType
from ..models.conditions import spelled_name
from ..models.names import match_name
from ..models.processes import Variable
from .prefixes import Prefixes, prefix_nodes

# The variables that are measured in time, each with the column that it needs.
TIMINGS: dict[Literal["duration", "elapsed"], str] = {"duration": "start", "elapsed": "time"}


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
        after_first = States(self.log, case, np.maximum(position, 1))
        return {name: self._values(name, states, after_first).alias(name) for name in names}

    @cached_property
    def _nodes(self) -> Indices:
        return prefix_nodes(self.log, self.prefixes)

    def _values(self, name: str, states: States, after_first: States) -> pl.Series:
        variable = self.variables[name]
        match variable.source:
            case "attribute" | "derived":
                # A log has no row for the start of a case, so an input stands on its first event.
                is_early = self.sees_first_event or (variable.at_start and not variable.set_by)
                return _attribute(after_first if is_early else states, name, variable.type)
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


def _attribute(states: States, name: str, wanted: ValueType) -> pl.Series:
    """A variable that someone declared may be spelled or typed differently in the log, or not be there."""
    column = match_name(name, states.log.attributes)
    values = states.latest(column) if column else pl.repeat(None, len(states.case), eager=True)
    if column and cell_type(values) == wanted:
        return as_cell_values(values)
    if values.null_count() == len(values):
        return as_cell_values(column_of([], wanted)).clear(len(values))
    if wanted == "text":
        return as_text(values)
    if wanted == "boolean" and values.dtype.is_integer() and values.is_in([0, 1]).all():
        return values.cast(pl.Boolean)
    raise DataError(
        f"the process reads `{name}` as a {wanted}, but in the log it is {cell_type(values)}",
        f"write `types: {{ {spelled_name(column or name)}: {wanted} }}` in the log, or change the variable",
    )
