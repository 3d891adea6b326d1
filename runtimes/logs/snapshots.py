"""Keeps a log or a dataset in a folder, to be opened again without reading and typing its files.

Whoever keeps the folder sees to it that it is whole, and from this version.
"""

from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from ..models.base import Frozen
from ..models.expressions import Expression
from ..models.log_options import After, DatasetMetrics, DatasetReading, End, LogMetrics, LogReading
from .dataset import Dataset
from .expressions import Evaluator
from .log import Log
from .partitions.spills import as_parquet, load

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
    facts: _LogFacts | _DatasetFacts
    notes: tuple[str, ...]
    scored_on_training: bool
    zone: str | None
    aliases: dict[str, str]
    now: datetime | None


def write_snapshot(data: Log | Dataset, folder: Path) -> None:
    if isinstance(data, Log):
        frames = {"events": data.events, "cases": data.cases}
        facts = _LogFacts(**{name: getattr(data, name) for name in _LogFacts.model_fields})
    else:
        frames = {"rows": data.rows, "held_out": pl.DataFrame({"held_out": data.held_out})}
        facts = _DatasetFacts(**{name: getattr(data, name) for name in _DatasetFacts.model_fields})
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in frames.items():
        (folder / f"{name}.parquet").write_bytes(as_parquet(frame))
    index = _Index(
        facts=facts,
        notes=data.notes,
        scored_on_training=data.scored_on_training,
        zone=data.evaluator.zone,
        aliases=dict(data.evaluator.aliases),
        now=data.evaluator.now,
    )
    (folder / _INDEX).write_text(index.model_dump_json(), encoding="utf-8")


def read_snapshot(folder: Path) -> Log | Dataset:
    index = _Index.model_validate_json((folder / _INDEX).read_bytes())
    frames = {path.stem: load(path) for path in folder.glob("*.parquet")}
    common: dict[str, Any] = {
        **dict(index.facts),
        "notes": index.notes,
        "scored_on_training": index.scored_on_training,
        "evaluator": Evaluator(index.zone, index.aliases, index.now),
    }
    if isinstance(index.facts, _LogFacts):
        return Log(events=frames["events"], cases=frames["cases"], **common)
    return Dataset(rows=frames["rows"], held_out=frames["held_out"].to_series().to_numpy(), **common)
