"""Looks at a file that no spec describes yet."""

import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...errors import DataError
from ...models.conditions import spelled_value
from ...models.expressions import Type
from ...models.log_options import DatasetOptions, FileOptions, LogOptions
from ..dataset import Dataset, read_dataset
from ..files.delimited import delimited_headers
from ..files.frames import read_parquet
from ..files.headers import respelled
from ..files.sources import opened, read_file, read_raw, require_files
from ..files.workbook import SheetsError
from ..files.xes import read_xes
from ..files.xes_blocks import TRACE_END
from ..log import Log
from ..reading.read import read_log
from ..values.cells import type_of
from ..vetting.identifiers import is_identifier, unlearnable
from .options import Guesses, guess_options

_XES_HEAD_BYTES = 8_000_000


@dataclass(frozen=True)
class Attribute:
    name: str
    type: Type
    distinct: int
    # The share of rows or events that have a value.
    filled: float
    of_case: bool
    # Why learners leave it out, as in "an identifier".
    left_out: str | None


@dataclass(frozen=True)
class Survey:
    kind: Literal["log", "dataset"]
    # The options that the file needs, each with its value as a spec has it. Most files need none.
    options: dict[str, str]
    # For the options that are guesses, why each was chosen.
    guesses: dict[str, str]
    attributes: list[Attribute]
    # The file, read with these options. A log's `reading.roles` also has the columns that were found unaided.
    data: Log | Dataset


def survey(path: str | Path, encoding: str | None = None) -> Survey:
    """Reads the whole file. An encoding is never guessed: the `DataError` for a wrong one says so."""
    guesses = Guesses()
    if encoding:
        guesses.set("encoding", encoding, spelled_value(encoding))
    data = _plain_xes(path) if ".xes" in Path(path).name.lower() else None
    if data is None:
        try:
            raw = read_raw(path, FileOptions(**guesses.values))
        except SheetsError as several:
            guesses.set("sheet", several.longest, spelled_value(several.longest), "it has the most rows")
            raw = read_raw(path, FileOptions(**guesses.values))
        guess_options(raw, guesses)
        del raw
        values = guesses.values
        data = (
            read_log(path, LogOptions(**values))
            if guesses.is_log
            else read_dataset(path, DatasetOptions(**values))
        )
    kind = "log" if isinstance(data, Log) else "dataset"
    return Survey(kind, guesses.written, guesses.reasons, _attributes(data), data)


def _plain_xes(path: str | Path) -> Log | None:
    """Nearly every XES file needs no option, and so is parsed only once."""
    try:
        return read_log(path)
    except DataError:
        return None


def _attributes(data: Log | Dataset) -> list[Attribute]:
    if isinstance(data, Log):
        columns = [data.events[name] for name in data.attributes]
        of_case, left_out = data.case_attributes, unlearnable(data)
    else:
        columns = [data.rows[name] for name in data.columns]
        of_case, left_out = [], {each.name: "an identifier" for each in columns if is_identifier(each)}
    return [
        Attribute(
            each.name,
            type_of(each),
            each.drop_nulls().n_unique(),
            each.count() / len(each),
            each.name in of_case,
            left_out.get(each.name),
        )
        for each in columns
    ]


def column_names(path: str | Path, options: FileOptions | None = None) -> list[str]:
    """The headers of the files that a path names, read from the start of each.

    An XES file has no headers, so of a large one these are only the keys in its first 8 MB.
    """
    names: dict[str, None] = {}
    for file in require_files(path):
        headers = _headers(file, options or FileOptions())
        spelled = respelled(headers, names)
        names |= dict.fromkeys(spelled.get(name, name) for name in headers)
    return list(names)


def _headers(path: Path, options: FileOptions) -> list[str]:
    file = str(path)
    with opened(path, file) as (form, stream):
        if form == "delimited":
            return delimited_headers(stream, file, options)
        if form == "parquet" and not file.lower().endswith(".gz"):
            return read_parquet(stream, file, range(0)).columns
        if form == "xes" and TRACE_END in (head := stream.read(_XES_HEAD_BYTES)):
            traces = head[: head.rfind(TRACE_END) + len(TRACE_END)]
            with suppress(DataError):
                return read_xes(io.BytesIO(traces + b"</log>"), file).columns
    return read_file(path, file, options).columns
