"""Lines a log's columns up with the variables that a process's rules read."""

from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from ..errors import DataError, suggest
from ..logs import Cases, Log
from ..logs.expressions import type_of
from ..models.cells import ValueType
from ..models.conditions import spelled_name
from ..models.names import match_name
from ..models.processes import ProcessModel, Variable

_DTYPES: dict[ValueType, pl.DataType] = {
    "number": pl.Float64(),
    "boolean": pl.Boolean(),
    "text": pl.String(),
    "date": pl.Datetime("us", "UTC"),
}


@dataclass(frozen=True)
class Alignment:
    # Each variable's column in the log. One that has none is missing throughout.
    sources: dict[str, str | None] = field(default_factory=dict[str, str | None])
    casts: dict[str, pl.DataType] = field(default_factory=dict[str, pl.DataType])

    def applied(self, log: Log) -> Log:
        """The log, with a column named after each variable."""
        if not self.casts and all(name == source for name, source in self.sources.items()):
            return log
        columns: list[pl.Series] = []
        for name, source in self.sources.items():
            column = log.events[source] if source else pl.repeat(None, log.events.height, eager=True)
            columns.append(column.cast(self.casts.get(name, column.dtype)).alias(name))
        of_cases = [name for name, source in self.sources.items() if source in log.reading.case_attributes]
        return replace(
            log,
            events=log.events.with_columns(columns),
            reading=log.reading.model_copy(update={"case_attributes": tuple(of_cases)}),
            known={name: log.known[source] for name, source in self.sources.items() if source in log.known},
        )


def align(log: Cases, model: ProcessModel) -> Alignment:
    """A rule that read a column which is not there would be broken by every case, so that is an error."""
    alignment, schema = Alignment(), log.schema
    for name in dict.fromkeys(name for each in model.decisions.values() for name in each.table.inputs):
        variable = model.variables[name]
        if needed := {"duration": "start", "elapsed": "time"}.get(variable.source):
            if needed not in schema:
                raise DataError(f"rules read `{name}`, which needs a log with a `{needed}` column")
        elif variable.source in ("attribute", "derived"):
            source = alignment.sources[name] = match_name(name, log.attributes)
            if source is None and _is_certain(variable, log):
                raise _absent(name, variable, log)
            if source is None or _needs_cast(log, source, variable):
                alignment.casts[name] = _DTYPES[variable.type]
    return alignment


def _is_certain(variable: Variable, log: Cases) -> bool:
    """Otherwise these cases may simply never have set it."""
    sure = set(variable.set_by) - set(variable.not_always_by)
    return variable.source == "derived" or variable.at_start or not sure.isdisjoint(log.activities)


def _absent(name: str, variable: Variable, log: Cases) -> DataError:
    nearest = suggest(name, log.attributes) or ""
    if variable.source == "derived":
        hint = "give this log the `derive` of the log that the rules were mined from"
    else:
        column = (
            nearest.removeprefix("did you mean ").removesuffix("?") if nearest.endswith("?") else "COLUMN"
        )
        hint = f"name its column in the log, with derive: {{ {spelled_name(name)}: {column} }}"
    return DataError(f"the log has no column `{name}`, which the rules read", hint)


def _needs_cast(log: Cases, source: str, variable: Variable) -> bool:
    dtype = log.schema[source]
    found = type_of(pl.Series(dtype=dtype))
    if found == variable.type or (found, variable.type) == ("duration", "number"):
        return False
    if (variable.type == "text" and dtype.is_integer()) or all(log.map(partial(_is_empty, source))):
        return True
    raise DataError(
        f"the rules read `{source}` as `{variable.type}`, but the log holds it as `{found}`",
        f"add types: {{ {spelled_name(source)}: {variable.type} }} to the log",
    )


def _is_empty(column: str, part: Log) -> bool:
    return part.events[column].null_count() == part.events.height
