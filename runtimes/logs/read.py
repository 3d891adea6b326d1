"""Reads an event log, as the options of a `log` block say."""

from dataclasses import replace

import numpy as np
import polars as pl

from ..errors import DataError, counted, listing
from ..models.base import Auto
from ..models.expressions import LOOKING_BACK, Expression, calls_any, columns_of
from ..models.log_options import After, AllFinished, End, LogMetrics, LogOptions, LogReading
from ..models.names import require_activities, resolve_columns
from ..notes import remark
from .absent import with_absent_columns
from .column_types import shown_name
from .events import Events, read_events, require_mentioned_activities
from .holdout import held_out_mask
from .log import CORE, Log, case_ends
from .open_cases import are_open, idle_limits
from .raw import visible
from .sources import Source, read_raw


def read_log(source: Source, options: LogOptions | None = None) -> Log:
    """`source` is a path, which may hold a `*`, or a Polars or pandas frame."""
    options = options or LogOptions()
    raw = read_raw(source, options)
    events = read_events(raw, options, None)
    conditions = [each for each in (options.cases, options.finished) if isinstance(each, Expression)]
    require_mentioned_activities([*conditions, *options.derive.values()], events.frame)
    reading = LogReading(
        options=options,
        roles=events.roles,
        types=events.types,
        case_attributes=_case_attributes(events),
        day_first=events.day_first,
        open_below=idle_limits(events.frame)
        if isinstance(options.finished, Auto) and "time" in events.roles
        else {},
    )
    log = _assemble(events, reading)
    require_activities(
        [
            name
            for moment in options.known.values()
            if isinstance(moment, After)
            for name in moment.activities
        ],
        log.activities,
    )
    if options.cases is not None:
        keep = log.about_cases(options.cases, "cases", "boolean").to_numpy()
        if not keep.any():
            raise DataError("`cases` keeps no case", option="cases")
        if not keep.all():
            raw.notes.append(f"`cases` left out {counted(int((~keep).sum()), 'case')}")
        log = log.select(keep)
    starts = (
        log.events.select(pl.coalesce(name for name in ("start", "time") if name in log.events.columns))
        if log.has_times
        else None
    )
    began = (
        None
        if starts is None
        else pl.Series(np.minimum.reduceat(starts.to_series().to_physical().to_numpy(), log.offsets[:-1]))
    )
    held_out = held_out_mask(options.holdout, log.cases["case"], began)
    log = _without_private(replace(log, cases=log.cases.with_columns(held_out=held_out)))
    return with_metrics(log, raw.notes)


def reread_log(source: Source, reading: LogReading, needed: list[str] | None = None) -> Log:
    """Reads new data for a model: with the same columns, but no filter and no hold-out.

    Attributes that it lacks are missing throughout, with a remark about those that are `needed`.
    """
    raw = read_raw(source, reading.options)
    events = read_events(raw, reading.options, reading)
    frame, absent = with_absent_columns(events.frame, reading.types, reading.options.derive, needed or [])
    log = _assemble(replace(events, frame=frame), reading)
    for note in (*raw.notes, *absent):
        remark(note)
    return with_metrics(log, raw.notes)


def with_metrics(log: Log, notes: list[str]) -> Log:
    metrics = LogMetrics(
        cases=log.cases.height,
        open_cases=int((~log.cases["finished"]).sum()),
        events=log.events.height,
        activities=len(log.activities),
        variants=len(set(log.variants.traces)),
    )
    return replace(log, metrics=metrics, notes=tuple(notes))


def _case_attributes(events: Events) -> tuple[str, ...]:
    frame = events.frame
    ends = case_ends(frame)
    return tuple(
        name
        for name in visible(frame.columns)
        if name not in CORE
        and (
            name in events.case_columns
            or (not frame[name].has_nulls() and (ends | (frame[name] == frame[name].shift(-1))).all())
        )
    )


def _assemble(events: Events, reading: LogReading) -> Log:
    """Derives columns, and tells which cases are over."""
    options, evaluator, frame = reading.options, events.evaluator, events.frame
    case_attributes = list(reading.case_attributes)
    names = [*visible(frame.columns), *options.derive]
    known: dict[str, tuple[After | End, ...]] = {
        name: (moment,)
        for name, moment in zip(resolve_columns(options.known, names), options.known.values(), strict=True)
    }
    derived: dict[str, Expression] = {}
    for name, written in options.derive.items():
        expression = derived[name] = evaluator.resolve(written, frame)
        frame = evaluator.derive(frame, name, expression)
        inputs = columns_of(expression)
        # A derived value is known no sooner than its sources, and a fact about the whole case at its end.
        moments = [*known.get(name, ()), *(moment for used in inputs for moment in known.get(used, ()))]
        if calls_any(expression, ("has", "ends_with", "length", "idle")):
            moments.append(End())
        if moments:
            known[name] = tuple(dict.fromkeys(moments))
        if set(inputs) <= {"case", *case_attributes} and not calls_any(
            expression, (*LOOKING_BACK, "starts_with")
        ):
            case_attributes.append(name)
    ends = case_ends(frame).arg_true()
    cases = pl.DataFrame(
        {"case": frame["case"].gather(ends), "length": np.diff(ends.to_numpy().astype(np.int64), prepend=-1)}
    )
    log = Log(
        metrics=LogMetrics.model_construct(),
        events=frame,
        cases=cases,
        reading=reading.model_copy(update={"case_attributes": tuple(dict.fromkeys(case_attributes))}),
        evaluator=evaluator,
        resource=events.resource,
        known=known,
        derived=derived,
    )
    if not isinstance(options.finished, Auto | AllFinished):
        finished = log.about_cases(options.finished, "finished", "boolean")
    else:
        finished = (
            ~are_open(frame, reading.open_below) if reading.open_below and log.has_times else pl.lit(True)
        )
    return replace(log, cases=cases.with_columns(finished=finished, held_out=False))


def _without_private(log: Log) -> Log:
    names = resolve_columns(log.reading.options.private, log.names()["column"])
    private = [name if name in log.events.columns else log.evaluator.aliases[name] for name in names]
    if needed := [
        name for name in private if name in ("activity", "time") or name in log.reading.roles["activity"]
    ]:
        raise DataError(f"{listing(needed)} cannot be private: every model reads it", option="private")
    hidden = {*private, *map(shown_name, private)} - {"case"}
    events, cases = pl.DataFrame([each for each in log.events if each.name not in hidden]), log.cases
    if "case" in private:
        cases = cases.with_columns(case=pl.int_range(1, pl.len() + 1).cast(pl.String))
        events = events.with_columns(case=cases["case"].gather(log.case_of_event))
    return replace(log, events=events, cases=cases, resource=None if log.resource in hidden else log.resource)
