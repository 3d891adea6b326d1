"""Reads what a build wrote for a block, for the report and for `diff`. It needs no numeric library."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..runtimes.models.processes import ProcessModel
from ..runtimes.models.tables import Table, TableChain
from ..runtimes.storage import MODEL_FILE, damaged, read_stored
from ..runtimes.writing import FORMULA_START

Row = dict[str, str]
_GUARD = re.compile(f"^'(?={FORMULA_START})")
_MAX_FIELD = 2**30


@dataclass(frozen=True)
class BuiltBlock:
    folder: Path

    def each_row(self, file: str) -> Iterator[Row]:
        if not (self.folder / file).is_file():
            return
        csv.field_size_limit(_MAX_FIELD)
        with (self.folder / file).open(encoding="utf-8", errors="replace", newline="") as lines:
            for row in csv.DictReader(lines, restval=""):
                yield {name: _GUARD.sub("", value) for name, value in row.items() if name}

    def rows(self, file: str) -> list[Row]:
        """Empty if the block has no such file."""
        return list(self.each_row(file))

    @cached_property
    def model(self) -> ProcessModel | TableChain | None:
        """Its process or table, if it is one."""
        stored: tuple[str, dict[str, Any]] = (
            read_stored(self.folder) if (self.folder / MODEL_FILE).is_file() else ("", {})
        )
        try:
            match stored:
                case ("decisions", {"process": model}) | ("process", model):
                    return ProcessModel.model_validate(model)
                case "decisions", {"table": table}:
                    return TableChain(tables=(Table.model_validate(table),))
                case "table", chain:
                    return TableChain.model_validate(chain)
                case _:
                    return None
        except ValueError as failure:
            raise damaged(self.folder) from failure
