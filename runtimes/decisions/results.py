"""What a `decisions` block gives."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ..logs import Log
from ..logs.reports import write_report
from ..models.tables import TableChain
from ..nets import Process
from ..results import Result
from ..storage import store
from .apply import DecisionModel, OutcomeModel
from .reports import prefixes_frame, rules_frame, tables_of


@dataclass(frozen=True, kw_only=True, eq=False)
class Routing(Process):
    """A process with rules at its choices, mined now or in an earlier build."""

    stored: DecisionModel

    def save(self, folder: Path) -> None:
        store(folder, "decisions", self.stored)
        write_report(rules_frame(tables_of(self.model), self.model), folder / "rules.csv")
        if (prefixes := prefixes_frame(self.model)).height:
            write_report(prefixes, folder / "prefixes.csv")


@dataclass(frozen=True, kw_only=True, eq=False)
class Decisions(Routing):
    # Up to a thousand of the cases that the rules were scored on, as varied as can be.
    scored: Log
    # By file name.
    reports: dict[str, pl.DataFrame]

    def save(self, folder: Path) -> None:
        super().save(folder)
        for name, rows in self.reports.items():
            write_report(rows, folder / name)


@dataclass(frozen=True, kw_only=True, eq=False)
class OutcomeRules(Result):
    """One table, for a column of a dataset."""

    stored: OutcomeModel

    @property
    def model(self) -> TableChain:
        return TableChain(tables=(self.stored.table,))

    def save(self, folder: Path) -> None:
        store(folder, "decisions", self.stored)
        write_report(rules_frame([self.stored.table]), folder / "rules.csv")
