"""From a file's rows to activity instances in case order."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from ..errors import DataError, counted
from ..models.expressions import Column, Expression, activities_of, rewrite
from ..models.log_options import ColumnType, LogOptions, LogReading
from ..models.names import match_name, require_activities, unused
from .column_types import Typing, as_text, declared_types, shown_name
from .expressions import Evaluator
from .lifecycle import LIFECYCLE, fold_instances, is_standard
from .log import CORE
from .raw import FILE, HIDDEN, LINE, Raw
from .roles import Roles, find_roles
from .times import Clock

_ROW = f"{HIDDEN}order"


@dataclass(frozen=True)
class Events:
    frame: pl.DataFrame
    roles: Roles
    evaluator: Evaluator
    types: dict[str, ColumnType]
    day_first: bool | None
    # Attributes that the file itself gives to the case.
    case_columns: list[str]
    resource: str | None


def read_events(raw: Raw, options: LogOptions, earlier: LogReading | None) -> Events:
    roles = find_roles(raw, options, earlier.roles if earlier else None)
    lifecycle = _settle_lifecycle(raw, roles, options, earlier)
    core = {role: roles[role][0] for role in CORE if role in roles and len(roles[role]) == 1}
    attributes = [name for name in raw.columns if name not in core.values()]
    typing = Typing(raw, options, earlier.day_first if earlier else None)
    case = as_text(raw.frame[roles["case"][0]])
    times = [core[role] for role in ("time", "start") if role in core]
    for name, clock in typing.read_times(times).items():
        typing.set_times(name, clock, _after_clocks_went_back(case, clock, options.zone))
    declared: dict[str, ColumnType] = dict.fromkeys(roles.get("resource", ()), "text")
    declared |= declared_types(raw, options, is_new=earlier is not None)
    typing.read_attributes(attributes, declared, earlier.types if earlier else {})

    names = _attribute_names(attributes, earlier)
    kept = {
        **{role: core[role] for role in ("time", "start") if role in core},
        **{new: old for old, new in names.items()},
    }
    columns = {
        "case": case,
        "activity": _activities(raw, roles["activity"], options, is_new=earlier is not None),
    }
    columns |= {new: typing.columns[old] for new, old in kept.items()}
    columns |= {
        shown_name(new): typing.columns[shown_name(old)]
        for new, old in kept.items()
        if shown_name(old) in typing.columns
    }
    if lifecycle:
        columns[LIFECYCLE] = as_text(raw.frame[lifecycle])
    frame = _in_case_order(pl.DataFrame(columns).with_columns(raw.frame.select(FILE, LINE)))

    now = frame.select(pl.col("time").max()).item() if "time" in core else None
    evaluator = Evaluator(options.zone, {header: role for role, header in core.items()}, now)
    if options.events is not None and earlier is None:
        frame = _filter(frame, _inlined(options.events, options.derive), evaluator, raw.notes)
    _require_filled(frame, raw, roles)
    if lifecycle:
        frame = frame.drop(names[lifecycle], strict=False) if lifecycle in names else frame
        frame = fold_instances(
            frame, [name for name in frame.columns if name not in (*CORE, LIFECYCLE)], raw.notes
        )
    if frame.is_empty():
        raise DataError("the log has no completed activities", "`lifecycle: none` takes every event for one")
    front = [name for name in CORE if name in frame.columns]
    frame = pl.DataFrame(
        [frame[name] for name in dict.fromkeys([*front, *frame.columns]) if name not in (FILE, LINE)]
    )
    return Events(
        frame,
        roles,
        evaluator,
        {names[old]: found for old, found in typing.types.items() if names[old] in frame.columns},
        typing.day_first,
        [new for old, new in names.items() if old in raw.case_columns or old.startswith("case:")],
        next((names.get(name) for name in roles.get("resource", ())), None),
    )


def _settle_lifecycle(raw: Raw, roles: Roles, options: LogOptions, earlier: LogReading | None) -> str | None:
    """The lifecycle column, unless it is a business status. Then the file's classifier names the activity."""
    (name,) = roles.get("lifecycle", (None,))
    is_status = name in roles["activity"] or (earlier and name in earlier.types)
    if name and not is_status and is_standard(as_text(raw.frame[name])):
        return name
    roles.pop("lifecycle", None)
    if name and raw.classifier and not isinstance(options.activity, tuple) and not earlier:
        roles["activity"] = raw.classifier
    if name and not is_status:
        raw.notes.append(
            f"`{name}` holds a business status, not a standard lifecycle, so all events are kept"
        )
    return None


