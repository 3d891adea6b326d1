"""Reads a log of many files in parts of whole cases, with no process holding all of it."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from ..models.log_options import LogMetrics, LogOptions, LogReading
from ..results import Result
from ..workers import Workers
from .assembly import Draft, complete_log, number_cases
from .log import Log
from .parts import distinct, total
from .preparation import prepare_log
from .read import with_metrics
from .shuffling import read_by_case
from .snapshots import write_snapshot
from .spills import fresh_path, load, run, spill


@dataclass(frozen=True, kw_only=True, eq=False)
class PartitionedLog(Result):
    # Each is the snapshot of a `Log` of whole cases, with its own metrics and activities. Its `cases` also
    # have `number`, their place from 0 in the whole log's case order, and are sorted by it.
    parts: list[Path]
    reading: LogReading
    activities: tuple[str, ...]
    # The names that expressions may use, a log's own headers for its case, activity and times included.
    columns: tuple[str, ...]
    # A part may have no held-out case although the log has.
    has_holdout: bool

    def names(self) -> dict[str, list[str]]:
        return {"column": list(self.columns), "activity": list(self.activities)}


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
        done = run(workers, partial(_complete, draft, activities, folder, scratch), items)
        variants = pl.concat(load(each.traces) for each in done).n_unique()
    finally:
        # These are the rows as the files have them, private columns included.
        shutil.rmtree(folder, ignore_errors=True)
    return PartitionedLog(
        metrics=LogMetrics(
            **total([each.counts for each in done]), activities=len(activities), variants=variants
        ),
        notes=tuple(raw.notes),
        parts=[each.snapshot for each in done],
        reading=draft.template.reading,
        activities=activities,
        columns=done[0].columns,
        has_holdout=any(each["held_out"].any() for each in marks),
    )


@dataclass(frozen=True)
class _Completed:
    snapshot: Path
    traces: Path
    counts: dict[str, int]
    columns: tuple[str, ...]


def _complete(
    draft: Draft, activities: tuple[str, ...], folder: Path, scratch: Path, paths: tuple[Path, Path]
) -> _Completed:
    log = with_metrics(complete_log(draft, load(paths[0]), load(paths[1])), [])
    snapshot = fresh_path(scratch)
    write_snapshot(log, snapshot)
    counts = {name: getattr(log.metrics, name) for name in ("cases", "open_cases", "events")}
    return _Completed(
        snapshot, spill(_digests(log, activities), folder), counts, tuple(log.names()["column"])
    )


def _digests(log: Log, activities: tuple[str, ...]) -> pl.DataFrame:
    """A digest of each distinct trace, spelled with the whole log's activities."""
    places = {name: place for place, name in enumerate(activities)}
    letters = [places[name] for name in log.activities]
    traces = (trace.translate(letters).encode("utf-8", "surrogatepass") for trace in set(log.variants.traces))
    return pl.DataFrame({"trace": [hashlib.blake2b(trace, digest_size=12).digest() for trace in traces]})
