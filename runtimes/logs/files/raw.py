"""A file's rows before their columns have types or roles."""

from dataclasses import dataclass, field

import polars as pl

from ..columns import HIDDEN, visible

LINE = f"{HIDDEN}line"
FILE = f"{HIDDEN}file"
# Counts the rows through all files.
ROW = f"{HIDDEN}row"


@dataclass
class Raw:
    frame: pl.DataFrame
    files: list[str]
    # Whether `1.234` has a decimal point for certain, as it has in XES.
    decimal_point: bool = True
    # What an XES file says of itself.
    is_xes: bool = False
    case_columns: list[str] = field(default_factory=list[str])
    classifier: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list[str])

    @property
    def columns(self) -> list[str]:
        return visible(self.frame.columns)
