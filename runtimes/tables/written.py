"""A table that was written in a spec."""

from collections.abc import Mapping

from ..models.written.options import WrittenTable
from ..models.written.tables import lower_table
from .results import Tables, tables_result


def write_table(options: WrittenTable, *, tables: Mapping[str, Tables] | None = None) -> Tables:
    return tables_result(lower_table(options, {name: each.model for name, each in (tables or {}).items()}))
