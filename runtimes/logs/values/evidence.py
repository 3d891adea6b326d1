"""Counts what a column's values could be. The counts of a table's parts add up to those of the table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from ...models.log_options import ColumnType
from .conversions import BOOLEANS, DECLARED_BOOLEANS, NUMBERS
from .lookalikes import labels_of
from .numbers import MAYBE_NUMBER, currencies, read_numbers
from .text import as_text, is_present, is_repetitive
from .times import is_time, plain_iso, read_clock, to_the_hour

# A look at the first values rules out dates quickly.
_PROBE = 20


@dataclass(frozen=True)
class TwoWays:
    """Rows that read as numbers with a point or with a comma; or as dates, day-first or month-first."""

    one: int = 0
    other: int = 0
    differing: int = 0
    # Numbers with a point or a comma in them; times with an offset from UTC.
    marked: int = 0


@dataclass(frozen=True)
class Evidence:
    filled: int = 0
    booleans: int = 0
    spellings: frozenset[str] = frozenset()
    numbers: TwoWays = field(default_factory=TwoWays)
    currencies: frozenset[str] = frozenset()
    # Integers that a float would change.
    huge: int = 0
    labels: frozenset[str] = frozenset()
    by_pattern: TwoWays = field(default_factory=TwoWays)
    by_content: TwoWays = field(default_factory=TwoWays)


def gather_evidence(
    wanted: Mapping[str, ColumnType | None], time_format: str | None, frame: pl.DataFrame
) -> dict[str, Evidence]:
    """`wanted` holds the type that each column must have, if any."""
    return {
        name: _evidence(frame[name], each, time_format) for name, each in wanted.items() if each != "text"
    }


def _evidence(values: pl.Series, wanted: ColumnType | None, time_format: str | None) -> Evidence:
    if values.dtype.is_numeric() and wanted in (None, *NUMBERS):
        return Evidence(huge=int((values.cast(pl.Float64).abs() >= 2**53).sum()) * values.dtype.is_integer())
    if is_time(values) and wanted in (None, "date"):
        filled = values.count()
        return Evidence(
            filled, by_content=TwoWays(filled, filled, marked=int(read_clock(values).shifted().sum()))
        )
    rows = _tallied(values)
    text = rows["text"]
    found = Evidence(int(rows["rows"].sum()), labels=frozenset() if wanted else labels_of(text))
    if wanted in (None, "boolean"):
        words = "|".join(DECLARED_BOOLEANS if wanted else BOOLEANS)
        is_boolean = text.str.contains(f"(?i)^(?:{words})$")
        found = replace(
            found, booleans=_count(rows, is_boolean), spellings=frozenset(text.filter(is_boolean).unique())
        )
    if wanted in (None, *NUMBERS):
        numeric = rows.filter(text.str.contains(MAYBE_NUMBER))
        found = replace(
            found, numbers=_numbers(numeric, declared=bool(wanted)), currencies=currencies(numeric["text"])
        )
    if wanted in (None, "date"):
        if time_format and (wanted or "%" in time_format):
            found = replace(found, by_pattern=_dates(rows, time_format, probe=not wanted))
        found = replace(found, by_content=_dates(rows, None, probe=not wanted))
    return found


def _tallied(values: pl.Series) -> pl.DataFrame:
    """The values that are present, as text, each with the rows that it stands for."""
    rows = values.alias("text").to_frame()
    rows = (
        rows.group_by("text").len("rows")
        if is_repetitive(values)
        else rows.with_columns(rows=pl.lit(1, pl.UInt32))
    )
    text = as_text(rows["text"])
    return rows.with_columns(text).filter(is_present(text))


def _count(rows: pl.DataFrame, marks: pl.Series) -> int:
    return int(rows["rows"].filter(marks).sum())


def _numbers(rows: pl.DataFrame, *, declared: bool) -> TwoWays:
    if rows.is_empty():
        return TwoWays()
    is_marked = rows["text"].str.contains("[.,]")
    point = read_numbers(rows["text"], decimal_comma=False, declared=declared)
    comma = read_numbers(rows["text"], decimal_comma=True, declared=declared) if is_marked.any() else point
    return _two_ways(rows, point, comma, is_marked)


def _dates(rows: pl.DataFrame, time_format: str | None, *, probe: bool) -> TwoWays:
    if probe:
        head = rows.head(_PROBE)
        if not head["text"].str.contains(r"\d.*\d.*\d").all():
            return TwoWays()
        found = _dates(head, time_format, probe=False)
        if max(found.one, found.other) < head["rows"].sum():
            return TwoWays()
    if rows.is_empty():
        return TwoWays()
    if not time_format:
        if plain := plain_iso(rows["text"]):
            return _two_ways(rows, plain.shown, plain.shown, plain.shifted())
        rows = rows.with_columns(to_the_hour(rows["text"])).group_by("text").agg(pl.col("rows").sum())
    one = read_clock(rows["text"], time_format, day_first=True)
    has_one_order = time_format or rows["text"].str.contains(r"^\d{4}").all()
    other = one if has_one_order else read_clock(rows["text"], None, day_first=False)
    return _two_ways(rows, one.shown, other.shown, one.shifted() | other.shifted())


def _two_ways(rows: pl.DataFrame, one: pl.Series, other: pl.Series, marked: pl.Series) -> TwoWays:
    return TwoWays(
        *(_count(rows, each) for each in (one.is_not_null(), other.is_not_null(), one != other, marked))
    )
