"""Turns a log into a dataset with a row for each finished case, as it stood at a given moment."""

import numpy as np
import polars as pl

from ..errors import DataError, counted
from ..models.expressions import LOOKING_BACK, WHOLE_CASE, Call, Column, Expression, activities_of, rewrite
from ..models.log_options import (
    After,
    Before,
    CaseTableOptions,
    ColumnType,
    DatasetOptions,
    DatasetReading,
    End,
    Start,
)
from ..models.names import require_activities, unused
from .dataset import Dataset, kept_rows, make_dataset, without_private
from .expressions import type_of
from .log import Log
from .raw import shown_name, visible
from .states import NEVER, Indices, States, first_positions


def tabulate_cases(log: Log, options: CaseTableOptions) -> Dataset:
    at = options.at
    mentioned = [name for expression in options.derive.values() for name in activities_of(expression)]
    require_activities(
        [*(at.activities if isinstance(at, After | Before) else ()), *mentioned], log.activities
    )
    positions = _positions(log, at)
    finished = log.cases["finished"].to_numpy()
    chosen = np.flatnonzero(finished & (positions != NEVER))
    if not len(chosen):
        raise DataError("no finished case reaches this moment", option="at")
    notes = [f"left out {counted(int((~finished).sum()), 'open case')}"] if not finished.all() else []
    if missed := int(finished.sum()) - len(chosen):
        notes.append(f"left out {counted(missed, 'case')} that never reached the moment in `at`")

    rows = _state_rows(States(log, chosen, positions[chosen]), hindsight=isinstance(at, End))
    for name, expression in options.derive.items():
        rows = _derive(rows, name, expression, log, chosen)
    keep = kept_rows(rows, options, log.evaluator, notes)
    rows = without_private(rows.filter(keep), options)
    types: dict[str, ColumnType] = {
        name: "number" if (found := type_of(rows[name])) == "duration" else found
        for name in visible(rows.columns)
    }
    reading = DatasetReading(options=DatasetOptions(zone=log.evaluator.zone), types=types)
    return make_dataset(rows, log.cases["held_out"].to_numpy()[chosen][keep], reading, notes)


def _positions(log: Log, at: Start | After | Before | End) -> Indices:
    match at:
        case Start():
            return np.zeros(log.cases.height, np.int64)
        case End():
            return np.diff(log.offsets)
        case _:
            positions = first_positions(log, at.activities)
            return np.where(positions == NEVER, NEVER, positions - isinstance(at, Before))


def _state_rows(states: States, *, hindsight: bool) -> pl.DataFrame:
    """Attributes that no case has yet, and activities that none has done, get no column."""
    log = states.log
    columns = {"case": log.cases["case"].gather(states.case)}
    for name in log.attributes:
        values = states.latest(name, hindsight=hindsight)
        if values.null_count() < len(values):
            columns[name] = values
            if shown_name(name) in log.events.columns:
                columns[shown_name(name)] = states.latest(name, hindsight=hindsight, twin=shown_name(name))
    for activity in log.activities:
        if (counts := states.count(activity)).any():
            columns[unused(f"count_{activity}", columns)] = pl.Series(counts)
    return pl.DataFrame(columns)


def _derive(rows: pl.DataFrame, name: str, expression: Expression, log: Log, cases: Indices) -> pl.DataFrame:
    """Columns mean the row's own values, and functions such as `has` and `latest` see the whole case."""
    parts: dict[str, pl.Series] = {}

    def whole_case(node: Expression) -> Expression | None:
        if not (isinstance(node, Call) and node.call in (*LOOKING_BACK, *WHOLE_CASE)):
            return None
        part = unused(f"{node.call}(...)", [*rows.columns, *parts])
        parts[part] = log.about_cases(node, f"derive.{name}").gather(cases)
        if type_of(parts[part]) == "date":
            parts[shown_name(part)] = (
                log.evaluator.derive(log.events, part, node)[shown_name(part)]
                .gather(log.offsets[1:] - 1)
                .gather(cases)
            )
        return Column(column=part)

    rewritten = rewrite(expression, whole_case)
    return log.evaluator.derive(rows.with_columns(**parts), name, rewritten).drop(parts)
