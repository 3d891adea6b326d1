"""Applies a chain of tables to every row of a dataset."""

import polars as pl

from ..errors import DataError
from ..logs.files.raw import Raw
from ..logs.files.sources import Source, read_raw
from ..logs.reading.parts import Whole
from ..logs.values.cells import DTYPES
from ..logs.values.column_types import Typing
from ..logs.values.conversions import NUMBERS, Conversion
from ..models.cells import ValueType
from ..models.log_options import ColumnType, DatasetOptions
from ..models.names import match_name, unused
from ..models.tables import TableChain
from ..notes import remark
from ..wording import listing
from .outcomes import outputs_of


def apply_tables(chain: TableChain, data: Source) -> pl.DataFrame:
    """The rows stay as they are written. Only the columns that the tables read are given a type."""
    raw = read_raw(data, DatasetOptions())
    rows = raw.frame[raw.columns]
    inputs = _typed_inputs(raw, rows, chain.inputs)
    for note in raw.notes:
        remark(note)
    results: dict[str, dict[str, pl.Series]] = {}
    for table in chain.tables:
        fed = {name: results[source][output] for name, (source, output) in table.feeds.items()}
        results[table.name] = outputs_of(table, inputs | fed, rows.height)
    for name, values in results[chain.table.name].items():
        if (header := unused(name, rows.columns)) != name:
            remark(f"the data has a column `{name}` already, so the table's output is in `{header}`")
        rows = rows.hstack([values.alias(header)])
    return rows


def _typed_inputs(raw: Raw, rows: pl.DataFrame, types: dict[str, ValueType]) -> dict[str, pl.Series]:
    headers = {name: header for name in types if (header := match_name(name, raw.columns))}
    if types and not headers:
        raise DataError(
            f"the data has none of the table's inputs, {listing(types)}", f"it has {listing(raw.columns)}"
        )
    if absent := [name for name in types if name not in headers]:
        remark(f"the data has no {listing(absent)}, so the table takes every value there as missing")
    columns = {name: pl.repeat(None, rows.height, dtype=DTYPES[types[name]], eager=True) for name in absent}
    for name, header in headers.items():
        if types[name] == "text":
            columns[name] = rows[header]
        elif types[name] == "number" and raw.decimal_point and (plain := _plain(rows[header])) is not None:
            columns[name] = plain
    rest = {name: header for name, header in headers.items() if name not in columns}
    conversions = _conversions(raw, {header: types[name] for name, header in rest.items()})
    return columns | {
        name: conversions[each].columns(rows[each], name, None)[0] for name, each in rest.items()
    }


def _plain(values: pl.Series) -> pl.Series | None:
    """Numbers that are written as programs write them need no survey of the column."""
    if values.dtype != pl.String and not values.dtype.is_numeric():
        return None
    numbers = values.cast(pl.Float64, strict=False)
    return numbers if numbers.null_count() == values.null_count() and numbers.is_finite().all() else None


def _conversions(raw: Raw, wanted: dict[str, ColumnType]) -> dict[str, Conversion]:
    """A table has seen no data that could say what "1,234" means, so numbers are first read with no help."""
    typing, names, notes = Typing(raw, Whole(raw), DatasetOptions()), list(wanted), list(raw.notes)
    numbers = [name for name in names if wanted[name] == "number"]
    try:
        typing.settle(names, {}, {name: each for name, each in wanted.items() if name not in numbers})
        if unread := [name for name in numbers if typing.conversions[name].type not in NUMBERS]:
            raw.notes[:], settled = notes, typing.conversions
            typing.settle(unread, {}, wanted)
            return settled | typing.conversions
    except DataError as failure:
        # The usual hints name options that only a `dataset` has.
        hint = "write numbers as 1234.5, booleans as true or false, and dates as 2024-01-31"
        raise DataError(failure.message, hint) from None
    return typing.conversions
