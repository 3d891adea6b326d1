"""A flat table, read as the options of a `dataset` block say."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import DataError
from ..models.log_options import (
    ColumnType,
    DatasetMetrics,
    DatasetOptions,
    DatasetReading,
    LatestBy,
    RowOptions,
)
from ..models.names import resolve_columns
from ..notes import remark
from ..results import Result
from ..wording import counted
from .columns import HIDDEN, shown_name, visible
from .expressions import Evaluator
from .files.headers import respelled
from .files.raw import Raw
from .files.sources import Source, read_raw
from .holdout import held_out_mask
from .reading.absent import absence_notes, with_absent_columns
from .reading.parts import Whole
from .values.column_types import Typing, declared_types


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset(Result):
    # Besides `columns`, it may hold hidden ones that the evaluator reads.
    rows: pl.DataFrame
    held_out: NDArray[np.bool_]
    reading: DatasetReading
    evaluator: Evaluator = field(default_factory=Evaluator)
    # How the file spells false and true, for each column of booleans.
    spellings: dict[str, dict[bool, str]] = field(default_factory=dict[str, dict[bool, str]])

    @property
    def columns(self) -> list[str]:
        return visible(self.rows.columns)

    @property
    def has_holdout(self) -> bool:
        return bool(self.held_out.any())

    @property
    def training(self) -> pl.DataFrame:
        return self.rows.filter(~self.held_out)

    @property
    def scoring(self) -> pl.DataFrame:
        """The held-out rows, or all rows if none are held out."""
        return self.rows.filter(self.held_out) if self.has_holdout else self.rows

    def names(self) -> dict[str, list[str]]:
        return {"column": self.columns}


def read_dataset(source: Source, options: DatasetOptions | None = None) -> Dataset:
    """`source` is a path, which may hold a `*`, or a Polars or pandas frame."""
    options = options or DatasetOptions()
    raw = read_raw(source, options)
    rows, typing = _typed_rows(raw, options, None)
    evaluator = Evaluator(options.zone)
    for name, expression in options.derive.items():
        rows = evaluator.derive(rows, name, expression)
    rows = rows.filter(kept_rows(rows, options, evaluator, raw.notes))
    by = (
        rows[resolve_columns([options.holdout.by], visible(rows.columns))[0]]
        if isinstance(options.holdout, LatestBy)
        else None
    )
    held_out = held_out_mask(options.holdout, pl.int_range(rows.height, eager=True), by)
    types: dict[str, ColumnType] = {name: conversion.type for name, conversion in typing.conversions.items()}
    reading = DatasetReading(options=options, types=types, day_first=typing.day_first)
    return make_dataset(without_private(rows, options), held_out, reading, raw.notes, typing.spellings)


def reread_dataset(source: Source, reading: DatasetReading, needed: list[str] | None = None) -> Dataset:
    """Reads new rows for a model: with the same columns, but no filter and no hold-out.

    Columns that it lacks are missing throughout, with a remark about those that are `needed`.
    """
    options = reading.options
    raw = read_raw(source, options)
    raw.frame = raw.frame.rename(respelled(raw.columns, reading.types))
    rows, typing = _typed_rows(raw, options, reading)
    absent = absence_notes(rows, reading.types, options.derive, needed or [])
    rows = with_absent_columns(rows, reading.types, options.derive)
    for name, expression in options.derive.items():
        rows = Evaluator(options.zone).derive(rows, name, expression)
    for note in (*raw.notes, *absent):
        remark(note)
    return make_dataset(
        without_private(rows, options), np.zeros(rows.height, np.bool_), reading, raw.notes, typing.spellings
    )


def _typed_rows(
    raw: Raw, options: DatasetOptions, earlier: DatasetReading | None
) -> tuple[pl.DataFrame, Typing]:
    whole = Whole(raw)
    typing = Typing(raw, whole, options, earlier.day_first if earlier else None)
    declared = declared_types(raw, options, is_new=earlier is not None)
    typing.settle(raw.columns, declared, earlier.types if earlier else {})
    columns = [
        column
        for name, conversion in typing.conversions.items()
        for column in conversion.columns(whole.frame.drop_in_place(name), name, options.zone)
    ]
    return pl.DataFrame(sorted(columns, key=lambda each: each.name.startswith(HIDDEN))), typing


def kept_rows(
    rows: pl.DataFrame, options: RowOptions, evaluator: Evaluator, notes: list[str]
) -> NDArray[np.bool_]:
    if options.where is None:
        return np.ones(rows.height, np.bool_)
    keep = evaluator.holds(options.where, rows, "where").to_numpy()
    if not keep.any():
        raise DataError("`where` keeps no row", option="where")
    if not keep.all():
        notes.append(f"`where` left out {counted(int((~keep).sum()), 'row')}")
    return keep


def without_private(rows: pl.DataFrame, options: RowOptions) -> pl.DataFrame:
    private = resolve_columns(options.private, visible(rows.columns))
    hidden = {*private, *map(shown_name, private)}
    return pl.DataFrame([each for each in rows if each.name not in hidden])


def make_dataset(
    rows: pl.DataFrame,
    held_out: NDArray[np.bool_],
    reading: DatasetReading,
    notes: list[str],
    spellings: dict[str, dict[bool, str]] | None = None,
) -> Dataset:
    return Dataset(
        metrics=DatasetMetrics(rows=rows.height, columns=len(visible(rows.columns))),
        notes=tuple(notes),
        rows=rows,
        held_out=held_out,
        reading=reading,
        evaluator=Evaluator(reading.options.zone),
        spellings=spellings or {},
    )
