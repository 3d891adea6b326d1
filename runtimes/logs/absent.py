"""Fills in the columns that a model knows and new data lacks."""

from collections.abc import Mapping

import polars as pl

from ..errors import listing
from ..models.expressions import Expression, columns_of
from ..models.log_options import ColumnType
from ..models.names import match_name
from .times import UTC

_DTYPES = {
    "text": pl.String,
    "number": pl.Float64,
    "decimal_comma": pl.Float64,
    "boolean": pl.Boolean,
    "date": UTC,
}


def with_absent_columns(
    frame: pl.DataFrame, types: Mapping[str, ColumnType], derived: Mapping[str, Expression], needed: list[str]
) -> tuple[pl.DataFrame, list[str]]:
    """The frame, ready to be derived from, and a note if it lacks a `needed` column or its sources."""
    wanted = set(needed)
    for name in reversed(list(derived)):
        if name in wanted:
            wanted.update(match_name(used, types) or used for used in columns_of(derived[name]))
    absent = [name for name in types if name not in frame.columns]
    # An export of ours holds the derived columns too. They are derived again.
    frame = pl.DataFrame([each for each in frame if each.name not in derived])
    frame = frame.with_columns(pl.lit(None, _DTYPES[types[name]]).alias(name) for name in absent)
    missed = [name for name in absent if name in wanted]
    return frame, [
        f"the data has no {listing(missed)}, so the model takes every value there as missing"
    ] if missed else []
