"""Turns a log into a dataset with a row for each finished case, as it stood at a given moment."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from ..arrays import Indices
from ..errors import DataError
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
from ..wording import counted
from .cases import Cases
from .columns import HIDDEN, shown_name, visible
from .dataset import Dataset, kept_rows, make_dataset, without_private
from .expressions import Evaluator
from .log import Log
from .states import NEVER, States, first_positions
from .values.cells import type_of

_VALUE = f"{HIDDEN}fact"


@dataclass(frozen=True)
class _Piece:
    """A part's share of the table. Each frame has a row for each chosen case."""

    cases: pl.DataFrame
    attributes: pl.DataFrame
    # By activity, for those that some case has done.
    counts: dict[str, pl.Series]
    # For each function of the whole case: its `_VALUE`, and for a date the hidden twin.
    facts: list[pl.DataFrame]
    finished: int


def tabulate_cases(log: Cases, options: CaseTableOptions) -> Dataset:
    """The table is built in this process, but each part of the log works out its own rows."""
    at = options.at
    mentioned = [name for expression in options.derive.values() for name in activities_of(expression)]
    require_activities(
        [*(at.activities if isinstance(at, After | Before) else ()), *mentioned], log.activities
    )
    calls = _whole_case_calls(options.derive)
    pieces = log.map(partial(_piece, at, calls))
    cases = pl.concat(piece.cases for piece in pieces)
    if cases.is_empty():
        raise DataError("no finished case reaches this moment", option="at")
    finished = sum(piece.finished for piece in pieces)
    notes = (
        [f"left out {counted(log.case_count - finished, 'open case')}"] if finished < log.case_count else []
    )
    if missed := finished - cases.height:
        notes.append(f"left out {counted(missed, 'case')} that never reached the moment in `at`")

    order = cases["number"].arg_sort()
    rows = _state_rows(log, pieces)[order]
    facts = {
        node.model_dump_json(): pl.concat((piece.facts[place] for piece in pieces), how="diagonal_relaxed")[
            order
        ]
        for place, (node, _) in enumerate(calls)
    }
    for name, expression in options.derive.items():
        rows = _derive(rows, name, expression, log.evaluator, facts)
    keep = kept_rows(rows, options, log.evaluator, notes)
    rows = without_private(rows.filter(keep), options)
    types: dict[str, ColumnType] = {
        name: "number" if (found := type_of(rows[name])) == "duration" else found
        for name in visible(rows.columns)
    }
    reading = DatasetReading(options=DatasetOptions(zone=log.evaluator.zone), types=types)
    return make_dataset(rows, cases["held_out"].gather(order).to_numpy()[keep], reading, notes)


def _positions(log: Log, at: Start | After | Before | End) -> Indices:
    match at:
        case Start():
            return np.zeros(log.cases.height, np.int64)
        case End():
            return np.diff(log.offsets)
        case _:
            positions = first_positions(log, at.activities)
            return np.where(positions == NEVER, NEVER, positions - isinstance(at, Before))


def _whole_case_calls(derive: Mapping[str, Expression]) -> list[tuple[Expression, str]]:
    """The outermost calls that look at the case, each with the option that it is first written in."""
    # Keyed by their JSON, since as trees `1` equals `true`.
    calls: dict[str, tuple[Expression, str]] = {}

    def note(option: str, node: Expression) -> Expression | None:
        if not (isinstance(node, Call) and node.call in (*LOOKING_BACK, *WHOLE_CASE)):
            return None
        calls.setdefault(node.model_dump_json(), (node, option))
        return node

    for name, expression in derive.items():
        rewrite(expression, partial(note, f"derive.{name}"))
    return list(calls.values())


def _piece(at: Start | After | Before | End, calls: list[tuple[Expression, str]], part: Log) -> _Piece:
    positions = _positions(part, at)
    finished = part.cases["finished"].to_numpy()
    chosen = np.flatnonzero(finished & (positions != NEVER))
    states = States(part, chosen, positions[chosen])
    attributes = {"case": part.cases["case"].gather(chosen)}
    for name in part.attributes:
        for column in (name, shown_name(name)):
            if column in part.events.columns:
                attributes[column] = states.latest(name, hindsight=isinstance(at, End), twin=column)
    return _Piece(
        part.cases.select("number", "held_out")[chosen],
        pl.DataFrame(attributes),
        {name: pl.Series(counts) for name in part.activities if (counts := states.count(name)).any()},
        [_fact(part, node, option)[chosen] for node, option in calls],
        int(finished.sum()),
    )


def _fact(part: Log, node: Expression, option: str) -> pl.DataFrame:
    fact = part.about_cases(node, option).alias(_VALUE).to_frame()
    if type_of(fact[_VALUE]) != "date":
        return fact
    shown = part.evaluator.derive(part.events, _VALUE, node)[shown_name(_VALUE)]
    return fact.with_columns(shown.gather(part.offsets[1:] - 1))


def _state_rows(log: Cases, pieces: list[_Piece]) -> pl.DataFrame:
    """Attributes that no case has yet, and activities that none has done, get no column."""
    attributes = pl.concat(piece.attributes for piece in pieces)
    empty = [name for name in log.attributes if not attributes[name].count()]
    left_out = {*empty, *map(shown_name, empty)}
    columns = {each.name: each for each in attributes if each.name not in left_out}
    for activity in log.activities:
        if any(activity in piece.counts for piece in pieces):
            columns[unused(f"count_{activity}", columns)] = pl.concat(
                piece.counts.get(activity, pl.zeros(piece.cases.height, pl.Int64, eager=True))
                for piece in pieces
            )
    return pl.DataFrame(columns)


def _derive(
    rows: pl.DataFrame,
    name: str,
    expression: Expression,
    evaluator: Evaluator,
    facts: Mapping[str, pl.DataFrame],
) -> pl.DataFrame:
    """Columns mean the row's own values, and functions such as `has` and `latest` see the whole case."""
    added: dict[str, pl.Series] = {}

    def as_column(node: Expression) -> Expression | None:
        if not isinstance(node, Call) or (fact := facts.get(node.model_dump_json())) is None:
            return None
        column = unused(f"{node.call}(...)", [*rows.columns, *added])
        added.update(zip((column, shown_name(column)), fact, strict=False))
        return Column(column=column)

    rewritten = rewrite(expression, as_column)
    return evaluator.derive(rows.with_columns(**added), name, rewritten).drop(added)
