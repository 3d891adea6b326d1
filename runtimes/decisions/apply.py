"""The models that `decisions` stores, applied to new data."""

from pathlib import Path
from typing import Any

import polars as pl

from ..logs import Cases, Log, reread_dataset, reread_log
from ..logs.files.sources import Source
from ..logs.values.cells import as_cell_values
from ..models.base import Frozen
from ..models.log_options import DatasetReading, LogReading
from ..models.names import match_name, unused
from ..models.processes import ProcessModel
from ..models.tables import Table
from ..nets import replay_log
from ..notes import remark
from ..tables.matching import matching_rules
from ..wording import counted
from .enrichment import Enrichment
from .explanations import explained
from .samples import UNDECIDED, take_samples
from .verdicts import Verdicts, verdicts_of

_COLUMNS = {
    "case": pl.String,
    "position": pl.Int64,
    "table": pl.String,
    "rule": pl.Int64,
    "predicted": pl.String,
    "actual": pl.String,
    "accuracy": pl.Float64,
    "anomaly": pl.Float64,
    "reason": pl.String,
}
_ORDER = {"number": pl.Int64, "row": pl.Int64}


class DecisionModel(Frozen):
    """All that is needed to decide on new cases."""

    process: ProcessModel
    reading: LogReading
    sees_first_event: bool = False

    @property
    def columns(self) -> list[str]:
        """The log's columns that the rules read."""
        return [match_name(name, self.reading.types) or name for name in self.process.variables]

    def enrichment(self, log: Log) -> Enrichment:
        return Enrichment(log, self.process.variables, self.process.prefixes, self.sees_first_event)

    def apply(self, data: "Source | Cases") -> pl.DataFrame:
        """A row for each choice that a case made or is waiting at. `position` counts the events before it."""
        cases = data if isinstance(data, Cases) else reread_log(data, self.reading, self.columns)
        parts = cases.map(self._decide)
        if astray := cases.case_count - sum(fitting for _, fitting in parts):
            remark(f"{counted(astray, 'case')} left the process; a choice that a case went around has no row")
        return pl.concat(rows for rows, _ in parts).sort(*_ORDER).drop(*_ORDER)

    def _decide(self, part: Log) -> tuple[pl.DataFrame, int]:
        replay = replay_log(self.process.net, part.variants)
        samples = take_samples(part, self.process, replay)
        found = (self._rows(each, part) for each in verdicts_of(self.process, samples, self.enrichment(part)))
        return pl.concat([pl.DataFrame(schema=_COLUMNS | _ORDER), *found]), replay.fitting_cases

    def _rows(self, verdicts: Verdicts, part: Log) -> pl.DataFrame:
        samples, branches = verdicts.samples, verdicts.choice.branches
        rows = explained(verdicts.decision.parts, verdicts.rule, verdicts.inputs, self.process)
        return rows.with_columns(
            part.cases[samples.case].select("case", "number"),
            row=pl.Series(verdicts.rows),
            position=pl.Series(samples.position),
            predicted="next",
            # `UNDECIDED` picks the null at the end.
            actual=pl.Series([*branches, None]).gather(samples.branch % (len(branches) - UNDECIDED)),
        ).select(*_COLUMNS, *_ORDER)


class OutcomeModel(Frozen):
    """A table for a column of a dataset."""

    table: Table
    reading: DatasetReading

    def apply(self, data: Source) -> pl.DataFrame:
        """The rows, each with its `rule`, the table's outputs and the `reason`."""
        dataset = reread_dataset(data, self.reading, list(self.table.inputs))
        rows = dataset.rows.select(pl.selectors.by_name(dataset.columns))
        inputs = {name: as_cell_values(rows[name]) for name in self.table.inputs}
        found = explained([self.table], matching_rules(self.table, inputs, rows.height), inputs).drop("table")
        return rows.hstack([each.alias(unused(each.name, rows.columns)) for each in found])


def load_decisions(stored: dict[str, Any], _: Path) -> DecisionModel | OutcomeModel:
    return (OutcomeModel if "table" in stored else DecisionModel).model_validate(stored)
