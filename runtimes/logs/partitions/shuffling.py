"""Deals the rows of many files into parts, so that each case lies in one part."""

import math
import zlib
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from ...models.log_options import LogOptions, LogReading
from ...workers import Workers
from ..files.frames import PARQUET_SUFFIXES, parquet_height
from ..files.joining import Fitting, join
from ..files.raw import Raw
from ..files.sources import read_file, require_files
from ..reading.roles import find_roles
from ..values.text import as_text
from .spills import Spilled, load, load_slice, spill

# A worker needs several times a part's size to type it and to learn from it.
PART_ROWS = 200_000
PART_BYTES = 32_000_000
_CELL_BYTES = 16
_MIN_GROUP_ROWS = 1_000


@dataclass(frozen=True)
class _File:
    """`raw` has no rows: they lie in `path`."""

    raw: Raw
    schema: dict[str, pl.DataType]
    path: Path
    height: int
    size: int


def read_by_case(
    pattern: str | Path, options: LogOptions, earlier: LogReading | None, workers: Workers, folder: Path
) -> tuple[Raw, Spilled]:
    """Within a part, the rows keep their order."""
    named = [
        (path.absolute(), str(path), rows) for path in require_files(pattern) for rows in _stretches(path)
    ]
    files = workers.map(partial(_read, options, folder), named)
    heights = [file.height for file in files]
    raw, fittings = join(
        [replace(file.raw, frame=pl.DataFrame(schema=file.schema)) for file in files], heights
    )
    (case,) = find_roles(raw, options, earlier.roles if earlier else None)["case"]
    size = sum(file.size for file in files) + _CELL_BYTES * sum(heights) * raw.frame.width
    count = math.ceil(max(sum(heights) / PART_ROWS, size / PART_BYTES))
    filled = [(file.path, fitting) for file, fitting in zip(files, fittings, strict=True) if file.height]
    dealt = workers.map(partial(_deal, case, count, folder), filled)
    for file in files:
        file.path.unlink()
    hands = [
        [
            (path, ends[part], ends[part + 1] - ends[part])
            for path, ends in dealt
            if ends[part + 1] > ends[part]
        ]
        for part in range(count)
    ]
    paths = workers.map(partial(_gather, folder), [hand for hand in hands if hand])
    for path, _ in dealt:
        path.unlink()
    return raw, Spilled(workers, folder, paths, raw.frame)


def _stretches(path: Path) -> list[range | None]:
    """A large Parquet file is read as several. A file of any other kind is read by one worker."""
    height = parquet_height(path) if path.suffix.lower() in PARQUET_SUFFIXES else 0
    step = 2 * PART_ROWS
    return [range(first, first + step) for first in range(0, height, step)] if height > step else [None]


def _read(options: LogOptions, folder: Path, named: tuple[Path, str, range | None]) -> _File:
    path, name, stretch = named
    raw = read_file(path, name, options, stretch)
    rows, raw.frame = raw.frame, pl.DataFrame()
    return _File(raw, dict(rows.schema), spill(rows, folder), rows.height, int(rows.estimated_size()))


def _deal(case: str, count: int, folder: Path, file: tuple[Path, Fitting]) -> tuple[Path, list[int]]:
    """The file's rows sorted by part, and where each part's rows start."""
    rows = file[1].fit(load(file[0]))
    ids = as_text(rows[case]).fill_null("")
    distinct = ids.unique()
    # Unlike Polars' own hash, a checksum is the same on every machine.
    of_case = np.array([zlib.crc32(each.encode()) for each in distinct.to_list()]) % count
    part = of_case[ids.cast(pl.Enum(distinct)).to_physical().to_numpy()]
    order = pl.Series(np.argsort(part, kind="stable"))
    rows = pl.DataFrame([rows.drop_in_place(name).gather(order) for name in rows.columns])
    path = spill(rows, folder, max(rows.height // count, _MIN_GROUP_ROWS))
    return path, [0, *np.bincount(part, minlength=count).cumsum().tolist()]


def _gather(folder: Path, slices: list[tuple[Path, int, int]]) -> Path:
    return spill(pl.concat([load_slice(*each) for each in slices], rechunk=True), folder)
