"""Tables whose columns have types already: Parquet files, and Polars and pandas frames."""

import io
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, cast

import polars as pl

from ...errors import DataError, LimitError
from ...wording import listing
from ..values.times import in_seconds
from .headers import clean_headers
from .limits import require_modest_table, require_modest_unpacking
from .raw import LINE, Raw

PARQUET_SUFFIXES = (".parquet", ".pq")


def parquet_height(path: Path) -> int:
    """0 for a file that cannot be read: reading it says why."""
    pa, pq = import_module("pyarrow"), import_module("pyarrow.parquet")
    try:
        with path.open("rb") as stream:
            footer = pq.read_metadata(stream)
        require_modest_table(footer.num_rows, footer.num_columns, path.stat().st_size, str(path))
    except (pa.ArrowException, OSError, UnicodeError, LimitError):
        return 0
    return footer.num_rows


def read_parquet(stream: BinaryIO, file: str, rows: range | None = None) -> Raw:
    pa, pq = import_module("pyarrow"), import_module("pyarrow.parquet")
    size = stream.seek(0, io.SEEK_END)
    try:
        footer = pq.read_metadata(stream)
        require_modest_table(footer.num_rows, footer.num_columns, size, file)
        unpacked = sum(footer.row_group(number).total_byte_size for number in range(footer.num_row_groups))
        require_modest_unpacking(unpacked, size, file, "save it without compression")
        stream.seek(0)
        if rows is None:
            return from_frame(pl.read_parquet(stream), file)
        return from_frame(pl.scan_parquet(stream).slice(rows.start, len(rows)).collect(), file, rows.start)
    except (
        pa.ArrowException,
        OSError,
        UnicodeError,
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
    ):
        raise DataError(f"`{file}` is not a Parquet file, or is cut short or damaged") from None


def write_row_groups(frames: Iterator[pl.DataFrame], path: Path) -> None:
    """Writes a Parquet file with only one of the frames in memory at a time."""
    pq = import_module("pyarrow.parquet")
    tables: Iterator[Any] = (cast(Any, frame).rechunk().to_arrow() for frame in frames)
    first = next(tables)
    with path.open("wb") as file, pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def from_pandas(frame: Any) -> pl.DataFrame:
    """Columns of Python objects may mix types, so they are taken as text."""
    frame = frame.set_axis(clean_headers(list(map(str, frame.columns)), "the frame"), axis="columns")
    texts = {name: "string" for name, dtype in frame.dtypes.items() if dtype == "object"}
    return cast(pl.DataFrame, pl.from_pandas(frame.astype(texts)))


def from_frame(frame: pl.DataFrame, file: str, skipped: int = 0) -> Raw:
    columns = [
        values.alias(name) for values, name in zip(frame, clean_headers(frame.columns, file), strict=True)
    ]
    nested = [
        each.name
        for each in columns
        if each.dtype.is_nested() or isinstance(each.dtype, pl.Binary | pl.Object)
    ]
    # pandas stores its index as a column.
    kept = [_plain(each) for each in columns if each.name not in (*nested, "__index_level_0__")]
    notes = (
        [f"left out {listing(nested)}: a column must hold single values"] if nested and not skipped else []
    )
    return Raw(pl.DataFrame(kept).with_row_index(LINE, offset=skipped + 1), [file], notes=notes)


def _plain(values: pl.Series) -> pl.Series:
    match values.dtype:
        case pl.Categorical() | pl.Enum() | pl.Time():
            return values.cast(pl.String)
        case pl.Duration():
            return in_seconds(values)
        case pl.Datetime():
            return values.dt.cast_time_unit("us")
        case pl.Float32():
            # As it prints: 0.1, and not 0.10000000149.
            return values.cast(pl.String).cast(pl.Float64)
        case pl.Decimal():
            return values.cast(pl.String) if values.dtype.scale == 0 else values.cast(pl.Float64)
        case _:
            return values
