"""Parses an XES stream into a frame of events and a frame of traces. Entities are never resolved."""

import shlex
from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import BinaryIO
from xml.parsers import expat

import polars as pl

from ...errors import DataError, LimitError
from ..columns import HIDDEN
from .limits import MAX_LINE, MAX_XML_DEPTH, require_few_columns, require_modest_table, too_long
from .raw import LINE
from .xes_blocks import TRACE, TRACE_END, Block, read_plain_traces

_CHUNK_BYTES = 1 << 22
_FEED_BYTES = 1 << 16
_BATCH_ROWS = 50_000
_THREADS = min(4, pl.thread_pool_size())


class _Rows:
    """Collects sparse attributes, and packs them into frames before they take much memory."""

    def __init__(self, file: str) -> None:
        self.file = file
        # For each key, row numbers and values in turn. Hidden keys have a value for each row.
        self.cells: defaultdict[str, list[int | str]] = defaultdict(list)
        self.count = 0
        self.batches: list[pl.DataFrame] = []
        self.keys: set[str] = set()
        self.height = self.values = 0

    def pack(self) -> None:
        hidden = [
            pl.Series(key, self.cells.pop(key), pl.UInt32) for key in (LINE, TRACE) if key in self.cells
        ]
        values = sum(map(len, self.cells.values())) // 2
        require_modest_table(self.count, len(self.cells), values, self.file)
        columns = [
            pl.repeat(None, self.count, dtype=pl.String, eager=True)
            .alias(key)
            .scatter(pl.Series(cells[::2], dtype=pl.UInt32), pl.Series(cells[1::2], dtype=pl.String))
            for key, cells in self.cells.items()
        ]
        self.add(pl.DataFrame([*columns, *hidden]), values)
        self.cells.clear()
        self.count = 0

    def add(self, batch: pl.DataFrame, values: int) -> None:
        if batch.height:
            self.batches.append(batch)
        self.keys.update(key for key in batch.columns if not key.startswith(HIDDEN))
        self.height += batch.height
        self.values += values
        require_modest_table(self.height, len(self.keys), self.values, self.file)

    def frame(self) -> pl.DataFrame:
        self.pack()
        batches, self.batches = self.batches, []
        return pl.concat(batches, how="diagonal") if batches else pl.DataFrame()


