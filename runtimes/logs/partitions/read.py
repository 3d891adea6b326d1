"""Reads a log of many files in parts of whole cases, with no process holding all of it."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from ...models.log_options import LogMetrics, LogOptions, LogReading
from ...workers import Workers
from ..log import Log
from ..reading.assembly import Draft, complete_log, number_cases
from ..reading.parts import distinct, total
from ..reading.preparation import prepare_log
from ..reading.read import with_metrics
from .partitioned import Part, PartitionedLog
from .shuffling import read_by_case
from .spills import fresh_path, load, spill


def read_partitioned(
    pattern: str | Path, options: LogOptions, workers: Workers, scratch: Path
) -> PartitionedLog:
    """Like `read_log`. All workers must see `scratch`. The parts stay there until the caller removes them."""
    return _read(pattern, options, None, [], workers, scratch)


def reread_partitioned(
    pattern: str | Path, reading: LogReading, workers: Workers, scratch: Path, needed: list[str] | None = None
) -> PartitionedLog:
    """Like `reread_log`."""
    return _read(pattern, reading.options, reading, needed or [], workers, scratch)


def _read(
    pattern: str | Path,
    options: LogOptions,
    earlier: LogReading | None,
    needed: list[str],
    workers: Workers,
    scratch: Path,
) -> PartitionedLog:
    scratch = scratch.absolute()
    folder = fresh_path(scratch)
    folder.mkdir(parents=True)
    try:
        raw, parts = read_by_case(pattern, options, earlier, workers, folder)
        draft = prepare_log(raw, parts, options, earlier, needed)
        activities = tuple(distinct(parts, "activity"))
        marks = number_cases(parts, draft)
        items = [(path, spill(each, folder)) for path, each in zip(parts.paths, marks, strict=True)]
        done = workers.map(partial(_complete, draft, activities, folder, scratch), items)
        variants = pl.concat(load(each.traces) for each in done).n_unique()
    finally:
        # These are the rows as the files have them, private columns included.
        shutil.rmtree(folder, ignore_errors=True)
    template = draft.template
    return PartitionedLog(
        metrics=LogMetrics(
            **total([each.counts for each in done]), activities=len(activities), variants=variants
        ),
        notes=tuple(raw.notes),
        reading=template.reading,
        evaluator=template.evaluator,
        resource=done[0].resource,
        known=template.known,
        derived=template.derived,
        workers=workers,
        parts=tuple(each.part for each in done),
        columns=done[0].columns,
    )


@dataclass(frozen=True)
class _Completed:
    part: Part
    traces: Path
    counts: dict[str, int]
    columns: dict[str, pl.DataType]
    resource: str | None


def _complete(
    draft: Draft, activities: tuple[str, ...], folder: Path, scratch: Path, paths: tuple[Path, Path]
) -> _Completed:
    log = with_metrics(complete_log(draft, load(paths[0]), load(paths[1])), [])
    counts = {name: getattr(log.metrics, name) for name in ("cases", "open_cases", "events")}
    traces = spill(_digests(log, activities), folder)
    return _Completed(Part.stored(log, scratch), traces, counts, dict(log.schema), log.resource)


def _digests(log: Log, activities: tuple[str, ...]) -> pl.DataFrame:
    """A digest of each distinct trace, spelled with the whole log's activities."""
    places = {name: place for place, name in enumerate(activities)}
    letters = [places[name] for name in log.activities]
    traces = (trace.translate(letters).encode("utf-8", "surrogatepass") for trace in set(log.variants.traces))
    return pl.DataFrame({"trace": [hashlib.blake2b(trace, digest_size=12).digest() for trace in traces]})