def _attribute_names(headers: list[str], earlier: LogReading | None) -> dict[str, str]:
    names: dict[str, str] = {}
    for header in headers:
        known = match_name(header, earlier.types) if earlier else None
        name = known if known and known not in headers else header
        names[header] = unused(name, {*CORE, *names.values(), *(each for each in headers if each != header)})
    return names


def _activities(raw: Raw, columns: tuple[str, ...], options: LogOptions, *, is_new: bool) -> pl.Series:
    parts = pl.DataFrame({str(number): as_text(raw.frame[name]) for number, name in enumerate(columns)})
    activity = parts.select(
        pl.when(pl.first().is_not_null()).then(pl.concat_str(pl.all(), separator="+", ignore_nulls=True))
    ).to_series()
    if options.rename and not is_new:
        require_activities(options.rename, activity.drop_nulls().unique().sort().to_list())
    return activity.replace(options.rename) if options.rename else activity


def _after_clocks_went_back(case: pl.Series, clock: Clock, zone: str | None) -> pl.Series | None:
    """In a case that is otherwise in order, a time that steps back within the repeated hour is the second."""
    if not zone:
        return None
    instants = clock.instants(zone)
    repeated = instants != clock.instants(zone, pl.repeat(True, len(case), eager=True))
    if not repeated.any():
        return None
    rows = pl.DataFrame({"case": case, "time": instants, "repeated": repeated})
    steps_back = pl.col("time") < pl.col("time").shift()
    within = pl.col("repeated") & pl.col("repeated").shift() & (pl.col("time").diff() > pl.duration(hours=-1))
    has_turned = (steps_back & within).fill_null(False).cum_sum() > 0
    in_order = ~(steps_back & ~within).fill_null(False).any() & (steps_back.sum() == 1)
    return rows.select((pl.col("repeated") & has_turned & in_order).over("case").fill_null(False)).to_series()


def _in_case_order(frame: pl.DataFrame) -> pl.DataFrame:
    """Cases in the order of their first rows; events by time, then by file order."""
    keys = frame.select("case", *(["time"] if "time" in frame.columns else [])).with_row_index(_ROW)
    order = keys.select(
        pl.arg_sort_by(pl.col(_ROW).min().over("case"), *keys.columns[2:], _ROW, nulls_last=True)
    )
    return frame if order.to_series().is_sorted() else frame[order.to_series()]


def _inlined(expression: Expression, derived: Mapping[str, Expression]) -> Expression:
    """The filter runs before columns are derived, so it holds their expressions instead."""

    def definition(node: Expression) -> Expression | None:
        is_derived = isinstance(node, Column) and node.column in derived
        return _inlined(derived[node.column], derived) if isinstance(node, Column) and is_derived else None

    return rewrite(expression, definition)


def _filter(
    frame: pl.DataFrame, condition: Expression, evaluator: Evaluator, notes: list[str]
) -> pl.DataFrame:
    require_mentioned_activities([condition], frame)
    kept = frame.filter(evaluator.holds(condition, frame, "events"))
    if kept.is_empty():
        raise DataError("`events` keeps no event", option="events")
    if left_out := frame.height - kept.height:
        notes.append(f"`events` left out {counted(left_out, 'event')}")
    return kept


def require_mentioned_activities(expressions: list[Expression], events: pl.DataFrame) -> None:
    if mentioned := [name for expression in expressions for name in activities_of(expression)]:
        require_activities(mentioned, events["activity"].drop_nulls().unique().sort().to_list())


def _require_filled(frame: pl.DataFrame, raw: Raw, roles: Roles) -> None:
    for role in ("case", "activity", "time"):
        if role in frame.columns and frame[role].has_nulls():
            rows = frame.filter(pl.col(role).is_null())
            raise DataError(
                f"{raw.place(rows)}: this row has no {role} ({counted(rows.height, 'such row')} in all)",
                f"fill in `{roles[role][0]}`, or leave such rows out with `events: {role} is not null`",
            )
