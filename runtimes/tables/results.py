"""What a `table` block gives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..models.importing import TableFileOptions, TableMetrics, read_tables
from ..models.tables import TableChain
from ..models.written.options import WrittenTable
from ..models.written.tables import lower_table
from ..notes import collected
from ..results import Result
from ..storage import store

if TYPE_CHECKING:
    import polars as pl

    from ..logs.files.sources import Source


@dataclass(frozen=True, kw_only=True, eq=False)
class Tables(Result):
    model: TableChain

    def save(self, folder: Path) -> None:
        store(folder, "table", self.model)

    def apply(self, data: "Source") -> "pl.DataFrame":
        """The rows of a file or frame, with the table's outputs."""
        from .apply import apply_tables

        return apply_tables(self.model, data)


def tables_result(chain: TableChain, notes: Iterable[str] = ()) -> Tables:
    metrics = TableMetrics(rules=len(chain.table.numbers), inputs=len(chain.inputs))
    return Tables(metrics=metrics, notes=tuple(notes), model=chain)


def write_table(options: WrittenTable, *, tables: Mapping[str, Tables] | None = None) -> Tables:
    return tables_result(lower_table(options, {name: each.model for name, each in (tables or {}).items()}))


def import_table(path: str | Path, options: TableFileOptions | None = None) -> Tables:
    with collected() as notes:
        chain = read_tables(path, options)
    return tables_result(chain, notes)


def load_tables(stored: dict[str, Any], _: Path) -> Tables:
    return tables_result(TableChain.model_validate(stored))
