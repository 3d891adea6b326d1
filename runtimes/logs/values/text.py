"""Cells as text, and work that is done once for each distinct value."""

from collections.abc import Callable
from typing import TypeVar

import polars as pl

# In a column of numbers, dates or booleans these mean a missing value. In a column of text they are values.
_MISSING = [
    *("na", "n/a", "n.a.", "#n/a", "nan", "nat", "null", "none", "-", "\u2013", "\u2014", "?", "\\n", "<na>"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "inf", "-inf", "infinity", "-infinity"),
]
# Text copied from a web page brings these along.
_PASTED = {"\u00a0": " ", "\u200b": "", "\ufeff": ""}
_SAMPLE = 4096
Column = TypeVar("Column", pl.Series, pl.Expr)


def is_whole(numbers: Column) -> Column:
    """And small enough for a float to be exact."""
    return (numbers == numbers.round()) & (numbers.abs() < 2**53)


def as_text(values: pl.Series) -> pl.Series:
    """Text without stray spaces, and with one spelling of each accented letter."""
    if values.dtype.is_float():
        number = pl.first().fill_nan(None)
        whole = number.cast(pl.Int64, strict=False).cast(pl.String)
        return (
            values.to_frame()
            .select(pl.when(is_whole(number)).then(whole).otherwise(number.cast(pl.String)))
            .to_series()
        )
    if values.dtype != pl.String:
        return values.cast(pl.String)
    return by_distinct(values, _tidied)


def _tidied(text: pl.Series) -> pl.Series:
    if not text.str.contains(r"^\s|\s$|^$|[\p{M}\x{a0}\x{200b}\x{feff}]").any():
        return text
    return text.str.replace_many(_PASTED).str.strip_chars().replace("", None).str.normalize("NFC")


def is_present(text: pl.Series) -> pl.Series:
    """False for a missing value, and for text that stands for one."""
    is_short = (text.str.len_bytes() <= max(map(len, _MISSING))).any()
    return ~text.str.to_lowercase().is_in(_MISSING).fill_null(True) if is_short else text.is_not_null()


def is_repetitive(values: pl.Series) -> bool:
    sample = values.head(_SAMPLE)
    return len(values) > _SAMPLE and 2 * sample.n_unique() < _SAMPLE


def by_distinct(text: pl.Series, read: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`read(text)`, where `read` looks at each value by itself and leaves a missing one missing."""
    if not is_repetitive(text):
        return read(text)
    distinct = text.unique().drop_nulls()
    results = read(distinct)
    if results is distinct:
        return text
    return results.gather(text.cast(pl.Enum(distinct)).to_physical()).alias(text.name)
