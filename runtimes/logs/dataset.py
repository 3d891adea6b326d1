"""A flat table, read as the options of a `dataset` block say."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import DataError, counted
from ..models.log_options import DatasetMetrics, DatasetOptions, DatasetReading, LatestBy, RowOptions
from ..models.names import match_name, resolve_columns
from ..notes import remark
from ..results import Result
from .absent import with_absent_columns
from .column_types import Typing, declared_types, shown_name
from .expressions import Evaluator
from .holdout import held_out_mask
from .raw import Raw, visible
from .sources import Source, read_raw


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
    typing = Typing(raw, options)
    typing.read_attributes(raw.columns, declared_types(raw, options, is_new=False), {})
    evaluator = Evaluator(options.zone)
    rows = _typed_rows(raw, typing)
    for name, expression in options.derive.items():
        rows = evaluator.derive(rows, name, expression)
    rows = rows.filter(kept_rows(rows, options, evaluator, raw.notes))
    by = (
        rows[resolve_columns([options.holdout.by], visible(rows.columns))[0]]
        if isinstance(options.holdout, LatestBy)
        else None
    )
    held_out = held_out_mask(options.holdout, pl.int_range(rows.height, eager=True), by)
    reading = DatasetReading(options=options, types=typing.types, day_first=typing.day_first)
    return make_dataset(without_private(rows, options), held_out, reading, raw.notes, typing.spellings)


def reread_dataset(source: Source, reading: DatasetReading, needed: list[str] | None = None) -> Dataset:
    """Reads new rows for a model: with the same columns, but no filter and no hold-out.

    Columns that it lacks are missing throughout, with a remark about those that are `needed`.
    """
    options = reading.options
    raw = read_raw(source, options)
    spelled = {name: match_name(name, reading.types) or name for name in raw.columns}
    raw.frame = raw.frame.rename({old: new for old, new in spelled.items() if new not in raw.columns})
    typing = Typing(raw, options, reading.day_first)
    typing.read_attributes(raw.columns, declared_types(raw, options, is_new=True), reading.types)
    rows, absent = with_absent_columns(_typed_rows(raw, typing), reading.types, options.derive, needed or [])
    for name, expression in options.derive.items():
        rows = Evaluator(options.zone).derive(rows, name, expression)
    for note in (*raw.notes, *absent):
        remark(note)
    return make_dataset(
        without_private(rows, options), np.zeros(rows.height, np.bool_), reading, raw.notes, typing.spellings
    )


def _typed_rows(raw: Raw, typing: Typing) -> pl.DataFrame:
    if raw.frame.is_empty():
        raise DataError(f"`{raw.files[0]}` has no rows")
    return pl.DataFrame(
        {name: typing.columns[name] for name in dict.fromkeys([*raw.columns, *typing.columns])}
    )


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
