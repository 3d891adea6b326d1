"""Keeps a log or a dataset in a folder, to be opened again without reading and typing its files."""

import io
import zlib
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import ValidationError

from ..errors import DataError
from ..models.base import Frozen
from ..models.expressions import Expression
from ..models.log_options import After, DatasetMetrics, DatasetReading, End, LogMetrics, LogReading
from .dataset import Dataset
from .expressions import Evaluator
from .log import Log

_FORMAT = 1
_INDEX = "snapshot.json"


class _LogFacts(Frozen):
    metrics: LogMetrics
    reading: LogReading
    resource: str | None
    known: dict[str, tuple[After | End, ...]]
    derived: dict[str, Expression]


class _DatasetFacts(Frozen):
    metrics: DatasetMetrics
    reading: DatasetReading
    spellings: dict[str, dict[bool, str]]


class _Index(Frozen):
    format: int
    facts: _LogFacts | _DatasetFacts
    notes: tuple[str, ...]
    scored_on_training: bool
    zone: str | None
    aliases: dict[str, str]
    now: datetime | None
    # Parquet itself would not notice a changed byte.
    checksums: dict[str, int]


def write_snapshot(data: Log | Dataset, folder: Path) -> None:
    """The index comes last, so a folder that was left half written does not open."""
    if isinstance(data, Log):
        frames = {"events": data.events, "cases": data.cases}
        facts = _LogFacts(**{name: getattr(data, name) for name in _LogFacts.model_fields})
    else:
        frames = {"rows": data.rows, "held_out": pl.DataFrame({"held_out": data.held_out})}
        facts = _DatasetFacts(**{name: getattr(data, name) for name in _DatasetFacts.model_fields})
    folder.mkdir(parents=True, exist_ok=True)
    index = _Index(
        format=_FORMAT,
        facts=facts,
        notes=data.notes,
        scored_on_training=data.scored_on_training,
        zone=data.evaluator.zone,
        aliases=dict(data.evaluator.aliases),
        now=data.evaluator.now,
        checksums={name: _write_frame(frame, folder / f"{name}.parquet") for name, frame in frames.items()},
    )
    (folder / _INDEX).write_text(index.model_dump_json(), encoding="utf-8")


def read_snapshot(folder: Path) -> Log | Dataset:
    """Raises `DataError` if the folder is missing, damaged or of another format."""
    try:
        index = _Index.model_validate_json((folder / _INDEX).read_bytes())
        if index.format != _FORMAT:
            raise _damaged(folder)
        frames = {name: _read_frame(folder, name, checksum) for name, checksum in index.checksums.items()}
    except (OSError, ValidationError):
        raise _damaged(folder) from None
    common: dict[str, Any] = {
        **dict(index.facts),
        "notes": index.notes,
        "scored_on_training": index.scored_on_training,
        "evaluator": Evaluator(index.zone, index.aliases, index.now),
    }
    if isinstance(index.facts, _LogFacts):
        return Log(events=frames["events"], cases=frames["cases"], **common)
    return Dataset(rows=frames["rows"], held_out=frames["held_out"].to_series().to_numpy(), **common)


def _write_frame(frame: pl.DataFrame, path: Path) -> int:
    content = io.BytesIO()
    frame.write_parquet(content, compression="lz4", statistics=False)
    path.write_bytes(content.getbuffer())
    return zlib.crc32(content.getbuffer())


def _read_frame(folder: Path, name: str, checksum: int) -> pl.DataFrame:
    content = (folder / f"{name}.parquet").read_bytes()
    if zlib.crc32(content) != checksum:
        raise _damaged(folder)
    return pl.read_parquet(content).rechunk()


def _damaged(folder: Path) -> DataError:
    return DataError(f"the stored data in `{folder}` is missing or damaged")
