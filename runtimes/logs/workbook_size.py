"""Measures an xlsx workbook before it is read: the reader lays out each sheet's whole extent in memory."""

import io
import string
import zipfile
import zlib
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import DataError
from .limits import MAX_LINE, require_modest_table, require_modest_unpacking

_CHUNK_BYTES = 1 << 22
_HINT = "save the sheet as CSV"
_PREFIX = r"(?:\w+:)?"


def require_modest_workbook(data: bytes, file: str) -> None:
    """An old xls file is no zip archive, and its format keeps it small."""
    if not data.startswith(b"PK"):
        return
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            require_modest_unpacking(sum(member.file_size for member in members), len(data), file, _HINT)
            if "xl/workbook.xml" not in archive.namelist():
                raise DataError(f"`{file}` is not an xlsx workbook", "save it as xlsx or CSV")
            tables = [member for member in members if member.filename.lower().endswith("sharedstrings.xml")]
            lengths = np.concatenate([[0], *(each for table in tables for each in _lengths(archive, table))])
            copied = sum(_measure(archive, each, lengths, file) for each in members if each not in tables)
            require_modest_unpacking(copied, len(data), file, _HINT)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise DataError(f"`{file}` is not a workbook, or is cut short or locked with a password") from None


def _elements(archive: zipfile.ZipFile, member: zipfile.ZipInfo, tag: str) -> Iterator[pl.Series]:
    """The text from each start of a tag to the next, in batches."""
    rest = ""
    with archive.open(member) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            marked = pl.Series([rest + chunk.decode("latin-1")]).str.replace_all(
                rf"<{_PREFIX}{tag}\b", "\x00"
            )
            pieces = marked.str.split("\x00").explode()
            rest = f"<{tag}{pieces[-1][:MAX_LINE]}" if len(pieces) > 1 else pieces[-1][-len("<prefix:si") :]
            yield pieces[1:-1]
    yield pl.Series([rest])


def _lengths(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[NDArray[np.int64]]:
    return (each.str.len_bytes().cast(pl.Int64).to_numpy() for each in _elements(archive, member, "si"))


def _measure(archive: zipfile.ZipFile, member: zipfile.ZipInfo, lengths: NDArray[np.int64], file: str) -> int:
    """Holds a sheet's extent against the limits, and gives the bytes of shared text that its cells repeat."""
    rows = columns = held = copied = 0
    for cells in _elements(archive, member, "c"):
        cells = cells.filter(~cells.str.contains(r"^[^>]*/>"))
        places = cells.str.extract(r"""\sr\s*=\s*["']([A-Za-z]+[0-9]+)""").drop_nulls().str.to_uppercase()
        numbers = places.str.strip_chars_start(string.ascii_uppercase).cast(pl.Float64)
        rows = max(rows, int(numbers.to_numpy().max(initial=0)))
        columns = max([columns, *map(_column_number, places.str.strip_chars_end(string.digits).unique())])
        held += len(cells)
        shared = cells.filter(cells.str.contains(r"""^[^>]*\st\s*=\s*["']s["']"""))
        used = shared.str.extract(r">\s*([0-9]{1,9})").drop_nulls().cast(pl.Int64).to_numpy()
        copied += int(lengths[np.minimum(used + 1, len(lengths) - 1)].sum())
    require_modest_table(rows, columns, held, file)
    return copied


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters[:-8:-1]))
