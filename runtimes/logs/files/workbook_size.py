"""Measures an xlsx workbook before it is read: the reader lays out each sheet's whole extent in memory."""

import io
import re
import string
import zipfile
import zlib
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...errors import DataError, LimitError
from .limits import MAX_LINE, require_modest_table, require_modest_unpacking

_CHUNK_BYTES = 1 << 22
_HINT = "save the sheet as CSV"
_PLACE = r"""[^<>]*?\sr\s*=\s*["']([A-Za-z]+[0-9]+)"""
_PREFIX = r"(?:\w+:)?"


def unreadable(file: str) -> DataError:
    return DataError(f"`{file}` is not a workbook, or is cut short or locked with a password")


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
            for table in tables:
                _require_honest_count(archive, table, file)
            lengths = np.concatenate([[0], *(each for table in tables for each in _lengths(archive, table))])
            copied = sum(_measure(archive, each, lengths, file) for each in members if each not in tables)
            require_modest_unpacking(copied, len(data), file, _HINT)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise unreadable(file) from None


def _require_honest_count(archive: zipfile.ZipFile, table: zipfile.ZipInfo, file: str) -> None:
    """The reader makes room for as many texts as the table says that it has."""
    with archive.open(table) as stream:
        promised = re.findall(rb"""uniqueCount\s*=\s*["']([0-9]+)""", stream.read(_CHUNK_BYTES))
    if any(float(count) > table.file_size for count in promised):
        raise LimitError(f"`{file}` promises more texts than it holds", _HINT)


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
    if rest.startswith(f"<{tag}"):
        yield pl.Series([rest.removeprefix(f"<{tag}")])


def _lengths(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[NDArray[np.int64]]:
    return (each.str.len_bytes().cast(pl.Int64).to_numpy() for each in _elements(archive, member, "si"))


def _measure(archive: zipfile.ZipFile, member: zipfile.ZipInfo, lengths: NDArray[np.int64], file: str) -> int:
    """Holds a sheet's extent against the limits, and gives the bytes of shared text that its cells repeat."""
    rows = columns = held = copied = 0
    are_placed = True
    for cells in _elements(archive, member, "c"):
        are_placed &= cells.str.contains(_PLACE).all()
        cells = cells.filter(~cells.str.contains(r"^[^>]*/>"))
        places = cells.str.extract(_PLACE).drop_nulls().str.to_uppercase()
        numbers = places.str.strip_chars_start(string.ascii_uppercase).cast(pl.Float64)
        rows = max(rows, int(numbers.to_numpy().max(initial=0)))
        columns = max([columns, *map(_column_number, places.str.strip_chars_end(string.digits).unique())])
        held += len(cells)
        shared = cells.filter(cells.str.contains(r"""^[^>]*\st\s*=\s*["']s["']"""))
        used = shared.str.extract(r">\s*([0-9]{1,9})").drop_nulls().cast(pl.Int64).to_numpy()
        copied += int(lengths[np.minimum(used + 1, len(lengths) - 1)].sum())
    if not are_placed:
        more_rows, more_columns = _unplaced_extent(archive, member)
        rows, columns = max(rows, more_rows), columns + more_columns
    require_modest_table(rows, columns, held, file)
    return copied


def _unplaced_extent(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[int, int]:
    """A row or cell that does not name its place follows the one before it."""
    highest = unnumbered = columns = 0
    for rows in _elements(archive, member, "row"):
        numbers = rows.str.extract(r"""^[^>]*\sr\s*=\s*["']([0-9]+)""").cast(pl.Float64)
        highest = max(highest, int(numbers.drop_nulls().to_numpy().max(initial=0)))
        unnumbered += numbers.null_count()
        unplaced = rows.str.replace_all(rf"<{_PREFIX}c{_PLACE}", "").str.count_matches(rf"<{_PREFIX}c\b")
        columns = max(columns, int(unplaced.to_numpy().max(initial=0)))
    return highest + unnumbered, columns


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters[:-8:-1]))
