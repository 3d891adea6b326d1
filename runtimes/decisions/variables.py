"""Chooses the variables that rules may read, and describes those that they do read."""

from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
import polars as pl

from ..errors import DataError
from ..logs import Cases, Log
from ..logs.reading.parts import total
from ..logs.states import States
from ..logs.values.cells import cell_type
from ..logs.vetting.attributes import left_out_note, readable_attributes
from ..models.bookkeeping import count_name
from ..models.expressions import Column, Expression, activities_of, columns_of, rewrite
from ..models.log_options import After
from ..models.names import match_name, unused
from ..models.nets import Net
from ..models.process_options import DecisionOptions
from ..models.processes import ProcessModel, Variable
from ..wording import listing
from .enrichment import TIMINGS

_MAX_OFFERED = 30


def candidate_variables(
    log: Cases, given: ProcessModel, options: DecisionOptions, start: str, notes: list[str]
) -> dict[str, Variable]:
    """In order of preference between equal splits. What the process has already keeps its name and type."""
    net, features = given.net, options.features
    declared = {
        name: match_name(name, log.attributes)
        for name, each in given.variables.items()
        if each.source == "attribute"
    }
    read = {name for decision in given.decisions.values() for name in decision.table.inputs}
    if absent := [name for name, column in declared.items() if column is None and name in read]:
        notes.append(f"the log has no {listing(absent)}, so the process's own rules see a missing value")
    variables: dict[str, Variable] = {}
    for column in _attributes(log, options, notes):
        name = next((name for name, found in declared.items() if found == column), column)
        variables[name] = given.variables.get(name) or _attribute(log, column)

    def add(name: str, variable: Variable) -> None:
        kind = variable.source, variable.activity
        own = next(
            (key for key, each in given.variables.items() if (each.source, each.activity) == kind), None
        )
        name = own or unused(name, {*log.attributes, *given.variables})
        variables[name] = given.variables.get(name, variable)

    for activity in net.activities if "counts" in features else ():
        add(count_name(activity), _count(activity))
    if "prefix" in features or options.tables == "per_predecessor":
        add("predecessor", Variable(type="text", source="predecessor", initial=start))
    if "prefix" in features:
        add("prefix", Variable(type="number", source="prefix", initial=0))
    for feature, needed in TIMINGS.items():
        if feature in features:
            if needed not in log.schema:
                raise DataError(
                    f"the feature `{feature}` needs a log with a `{needed}` column", option="features"
                )
            add(feature, Variable(type="number", source=feature, set_by=net.activities))
    return variables


def _attributes(log: Cases, options: DecisionOptions, notes: list[str]) -> list[str]:
    if options.use is None and "attributes" not in options.features:
        return []
    names, reasons = readable_attributes(log, options.use, options.ignore)
    notes += left_out_note("rules do not read", reasons)
    return names


def _count(activity: str) -> Variable:
    return Variable(type="number", source="count", activity=activity, initial=0)


def _attribute(log: Cases, name: str) -> Variable:
    return Variable(
        type=cell_type(pl.Series(dtype=log.schema[name])),
        source="derived" if name in log.derived else "attribute",
    )


def described(
    log: Cases, net: Net, variables: dict[str, Variable], *, sees_first_event: bool
) -> dict[str, Variable]:
    """The variables with who sets them, together with those that the derived ones come from."""
    result = dict(variables)
    for name, variable in variables.items():
        if variable.source == "derived":
            expression = _formula(log, name, sees_first_event)
            at_start = name in log.case_attributes and name not in log.known
            result[name] = variable.model_copy(update={"expression": expression, "at_start": at_start})
            if expression is not None:
                result |= {
                    used: _attribute(log, used)
                    for used in columns_of(expression)
                    if used in log.attributes and used not in result
                }
                result |= {count_name(activity): _count(activity) for activity in activities_of(expression)}
    attributes = [name for name, variable in result.items() if variable.source == "attribute"]
    parts = log.map(partial(_usages, attributes))
    return result | {
        name: _with_setters(log, net, name, result[name], [part[name] for part in parts], sees_first_event)
        for name in attributes
    }


def _formula(log: Cases, name: str, sees_first_event: bool) -> Expression | None:
    """A derived variable in terms of the file's own columns, or None if a process cannot follow it."""

    def definition(node: Expression) -> Expression | None:
        return (
            rewrite(log.derived[node.column], definition)
            if isinstance(node, Column) and node.column in log.derived
            else None
        )

    expression = rewrite(log.derived[name], definition)
    inherited = [moment for used in columns_of(expression) for moment in log.known.get(used, ())]
    own = log.known.get(name, ())
    is_delayed = any(each not in inherited for each in own) or any(each not in own for each in inherited)
    is_private = any(used not in (*log.schema, "time", "start") for used in columns_of(expression))
    is_early = sees_first_event and name not in log.case_attributes
    return None if is_private or is_early or is_delayed else expression


@dataclass(frozen=True)
class _Usage:
    """Where an attribute has values in a part of a log."""

    # The activities with an event that sets it, and those with one that does not.
    setting: frozenset[str]
    skipping: frozenset[str]
    on_first_event: bool
    # For text, up to one more than are offered.
    values: frozenset[str]


def _usages(names: list[str], part: Log) -> dict[str, _Usage]:
    usages: dict[str, _Usage] = {}
    for name in names:
        values = part.events[name]
        is_set = values.is_not_null() & (name not in part.case_attributes)
        if _delays(part, name):
            is_set &= pl.Series(States.after_events(part).knows(name))
        pairs = np.bincount(part.codes * 2 + is_set.to_numpy(), minlength=2 * len(part.activities))
        texts = values.drop_nulls().unique().head(_MAX_OFFERED + 1) if values.dtype == pl.String else ()
        usages[name] = _Usage(
            frozenset(compress(part.activities, pairs[1::2])),
            frozenset(compress(part.activities, pairs[::2])),
            values.gather(part.offsets[:-1]).is_not_null().any(),
            frozenset(texts),
        )
    return usages


def _delays(log: Cases, name: str) -> list[str]:
    moments = log.known.get(name, ())
    return [activity for moment in moments if isinstance(moment, After) for activity in moment.activities]


def _with_setters(
    log: Cases, net: Net, name: str, variable: Variable, parts: list[_Usage], sees_first_event: bool
) -> Variable:
    usage, delays = total(parts), _delays(log, name)
    set_by = tuple(each for each in net.activities if each in usage.setting or each in delays)
    is_early = name in log.case_attributes or (sees_first_event and bool(usage.on_first_event))
    return variable.model_copy(
        update={
            "at_start": is_early and not delays,
            "set_by": set_by,
            "not_always_by": tuple(each for each in set_by if each not in usage.setting - usage.skipping),
            "values": tuple(sorted(usage.values)) if len(usage.values) <= _MAX_OFFERED else (),
        }
    )
