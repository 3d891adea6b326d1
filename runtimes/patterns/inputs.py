"""Takes the fields of a state from a log or a dataset."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ..errors import DataError
from ..logs import Dataset, Log
from ..logs.states import States
from ..logs.vetting.identifiers import is_identifier
from ..models.expressions import columns_of
from ..models.names import match_name
from ..models.pattern_options import (
    CategoryField,
    ConceptOptions,
    FieldKind,
    IntervalField,
    PatternOptions,
    RowPatternOptions,
)
from ..wording import listing
from .fields import FIELD_KINDS, Interval, Taxonomies, quartile_cuts
from .sets import Ints
from .traces import Encoded, Events, Projection, encode


@dataclass(frozen=True, eq=False)
class CaseRows:
    """Case `i` has the rows from `offsets[i]` up to `offsets[i + 1]`. A dataset's row is a whole case."""

    data: Log | Dataset
    rows: pl.DataFrame
    offsets: Ints

    @staticmethod
    def of_log(log: Log) -> "CaseRows":
        return CaseRows(log, log.events, log.offsets)

    @staticmethod
    def of_rows(dataset: Dataset, rows: pl.DataFrame) -> "CaseRows":
        return CaseRows(dataset, rows, np.arange(rows.height + 1))

    def column_of(self, name: str) -> str:
        return self.data.evaluator.column(name, self.rows)

    def values(self, name: str) -> pl.Series:
        """Each event's own value. It is missing before the attribute is `known`."""
        values, log = self.rows[self.column_of(name)], self.data
        if not isinstance(log, Log) or values.name not in log.known:
            return values
        return States.after_events(log).if_known([values.name], values)

    def encoded(self, projection: Projection) -> Encoded:
        return encode(projection, [self.values(field.column) for field in projection.fields], self.offsets)


def fit_projection(
    training: CaseRows, options: PatternOptions | RowPatternOptions, taxonomies: Taxonomies, notes: list[str]
) -> Projection:
    state = options.state or _default_state(training, options, notes)
    fields = tuple(
        FIELD_KINDS[kind.kind].fitted(name, kind, training.values(name), taxonomies)
        for name, kind in state.items()
    )
    if blank := [
        each.name for each in fields if training.values(each.column).null_count() == training.rows.height
    ]:
        notes.append(f"no training case has a known value of {listing(blank)}")
    projection = Projection(
        fields=fields, required=_required(training, options, list(state)), min_length=options.min_length
    )
    if not isinstance(options, PatternOptions):
        return projection
    repeats = _run_lengths(training, projection, options.repeats) if options.repeats else None
    return projection.model_copy(update={"gaps": options.gaps, "repeats": repeats})


def _required(training: CaseRows, options: ConceptOptions, names: list[str]) -> tuple[int, ...]:
    columns = [training.column_of(name) for name in names]
    numbers: set[int] = set()
    for position, name in enumerate(options.required):
        if spelled := match_name(name, names):
            numbers.add(names.index(spelled))
        elif (column := training.column_of(name)) in columns:
            numbers.add(columns.index(column))
        else:
            message = f"`{name}` is required, but is not a field of the state"
            raise DataError(message, f"its fields are {listing(names)}", option=f"required.{position}")
    return tuple(sorted(numbers))


def _run_lengths(training: CaseRows, projection: Projection, option: IntervalField | bool) -> Interval:
    cuts = option.cuts if isinstance(option, IntervalField) else None
    if cuts is None:
        columns = [training.values(field.column) for field in projection.fields]
        _, lengths = Events.read(projection.fields, columns, training.offsets).folded()
        # Most states do not repeat, so the quartiles of all runs would tell nothing apart.
        cuts = (2.0, *quartile_cuts(lengths.filter(lengths > 1)))
    return Interval(name="repeats", column="", cuts=cuts, whole=True)


def _default_state(
    training: CaseRows, options: PatternOptions | RowPatternOptions, notes: list[str]
) -> dict[str, FieldKind]:
    if isinstance(training.data, Log):
        return {"activity": CategoryField()}
    contrasted = (
        set(map(training.column_of, columns_of(options.contrast))) if options.contrast else set[str]()
    )
    state: dict[str, FieldKind] = {
        values.name: IntervalField() if values.dtype.is_numeric() else CategoryField()
        for values in map(training.rows.get_column, training.data.columns)
        if not (values.name in contrasted or values.dtype.is_temporal() or is_identifier(values))
    }
    if not state:
        raise DataError("the dataset has no column to look for patterns in", "name its fields with `state`")
    if left_out := [name for name in training.data.columns if name not in state]:
        notes.append(
            f"left {listing(left_out)} out of the state, as identifiers, dates or part of `contrast`"
        )
    return state
