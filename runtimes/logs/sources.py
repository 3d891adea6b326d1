"""Opens users' files, whatever their format, and joins those that a pattern names."""

import glob
import gzip
import io
import os
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import polars as pl

from ..errors import DataError, listing, suggest
from ..models.log_options import FileOptions
from ..models.names import match_name
from ..progress import track
from .delimited import read_delimited
from .headers import clean_headers
from .raw import FILE, LINE, Raw
from .workbook import read_workbook
from .xes import read_xes

if TYPE_CHECKING:
    import pandas as pd  # pyright: ignore[reportMissingTypeStubs]

Source: TypeAlias = "str | Path | pl.DataFrame | pd.DataFrame"
_SIGNATURES = {
    b"\x1f\x8b": "gzipped (add `.gz` to its name)",
    b"PK\x03\x04": "a zip archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an old Office file",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF",
    b"<?xml": "XML",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
}


def matching_files(pattern: str | Path) -> list[Path]:
    """Only `*` is special in a path."""
    if "*" not in str(pattern):
        return [Path(pattern)] if Path(pattern).is_file() else []
    escaped = "*".join(map(glob.escape, str(pattern).split("*")))
    found = map(Path, sorted(glob.glob(escaped)))  # noqa: PTH207
    # Excel keeps a lock file beside an open workbook.
    return [path for path in found if path.is_file() and not path.name.startswith("~$")]


def read_raw(source: Source, options: FileOptions) -> Raw:
    if not isinstance(source, str | os.PathLike):
        frame = source if isinstance(source, pl.DataFrame) else _from_pandas(source)
        parts = [_from_frame(frame, "the frame")]
    elif paths := matching_files(source):
        parts = [_read_file(path, options) for path in track(paths, "reading")]
    else:
        raise _not_found(Path(source))
    for number, part in enumerate(parts):
        part.frame = part.frame.with_columns(pl.lit(number, pl.UInt32).alias(FILE))
    return parts[0] if len(parts) == 1 else _join(parts)


def _not_found(path: Path) -> DataError:
    if path.is_dir():
        return DataError(f"`{path}` is a folder", f'to join its files, write "{path.as_posix()}/*.csv"')
    beside = sorted(each.name for each in path.parent.iterdir()) if path.parent.is_dir() else []
    hint = suggest(path.name, beside)
    return DataError(f"there is no file `{path}`", hint if hint and hint.endswith("?") else None)


def _read_file(path: Path, options: FileOptions) -> Raw:
    name = path.name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    try:
        with gzip.open(path) if name.endswith(".gz") else path.open("rb") as stream:
            head = stream.read(64)
            stream.seek(0)
            if not head:
                raise DataError(f"`{path}` is empty")
            return _read_stream(stream, head, suffix, str(path), options)
    except gzip.BadGzipFile:
        raise DataError(f"`{path}` is not a gzip file, or is damaged") from None
    except (EOFError, zlib.error):
        raise DataError(f"`{path}` is cut short or damaged") from None
    except OSError as failure:
        raise DataError(f"cannot read `{path}`: {failure.strerror or failure}") from None


def _read_stream(stream: io.BufferedIOBase, head: bytes, suffix: str, file: str, options: FileOptions) -> Raw:
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        return read_workbook(stream.read(), file, options.sheet)
    if suffix in (".parquet", ".pq"):
        try:
            return _from_frame(pl.read_parquet(stream.read()), file)
        except pl.exceptions.PolarsError:
            raise DataError(f"`{file}` is not a Parquet file, or is cut short") from None
    is_xes = suffix in (".xes", ".xml")
    for signature, what in _SIGNATURES.items():
        if head.lstrip().lower().startswith(signature.lower()) and not (is_xes and what == "XML"):
            raise DataError(f"`{file}` is not {'an XES log' if is_xes else 'a CSV file'}: it is {what}")
    return read_xes(stream, file) if is_xes else read_delimited(stream.read(), file, options)


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Columns of Python objects may mix types, so they are taken as text."""
    return pl.from_pandas(
        frame.astype({name: "string" for name, dtype in frame.dtypes.items() if str(dtype) == "object"})
    )


def _from_frame(frame: pl.DataFrame, file: str) -> Raw:
    frame = frame.rename(dict(zip(frame.columns, clean_headers(frame.columns), strict=True)))
    nested = [
        name
        for name, dtype in frame.schema.items()
        if dtype.is_nested() or isinstance(dtype, pl.Binary | pl.Object)
    ]
    # pandas stores its index as a column.
    kept = [frame[name] for name in frame.columns if name not in (*nested, "__index_level_0__")]
    notes = [f"left out {listing(nested)}: a column must hold single values"] if nested else []
    return Raw(pl.DataFrame(kept).with_row_index(LINE, offset=1), [file], notes=notes)


def _join(parts: list[Raw]) -> Raw:
    names: list[str] = []
    for part in parts:
        spelled = {name: match_name(name, names) or name for name in part.columns}
        if len(set(spelled.values())) == len(spelled):
            part.frame = part.frame.rename(spelled)
        names += [name for name in part.columns if name not in names]
    notes = [note for part in parts for note in part.notes]
    if partial := [name for name in names if not all(name in part.columns or part.is_xes for part in parts)]:
        notes.append(f"not every file has {listing(partial)}; the values there are missing")
    try:
        frame = pl.concat([part.frame for part in parts], how="diagonal_relaxed")
    except pl.exceptions.PolarsError:
        raise DataError("the files hold the same column in types that do not go together") from None
    return Raw(
        frame,
        [part.files[0] for part in parts],
        decimal_point=all(part.decimal_point for part in parts),
        is_xes=all(part.is_xes for part in parts),
        case_columns=list(dict.fromkeys(name for part in parts for name in part.case_columns)),
        classifier=parts[0].classifier,
        notes=notes,
    )