class XesParser:
    """Expat reads the file, but is spared the runs of plain traces that `read_plain_traces` can read."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.classifiers: list[tuple[str, ...]] = []
        # How many lists and nested attributes were left out.
        self.nested = 0
        self._events, self._traces = _Rows(file), _Rows(file)
        self._depth = self._fed = self._spared_lines = 0
        self._in_trace = self._in_event = self._is_counted = False
        self._may_spare = True
        self._last_trace_end = -1
        self._expat = expat.ParserCreate()
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.XmlDeclHandler = self._declaration
        self._expat.StartDoctypeDeclHandler = self._doctype

    def parse(self, stream: BinaryIO) -> tuple[pl.DataFrame, pl.DataFrame]:
        with ThreadPoolExecutor(_THREADS) as pool:
            # A few pieces are read ahead, in the hope that they are plain.
            coming = ((piece, pool.submit(read_plain_traces, piece, self.file)) for piece in _pieces(stream))
            waiting = deque(islice(coming, _THREADS))
            while waiting:
                piece, reading = waiting.popleft()
                waiting.extend(islice(coming, 1))
                if self._is_between_traces() and self._may_spare and (block := reading.result()):
                    self._add(block)
                else:
                    self._feed(piece)
        self._parse(b"")
        return self._events.frame(), self._traces.frame()

    def _is_between_traces(self) -> bool:
        """True only if the last bytes that expat got were really a trace's end, and not in a comment."""
        return self._last_trace_end == self._fed - len(TRACE_END) > 0

    def _add(self, block: Block) -> None:
        self._events.pack()
        self._traces.pack()
        events = block.events.with_columns(pl.col(LINE) + self._line(), pl.col(TRACE) + self._traces.height)
        self._events.add(events, block.values)
        self._traces.add(block.traces, block.values)
        self._spared_lines += block.lines

    def _feed(self, data: bytes) -> None:
        for offset in range(0, len(data), _FEED_BYTES):
            self._parse(data[offset : offset + _FEED_BYTES])
            if self._fed - self._expat.CurrentByteIndex > MAX_LINE:
                raise too_long("tag", self.file, self._line())
            require_few_columns(max(len(self._events.cells), len(self._traces.cells)) - 2, self.file)

    def _parse(self, data: bytes) -> None:
        """No data ends the file."""
        self._fed += len(data)
        try:
            self._expat.Parse(data, not data)
        except expat.ExpatError as failure:
            problem = f"is not valid XES: {expat.ErrorString(failure.code)}" if data else "is cut short"
            raise DataError(
                f"{self.file}:{failure.lineno + self._spared_lines}: the file {problem}"
            ) from None
        except (ValueError, LookupError):
            message = f"`{self.file}` declares an encoding that cannot be read"
            raise DataError(message, "save it as UTF-8") from None

    def _line(self) -> int:
        return self._expat.CurrentLineNumber + self._spared_lines

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth = depth = self._depth + 1
        if depth == 4 and self._in_event:
            self._attribute(self._events, attributes)
        elif depth == 3 and self._in_trace:
            self._in_event = tag.rpartition(":")[2] == "event"
            if not self._in_event:
                self._attribute(self._traces, attributes)
                return
            self._events.count += 1
            self._events.cells[LINE].append(self._line())
            self._events.cells[TRACE].append(self._traces.height + self._traces.count - 1)
        elif depth == 2:
            self._start_in_log(tag.rpartition(":")[2], attributes)
        elif depth == 1 and tag.rpartition(":")[2] != "log":
            raise DataError(f"`{self.file}` is not an XES log: it starts with `<{tag}>`, not `<log>`")
        elif depth > MAX_XML_DEPTH:
            raise LimitError(f"`{self.file}` is nested more than {MAX_XML_DEPTH} levels deep")
        elif "key" in attributes and self._in_trace and not self._is_counted:
            self._is_counted = True
            self.nested += 1

    def _attribute(self, rows: _Rows, attributes: dict[str, str]) -> None:
        try:
            key, value = attributes["key"], attributes["value"]
        except KeyError:
            self._is_counted = True
            self.nested += 1
        else:
            self._is_counted = False
            rows.cells[key] += rows.count - 1, value

    def _start_in_log(self, tag: str, attributes: dict[str, str]) -> None:
        self._in_trace, self._in_event = tag == "trace", False
        if self._in_trace:
            if self._events.count + self._traces.count >= _BATCH_ROWS:
                self._events.pack()
                self._traces.pack()
            self._traces.count += 1
            self._traces.cells[TRACE].append(0)
        elif tag == "event":
            raise DataError(f"{self.file}:{self._line()}: this event belongs to no trace")
        elif tag == "classifier":
            self.classifiers.append(_keys(attributes.get("keys", "")))

    def _end(self, _: str) -> None:
        self._depth -= 1
        if self._depth == 1 and self._in_trace:
            self._last_trace_end = self._expat.CurrentByteIndex

    def _declaration(self, _version: str, encoding: str | None, _standalone: int) -> None:
        self._may_spare = (encoding or "utf-8").lower() == "utf-8"

    def _doctype(self, *_: object) -> None:
        message = f"`{self.file}` has a DOCTYPE, and its entities and outside references are never resolved"
        raise DataError(message, "XES needs none, so remove it")


def _pieces(stream: BinaryIO) -> Iterator[bytes]:
    """The file, cut after the ends of traces where there are any. The first piece holds just one."""
    head, end, rest = stream.read(_CHUNK_BYTES).partition(TRACE_END)
    yield head + end
    while chunk := rest + stream.read(_CHUNK_BYTES):
        last = chunk.rfind(TRACE_END)
        cut = len(chunk) if last < 0 else last + len(TRACE_END)
        yield chunk[:cut]
        rest = chunk[cut:]


def _keys(written: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(written))
    except ValueError:
        return ()
