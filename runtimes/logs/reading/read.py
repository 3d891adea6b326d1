"""Reads an event log in this process, as the options of a `log` block say."""

from dataclasses import replace

from ...models.log_options import LogMetrics, LogOptions, LogReading
from ..files.sources import Source, read_raw
from ..log import Log
from .assembly import complete_log, number_cases
from .parts import Whole
from .preparation import prepare_log


def read_log(source: Source, options: LogOptions | None = None) -> Log:
    """`source` is a path, which may hold a `*`, or a Polars or pandas frame."""
    return _read(source, options or LogOptions(), None, [])


def reread_log(source: Source, reading: LogReading, needed: list[str] | None = None) -> Log:
    """Reads new data for a model: with the same columns, but no filter and no hold-out.

    Attributes that it lacks are missing throughout, with a remark about those that are `needed`.
    """
    return _read(source, reading.options, reading, needed or [])


def _read(source: Source, options: LogOptions, earlier: LogReading | None, needed: list[str]) -> Log:
    raw = read_raw(source, options)
    whole = Whole(raw)
    draft = prepare_log(raw, whole, options, earlier, needed)
    (marks,) = number_cases(whole, draft)
    log = complete_log(draft, whole.frame, marks)
    return with_metrics(log, raw.notes)


def with_metrics(log: Log, notes: list[str]) -> Log:
    metrics = LogMetrics(
        cases=log.cases.height,
        open_cases=int((~log.cases["finished"]).sum()),
        events=log.events.height,
        activities=len(log.activities),
        variants=len(set(log.variants.traces)),
    )
    measured = replace(log, metrics=metrics, notes=tuple(notes))
    # The rows are the same, so the variants and all else that was worked out from them still hold.
    vars(measured).update(vars(log) | vars(measured))
    return measured
