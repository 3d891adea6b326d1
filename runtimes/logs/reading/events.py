"""From a file's rows to activity instances in case order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import polars as pl

from ...errors import DataError
from ...models.expressions import Column, Expression, activities_of, rewrite
from ...models.log_options import ColumnType, LogOptions, LogReading
from ...models.names import match_name, require_activities, unused
from ...wording import counted
from ..columns import CORE
from ..expressions import Evaluator
from ..files.raw import Raw
from ..values.column_types import Typing, declared_types
from ..values.lookalikes import labels_of, lookalike_notes
from .instances import Recipe
from .lifecycle import fold_instances, is_standard
from .parts import Parts, distinct, find, total
from .roles import Roles, find_roles


@dataclass(frozen=True)
class Events:
    roles: Roles
    evaluator: Evaluator
    types: dict[str, ColumnType]
    day_first: bool | None
    # Attributes that the file itself gives to the case.
    case_columns: list[str]
    resource: str | None


def read_events(raw: Raw, parts: Parts, options: LogOptions, earlier: LogReading | None) -> Events:
    """Leaves the activity instances in `parts`."""
    roles = find_roles(raw, options, earlier.roles if earlier else None)
    _settle_lifecycle(raw, parts, roles, options, earlier)
    core = {role: roles[role][0] for role in CORE if role in roles and len(roles[role]) == 1}
    times = {core[role]: role for role in ("time", "start") if role in core}
    attributes = _attribute_names([name for name in raw.columns if name not in core.values()], earlier)
    declared: dict[str, ColumnType] = dict.fromkeys(roles.get("resource", ()), "text")
    declared |= declared_types(raw, options, is_new=earlier is not None)
    declared.update((header, "text") for header in roles.get("lifecycle", ()))
    declared.update((header, "date") for header in times)
    typing = Typing(raw, parts, options, earlier.day_first if earlier else None)
    typing.settle([*times, *attributes], declared, earlier.types if earlier else {})

    columns = {header: (name, typing.conversions[header]) for header, name in (times | attributes).items()}
    for header in roles.get("lifecycle", ()):
        columns.pop(header, None)
    written = total(parts.change(Recipe(roles, columns, options.zone, options.rename).events))
    if earlier is None:
        require_activities(options.rename, sorted(written))
    aliases = {header: role for role, header in core.items()}
    evaluator = Evaluator(options.zone, aliases, last_time(parts))
    if options.events is not None and earlier is None:
        _filter(parts, _inlined(options.events, options.derive), evaluator, raw.notes)
    _require_filled(parts, raw, roles)
    raw.notes += lookalike_notes("activity", total(parts.ask(_activity_labels)))
    if "lifecycle" in roles:
        fold_instances(parts, raw.notes)
    return Events(
        roles,
        evaluator,
        {name: conversion.type for name, conversion in columns.values() if name not in CORE},
        typing.day_first,
        [new for old, new in attributes.items() if old in raw.case_columns or old.startswith("case:")],
        next((attributes.get(name) for name in roles.get("resource", ())), None),
    )


def _activity_labels(events: pl.DataFrame) -> frozenset[str]:
    return labels_of(events["activity"])


def last_time(parts: Parts) -> datetime | None:
    return max(filter(None, parts.ask(_last_time)), default=None) if "time" in parts.layout.columns else None


def _last_time(events: pl.DataFrame) -> datetime | None:
    return events.select(pl.col("time").max()).item()


def require_mentioned_activities(expressions: Iterable[Expression], parts: Parts) -> None:
    if mentioned := [name for expression in expressions for name in activities_of(expression)]:
        require_activities(mentioned, distinct(parts, "activity"))


def _settle_lifecycle(
    raw: Raw, parts: Parts, roles: Roles, options: LogOptions, earlier: LogReading | None
) -> None:
    """A business status is no lifecycle. With one, the file's classifier names the activity."""
    if "lifecycle" not in roles:
        return
    (name,) = roles["lifecycle"]
    is_status = name in roles["activity"] or (earlier and name in earlier.types)
    if not is_status and is_standard(distinct(parts, name)):
        return
    del roles["lifecycle"]
    if raw.classifier and not isinstance(options.activity, tuple) and not earlier:
        roles["activity"] = raw.classifier
    if not is_status:
        raw.notes.append(
            f"`{name}` holds a business status, not a standard lifecycle, so all events are kept"
        )


def _attribute_names(headers: list[str], earlier: LogReading | None) -> dict[str, str]:
    names: dict[str, str] = {}
    taken = {*CORE, *headers}
    for header in headers:
        known = match_name(header, earlier.types) if earlier else None
        names[header] = (
            known if known and known not in taken else unused(header, taken) if header in CORE else header
        )
        taken.add(names[header])
    return names


def _inlined(expression: Expression, derived: Mapping[str, Expression]) -> Expression:
    """The filter runs before columns are derived, so it holds their expressions instead."""
    for name, definition in reversed(list(derived.items())):
        expression = rewrite(expression, partial(_defined, name, definition))
    return expression


def _defined(name: str, definition: Expression, node: Expression) -> Expression | None:
    return definition if isinstance(node, Column) and node.column == name else None


def _filter(parts: Parts, condition: Expression, evaluator: Evaluator, notes: list[str]) -> None:
    require_mentioned_activities([condition], parts)
    counts = total(parts.change(partial(_kept, condition, evaluator)))
    if not counts[True]:
        raise DataError("`events` keeps no event", option="events")
    if counts[False]:
        notes.append(f"`events` left out {counted(counts[False], 'event')}")


def _kept(
    condition: Expression, evaluator: Evaluator, events: pl.DataFrame
) -> tuple[pl.DataFrame, dict[bool, int]]:
    kept = events.filter(evaluator.holds(condition, events, "events"))
    return kept, {True: kept.height, False: events.height - kept.height}


def _require_filled(parts: Parts, raw: Raw, roles: Roles) -> None:
    for role in ("case", "activity", "time"):
        if role in roles and (rows := find(parts, raw, role, pl.Series.is_null)):
            raise DataError(
                f"{rows.place}: this row has no {role} ({counted(rows.count, 'such row')} in all)",
                f"fill in `{roles[role][0]}`, or remove such rows (in a spec, `events: {role} is not null`)",
            )
