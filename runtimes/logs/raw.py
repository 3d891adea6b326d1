"""A file's rows before their columns have types or roles."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

# Columns of our own start with a character that no header has.
HIDDEN = "\x00"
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


def visible(columns: Iterable[str]) -> list[str]:
    return [name for name in columns if not name.startswith(HIDDEN)]


def shown_name(name: str) -> str:
    """The hidden twin of a date column, with what the clock showed. Calendar functions read it."""
    return f"{HIDDEN}shown {name}"


def clock_of(frame: pl.DataFrame, name: str) -> pl.Series:
    """What the clock showed. A column with no twin is in UTC."""
    twin = shown_name(name)
    return frame[twin] if twin in frame.columns else frame[name].dt.replace_time_zone(None)


def is_pattern(name: str) -> bool:
    """Polars takes such a name for a choice of columns, so no column may have it."""
    return name == "*" or (name.startswith("^") and name.endswith("$"))
