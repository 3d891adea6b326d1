"""Typed columns, and their values as a table's cells hold them."""

from collections.abc import Sequence

import polars as pl

from ...models.base import Scalar
from ...models.cells import ValueType
from ...models.expressions import Type
from .times import UTC, in_seconds

DTYPES: dict[str | None, pl.DataType] = {
    None: pl.Null(),
    "text": pl.String(),
    "number": pl.Float64(),
    "decimal_comma": pl.Float64(),
    "boolean": pl.Boolean(),
    "date": UTC,
    "duration": pl.Duration("us"),
}


def type_of(values: pl.Series) -> Type:
    dtype = values.dtype
    if dtype.is_temporal():
        return "duration" if dtype == pl.Duration else "date"
    return "boolean" if dtype == pl.Boolean else "number" if dtype.is_numeric() else "text"


def cell_type(values: pl.Series) -> ValueType:
    found = type_of(values)
    return "number" if found == "duration" else found


def as_cell_values(values: pl.Series) -> pl.Series:
    """Dates and durations become seconds."""
    if values.dtype == pl.Duration:
        return in_seconds(values)
    return values.dt.epoch("us") / 1e6 if values.dtype == pl.Datetime else values


def column_of(values: Sequence[Scalar], value_type: ValueType) -> pl.Series:
    """The reverse of `as_cell_values`."""
    if value_type != "date":
        return pl.Series(values, dtype=DTYPES[value_type], strict=False)
    return (pl.Series(values, dtype=pl.Float64, strict=False) * 1e6).round().cast(pl.Int64).cast(UTC)
