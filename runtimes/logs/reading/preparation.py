"""Takes a log's rows through all the options that look at one case at a time."""

from dataclasses import replace
from datetime import datetime
from functools import partial

import polars as pl

from ...errors import DataError
from ...models.base import Auto
from ...models.expressions import LOOKING_BACK, Expression, calls_any, columns_of
from ...models.log_options import After, End, LogMetrics, LogOptions, LogReading
from ...models.names import match_name, require_activities, resolve_columns
from ...notes import remark
from ...wording import counted, listing
from ..columns import CORE, visible
from ..files.raw import Raw
from ..log import Log, case_ends
from ..values.numbers import narrowed
from .absent import absence_notes, with_absent_columns
from .assembly import FINISHED, Draft, cases_of
from .events import Events, last_time, read_events, require_mentioned_activities
from .open_cases import are_open, count_waits, idle_limits
from .parts import Parts, distinct, total


def prepare_log(
    raw: Raw, parts: Parts, options: LogOptions, earlier: LogReading | None, needed: list[str]
) -> Draft:
    """With `earlier`, this is new data for a model: nothing is filtered or held out."""
    events = read_events(raw, parts, options, earlier)
    end = last_time(parts)
    if "start" in parts.layout.columns and (backwards := sum(parts.ask(_count_backwards))):
        raw.notes.append(f"found {counted(backwards, 'event')} with a start after the completion")
    if earlier:
        for note in (*raw.notes, *absence_notes(parts.layout, earlier.types, options.derive, needed)):
            remark(note)
    else:
        _require_activities(options, parts)
    template = _template(events, earlier or _reading(events, parts, options, end), parts.layout)
    private = _private(template, is_new=earlier is not None)
    counts = total(parts.change(partial(_derive_and_filter, template, end, is_new=earlier is not None)))
    if not counts[True]:
        raise DataError("`cases` keeps no case", option="cases")
    if counts[False]:
        raw.notes.append(f"`cases` left out {counted(counts[False], 'case')}")
    fractional = total(parts.ask(_fractional))
    return Draft(template, fractional, private, None if earlier else options.holdout)


def _count_backwards(events: pl.DataFrame) -> int:
    return int((events["start"] > events["time"]).sum())


def _fractional(events: pl.DataFrame) -> frozenset[str]:
    return frozenset(
        each.name for each in events if each.dtype.is_float() and narrowed(each).dtype.is_float()
    )


def _require_activities(options: LogOptions, parts: Parts) -> None:
    conditions = [each for each in (options.cases, options.finished) if isinstance(each, Expression)]
    require_mentioned_activities([*conditions, *options.derive.values()], parts)
    moments = [moment for moment in options.known.values() if isinstance(moment, After)]
    if moments:
        require_activities(
            [name for each in moments for name in each.activities], distinct(parts, "activity")
        )


def _reading(events: Events, parts: Parts, options: LogOptions, end: datetime | None) -> LogReading:
    attributes = [name for name in visible(parts.layout.columns) if name not in CORE]
    varying = total(
        parts.ask(partial(_varying, [name for name in attributes if name not in events.case_columns]))
    )
    is_auto = isinstance(options.finished, Auto)
    return LogReading(
        options=options,
        roles=events.roles,
        types=events.types,
        case_attributes=tuple(name for name in attributes if name not in varying),
        day_first=events.day_first,
        open_below=idle_limits(parts.ask_tables(partial(count_waits, end))) if is_auto and end else {},
    )


def _varying(names: list[str], events: pl.DataFrame) -> frozenset[str]:
    ends = case_ends(events)
    return frozenset(
        name
        for name in names
        if events[name].has_nulls() or not (ends | (events[name] == events[name].shift(-1))).all()
    )


def _template(events: Events, reading: LogReading, layout: pl.DataFrame) -> Log:
    """The log without its rows."""
    options, evaluator = reading.options, events.evaluator
    names = visible(layout.columns)
    names += [name for name in reading.types if name not in names]
    case_attributes = list(reading.case_attributes)
    resolved = resolve_columns(options.known, list(dict.fromkeys([*names, *options.derive])))
    known: dict[str, tuple[After | End, ...]] = {
        name: (moment,) for name, moment in zip(resolved, options.known.values(), strict=True)
    }
    derived: dict[str, Expression] = {}
    for name, written in options.derive.items():
        expression = derived[name] = evaluator.resolve(
            written, pl.DataFrame(schema=[*dict.fromkeys([*names, *derived])])
        )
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
    return Log(
        metrics=LogMetrics(cases=0, open_cases=0, events=0, activities=0, variants=0),
        events=pl.DataFrame(schema=[*dict.fromkeys([*names, *derived])]),
        cases=pl.DataFrame(),
        reading=reading.model_copy(update={"case_attributes": tuple(dict.fromkeys(case_attributes))}),
        evaluator=evaluator,
        resource=events.resource,
        known=known,
        derived=derived,
    )


def _private(template: Log, *, is_new: bool) -> frozenset[str]:
    """New data keeps its case ids, so that a model's answers can be told apart."""
    written, known = template.reading.options.private, template.names()["column"]
    names = resolve_columns([name for name in written if not is_new or match_name(name, known)], known)
    private = [
        name if name in template.events.columns else template.evaluator.aliases[name] for name in names
    ]
    if needed := [
        name for name in private if name in ("activity", "time", *template.reading.roles["activity"])
    ]:
        raise DataError(f"{listing(needed)} cannot be private: every model reads it", option="private")
    return frozenset(private) - {"case"} if is_new else frozenset(private)


def _derive_and_filter(
    template: Log, end: datetime | None, events: pl.DataFrame, *, is_new: bool
) -> tuple[pl.DataFrame, dict[bool, int]]:
    """Also marks the events of finished cases, and counts the cases that are kept and left out."""
    reading, options = template.reading, template.reading.options
    if is_new:
        events = with_absent_columns(events, reading.types, options.derive)
    for name, expression in template.derived.items():
        events = template.evaluator.derive(events, name, expression)
    log = replace(template, events=events, cases=cases_of(events))
    if isinstance(options.finished, Expression):
        finished = log.about_cases(options.finished, "finished", "boolean")
    elif reading.open_below and end:
        finished = ~are_open(events, reading.open_below, end)
    else:
        finished = pl.repeat(True, log.cases.height, eager=True)
    log = replace(log, events=events.with_columns(finished.gather(log.case_of_event).alias(FINISHED)))
    kept = log
    if options.cases is not None and not is_new:
        kept = log.select(log.about_cases(options.cases, "cases", "boolean").to_numpy())
    return kept.events, {True: kept.cases.height, False: log.cases.height - kept.cases.height}
