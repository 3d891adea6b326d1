"""Streams an XES log into a table with a row for each event."""

import io
import shlex
from collections import defaultdict
from xml.parsers import expat

import polars as pl

from ..errors import DataError, LimitError, counted
from ..models.names import unused
from .raw import HIDDEN, LINE, Raw

MAX_XML_DEPTH = 100
CASE = "case:concept:name"
_TRACE = f"{HIDDEN}trace"
_CHUNK_BYTES = 1 << 20
_BATCH_ROWS = 100_000


class _Rows:
    """Collects sparse attributes, and packs them into frames before they take much memory."""

    def __init__(self) -> None:
        # For each key, row numbers and values in turn.
        self.cells: defaultdict[str, list[int | str]] = defaultdict(list)
        self.count = 0
        self.batches: list[pl.DataFrame] = []

    def pack(self) -> None:
        empty = pl.repeat(None, self.count, dtype=pl.String, eager=True)
        columns = [pl.int_range(self.count, eager=True).alias(HIDDEN)]
        for key, cells in self.cells.items():
            if key.startswith(HIDDEN):
                columns.append(pl.Series(key, cells, pl.UInt32))
            elif cells:
                columns.append(
                    empty.alias(key).scatter(
                        pl.Series(cells[::2], dtype=pl.UInt32), pl.Series(cells[1::2], dtype=pl.String)
                    )
                )
        self.batches.append(pl.DataFrame(columns))
        self.cells.clear()
        self.count = 0

    def frame(self) -> pl.DataFrame:
        self.pack()
        return pl.concat(self.batches, how="diagonal").drop(HIDDEN)


def read_xes(stream: io.BufferedIOBase, file: str) -> Raw:
    events, traces, classifiers, nested = _parse(stream, file)
    if events.is_empty():
        raise DataError(f"`{file}` has no events")
    notes = [f"left out {counted(nested, 'list or nested attribute')} of `{file}`"] if nested else []
    if empty := traces.height - events[_TRACE].n_unique():
        notes.append(f"left out {counted(empty, 'case')} with no events")
    traces = _with_case_ids(traces, notes)
    names = {
        name: unused(f"case:{name}", events.columns) for name in traces.columns if name in events.columns
    }
    traces = traces.rename({name: new for name, new in names.items() if name != CASE})
    frame = traces[events[_TRACE]].hstack(events.drop(_TRACE, CASE, strict=False))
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
    return traces.drop("concept:name", _TRACE, strict=False)


def _parse(
    stream: io.BufferedIOBase, file: str
) -> tuple[pl.DataFrame, pl.DataFrame, list[tuple[str, ...]], int]:
    parser = expat.ParserCreate()
    events, traces = _Rows(), _Rows()
    event_cells = events.cells
    classifiers: list[tuple[str, ...]] = []
    # The handler for end tags is a list's `append`, which costs far less than a Python function.
    closed: list[str] = []
    opened = nested = trace = 0
    row = -1
    in_trace = in_event = False

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal opened, nested, trace, row, in_trace, in_event
        opened += 1
        depth = opened - len(closed)
        if depth == 4 and in_event:
            try:
                event_cells[attributes["key"]] += row, attributes["value"]
            except KeyError:
                nested += 1
            return
        tag = tag.rpartition(":")[2]
        if depth == 3:
            in_event = in_trace and tag == "event"
            if in_event:
                if events.count == _BATCH_ROWS:
                    events.pack()
                row = events.count
                events.count += 1
                event_cells[LINE].append(parser.CurrentLineNumber)
                event_cells[_TRACE].append(trace - 1)
            elif in_trace and "key" in attributes and "value" in attributes:
                traces.cells[attributes["key"]] += trace - 1, attributes["value"]
            elif in_trace:
                nested += 1
        elif depth == 2:
            in_trace, in_event = tag == "trace", False
            if in_trace:
                trace += 1
                traces.count += 1
                traces.cells[_TRACE].append(trace)
            elif tag == "event":
                raise DataError(f"{file}:{parser.CurrentLineNumber}: this event belongs to no trace")
            elif tag == "classifier":
                classifiers.append(_keys(attributes.get("keys", "")))
        elif depth == 1 and tag != "log":
            raise DataError(f"`{file}` is not an XES log: it starts with `<{tag}>`, not `<log>`")
        elif depth > MAX_XML_DEPTH:
            raise LimitError(f"`{file}` is nested more than {MAX_XML_DEPTH} levels deep")

    def refuse_entity(name: str, *_: object) -> None:
        raise DataError(f"`{file}` declares the entity `{name}`; XES logs with entities are not read")

    parser.StartElementHandler = start
    parser.EndElementHandler = closed.append
    parser.EntityDeclHandler = refuse_entity
    chunk = b""
    try:
        while chunk := stream.read(_CHUNK_BYTES):
            parser.Parse(chunk)
            opened -= len(closed)
            closed.clear()
        parser.Parse(b"", True)
    except expat.ExpatError as failure:
        problem = f"is not valid XES: {expat.ErrorString(failure.code)}" if chunk else "is cut short"
        raise DataError(f"{file}:{failure.lineno}: the file {problem}") from None
    except (ValueError, LookupError):
        raise DataError(f"`{file}` declares an encoding that cannot be read", "save it as UTF-8") from None
    return events.frame(), traces.frame(), classifiers, nested


def _keys(written: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(written))
    except ValueError:
        return ()
