"""Opens users' files, whatever their format, and joins those that a pattern names."""

import codecs
import io
import os
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal, TypeAlias

import polars as pl

from ...errors import DataError
from ...models.log_options import FileOptions
from ...paths import matching_files
from ...progress import track
from ...wording import did_you_mean
from .delimited import read_delimited
from .frames import PARQUET_SUFFIXES, from_frame, from_pandas, read_parquet
from .joining import join
from .raw import Raw
from .unpacking import unpacked
from .workbook import read_workbook
from .xes import read_xes

if TYPE_CHECKING:
    import pandas as pd  # pyright: ignore[reportMissingTypeStubs]

Source: TypeAlias = "str | Path | pl.DataFrame | pd.DataFrame"
Form = Literal["workbook", "parquet", "xes", "delimited"]
_WORKBOOK_SUFFIXES, _XES_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".xlsb"), (".xes", ".xml")
SUFFIXES = (".gz", ".csv", ".tsv", ".txt", *_XES_SUFFIXES, *PARQUET_SUFFIXES, *_WORKBOOK_SUFFIXES)
_SIGNATURES = {
    b"\x1f\x8b": "gzipped (add `.gz` to its name)",
    b"PK\x03\x04": "a zip archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an old Office file",
    b"PAR1\x15": "a Parquet file",
    b"%PDF": "a PDF",
    b"<?xml": "XML",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"version https://git-lfs": "a Git LFS pointer (run `git lfs pull`)",
}


def require_files(pattern: str | Path) -> list[Path]:
    if paths := matching_files(pattern):
        return paths
    path = Path(pattern)
    if path.is_dir():
        raise DataError(f"`{path}` is a folder", f'to join its files, write "{path.as_posix()}/*.csv"')
    hint = did_you_mean(path.name, [each.name for each in matching_files(path.parent / "*")])
    raise DataError(f"there is no file `{path}`", hint)


def read_raw(source: Source, options: FileOptions) -> Raw:
    if isinstance(source, str | os.PathLike):
        files = [read_file(path, str(path), options) for path in track(require_files(source), "reading")]
    else:
        files = [from_frame(source if isinstance(source, pl.DataFrame) else from_pandas(source), "the frame")]
    raw, fittings = join(files, [file.frame.height for file in files])
    raw.frame = pl.concat([fitting.fit(file.frame) for file, fitting in zip(files, fittings, strict=True)])
    return raw


def read_file(path: Path, file: str, options: FileOptions, rows: range | None = None) -> Raw:
    """`file` is what messages call it. `rows` picks some of a Parquet file's."""
    with opened(path, file) as (form, stream):
        match form:
            case "workbook":
                return read_workbook(stream.read(), file, options.sheet)
            case "parquet":
                return read_parquet(stream if stream.seekable() else io.BytesIO(stream.read()), file, rows)
            case "xes":
                return read_xes(stream, file)
            case "delimited":
                return read_delimited(stream, file, options)


@contextmanager
def opened(path: Path, file: str) -> Generator[tuple[Form, BinaryIO]]:
    """The file's format and its unpacked content."""
    with unpacked(path, file) as stream:
        if not (head := stream.peek(64)[:64]):
            raise DataError(f"`{file}` is empty")
        yield _form(head, Path(file.lower().removesuffix(".gz")).suffix, file), stream


def _form(head: bytes, suffix: str, file: str) -> Form:
    if suffix in _WORKBOOK_SUFFIXES:
        return "workbook"
    if suffix in PARQUET_SUFFIXES:
        return "parquet"
    is_xes = suffix in _XES_SUFFIXES
    start = head.removeprefix(codecs.BOM_UTF8).lstrip().lower()
    for signature, what in _SIGNATURES.items():
        if start.startswith(signature.lower()) and not (is_xes and what == "XML"):
            raise DataError(f"`{file}` is not {'an XES log' if is_xes else 'a CSV file'}: it is {what}")
    return "xes" if is_xes else "delimited"
