"""Streams an XES log into a table with a row for each event."""

from typing import BinaryIO

import polars as pl

from ...errors import DataError
from ...models.names import unused
from ...wording import counted
from ..columns import visible
from .headers import clean_headers
from .raw import Raw
from .xes_blocks import TRACE
from .xes_parser import XesParser

CASE = "case:concept:name"


def read_xes(stream: BinaryIO, file: str) -> Raw:
    parser = XesParser(file)
    events, traces = (_with_clean_keys(frame, file) for frame in parser.parse(stream))
    classifiers, nested = parser.classifiers, parser.nested
    if events.is_empty():
        raise DataError(f"`{file}` has no events")
    notes = [f"left out {counted(nested, 'list or nested attribute')} of `{file}`"] if nested else []
    if empty := traces.height - events[TRACE].n_unique():
        notes.append(f"left out {counted(empty, 'case')} with no events")
    traces = _with_case_ids(traces, notes)
    names = {
        name: unused(f"case:{name}", [*events.columns, *traces.columns])
        for name in traces.columns
        if name in events.columns
    }
    traces = traces.rename({name: new for name, new in names.items() if name != CASE})
    frame = pl.DataFrame(
        [*traces[events[TRACE]], *(each for each in events if each.name not in (TRACE, CASE))]
    )
    usable = [keys for keys in classifiers if "concept:name" in keys and set(keys) <= set(frame.columns)]
    return Raw(
        frame,
        [file],
        is_xes=True,
        case_columns=traces.columns,
        classifier=next((keys for keys in usable if "lifecycle:transition" in keys), ()),
        notes=notes,
    )


def _with_case_ids(traces: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Each trace is a case of its own, even if it has no name or shares it."""
    given = (
        pl.col("concept:name").str.strip_chars().replace("", None)
        if "concept:name" in traces.columns
        else None
    )
    number = pl.int_range(1, pl.len() + 1)
    traces = traces.with_columns(pl.coalesce(given, number.cast(pl.String)).alias(CASE))
    if repeats := traces.height - traces[CASE].n_unique():
        notes.append(f"numbered {counted(repeats, 'case')} whose name an earlier case has")
        numbered = pl.format("{} (trace {})", CASE, number)
        traces = traces.with_columns(pl.when(pl.col(CASE).is_first_distinct()).then(CASE).otherwise(numbered))
    return traces.drop("concept:name", TRACE, strict=False)


def _with_clean_keys(frame: pl.DataFrame, file: str) -> pl.DataFrame:
    keys = visible(frame.columns)
    return frame.rename(dict(zip(keys, clean_headers(keys, file), strict=True)))
