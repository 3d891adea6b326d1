"""Fills in the columns that a model knows and new data lacks."""

from collections.abc import Mapping

import polars as pl

from ...models.expressions import Expression, with_sources
from ...models.log_options import ColumnType
from ...wording import listing
from ..columns import shown_name
from ..values.cells import DTYPES


def with_absent_columns(
    frame: pl.DataFrame, types: Mapping[str, ColumnType], derived: Mapping[str, Expression]
) -> pl.DataFrame:
    """The frame, ready to be derived from. An export of ours holds derived columns, which are made again."""
    stale = {*derived, *map(shown_name, derived)}
    absent = [
        pl.lit(None, DTYPES[each]).alias(name) for name, each in types.items() if name not in frame.columns
    ]
    frame = frame.with_columns(absent)
    return pl.DataFrame([each for each in frame if each.name not in stale])


def absence_notes(
    frame: pl.DataFrame, types: Mapping[str, ColumnType], derived: Mapping[str, Expression], needed: list[str]
) -> list[str]:
    """A note if the frame lacks a `needed` column, or one that it is derived from."""
    wanted = with_sources(needed, derived, types)
    if missed := [name for name in types if name in wanted and name not in frame.columns]:
        return [f"the data has no {listing(missed)}, so the model takes every value there as missing"]
    return []
