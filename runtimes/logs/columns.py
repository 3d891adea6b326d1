"""The names of a table's columns: the user's, and the hidden ones beside them."""

from collections.abc import Iterable

import polars as pl

# Columns of our own start with a character that no header has.
HIDDEN = "\x00"
CORE = ("case", "activity", "time", "start")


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


def beginnings(events: pl.DataFrame) -> pl.Series:
    """Each event's start, or its end where that is all that is known."""
    return events["start"].fill_null(events["time"]) if "start" in events.columns else events["time"]
