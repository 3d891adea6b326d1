"""Chooses the variables that rules may read, and describes those that they do read."""

import polars as pl

from ..errors import DataError, listing
from ..logs import Log
from ..logs.expressions import type_of
from ..logs.identifiers import unlearnable
from ..logs.states import known_from
from ..models.bookkeeping import count_name
from ..models.choices import START
from ..models.expressions import Column, Expression, activities_of, columns_of, rewrite
from ..models.log_options import After, End
from ..models.names import resolve_columns, unused
from ..models.nets import Net
from ..models.process_options import DecisionOptions
from ..models.processes import Variable

_MAX_OFFERED = 30


def candidate_variables(
    log: Log, net: Net, options: DecisionOptions, notes: list[str]
) -> dict[str, Variable]:
    """In order of preference between equally good splits."""
    variables = {name: _attribute(log, name) for name in _attributes(log, options, notes)}
    features = options.features

    def add(name: str, variable: Variable) -> None:
        variables[unused(name, log.attributes)] = variable

    for activity in net.activities if "counts" in features else ():
        add(count_name(activity), _count(activity))
    if "prefix" in features or options.tables == "per_predecessor":
        add("predecessor", Variable(type="text", source="predecessor", initial=unused(START, log.activities)))
    if "prefix" in features:
        add("prefix", Variable(type="number", source="prefix", initial=0))
    for feature, needed in (("duration", "start"), ("elapsed", "time")):
        if feature in features:
            if needed not in log.events.columns:
                raise DataError(
                    f"the feature `{feature}` needs a log with a `{needed}` column", option="features"
                )
            add(feature, Variable(type="number", source=feature, set_by=net.activities))
    return variables


def _attributes(log: Log, options: DecisionOptions, notes: list[str]) -> list[str]:
    names = log.names()["column"]
    ignored = resolve_columns(options.ignore, names)
    if options.use is not None:
        used = resolve_columns(options.use, names)
        if unfit := [name for name in used if name not in log.attributes or End() in log.known.get(name, ())]:
            raise DataError(f"{listing(unfit)} is not an attribute that a running case has", option="use")
        return [name for name in log.attributes if name in used]
    if "attributes" not in options.features:
        return []
    reasons = unlearnable(log)
    reasons |= {
        name: "known only at the end"
        for name, moments in log.known.items()
        if End() in moments and name in log.attributes
    }
    if left_out := [f"`{name}` ({reason})" for name, reason in reasons.items() if name not in ignored]:
        notes.append(f"rules do not read {', '.join(left_out)}")
    return [name for name in log.attributes if name not in reasons and name not in ignored]


def _count(activity: str) -> Variable:
    return Variable(type="number", source="count", activity=activity, initial=0)


def _attribute(log: Log, name: str) -> Variable:
    found = type_of(log.events[name])
    return Variable(
        type="number" if found == "duration" else found,
        source="derived" if name in log.derived else "attribute",
    )


def described(
    log: Log, net: Net, variables: dict[str, Variable], *, sees_first_event: bool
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
    return {
        name: _with_setters(log, net, name, variable, sees_first_event)
        if variable.source == "attribute"
        else variable
        for name, variable in result.items()
    }


def _formula(log: Log, name: str, sees_first_event: bool) -> Expression | None:
    """A derived variable in terms of the file's own columns, or None if a process cannot follow it."""

    def definition(node: Expression) -> Expression | None:
        return (
            rewrite(log.derived[node.column], definition)
            if isinstance(node, Column) and node.column in log.derived
            else None
        )

    expression = rewrite(log.derived[name], definition)
    inherited = {moment for used in columns_of(expression) for moment in log.known.get(used, ())}
    is_private = any(used not in (*log.events.columns, "time", "start") for used in columns_of(expression))
    is_early = sees_first_event and name not in log.case_attributes
    return None if is_private or is_early or set(log.known.get(name, ())) != inherited else expression


def _with_setters(log: Log, net: Net, name: str, variable: Variable, sees_first_event: bool) -> Variable:
    values = log.events[name]
    is_case_attribute = name in log.case_attributes
    is_set = values.is_not_null() & (not is_case_attribute)
    delays = [
        activity
        for moment in log.known.get(name, ())
        if isinstance(moment, After)
        for activity in moment.activities
    ]
    if delays:
        position = pl.int_range(1, len(values) + 1, eager=True) - log.offsets[log.case_of_event]
        is_set &= position >= pl.Series(known_from(log, name)[log.case_of_event])
    shares = log.events.select("activity", share=is_set).group_by("activity").mean()
    share: dict[str, float] = dict(shares.rows())
    set_by = tuple(each for each in net.activities if share.get(each) or each in delays)
    on_first_event = sees_first_event and values.gather(log.offsets[:-1]).is_not_null().any()
    distinct = values.drop_nulls().unique().sort()
    return variable.model_copy(
        update={
            "at_start": (is_case_attribute or on_first_event) and not delays,
            "set_by": set_by,
            "not_always_by": tuple(each for each in set_by if share.get(each) != 1),
            "values": tuple(distinct) if variable.type == "text" and len(distinct) <= _MAX_OFFERED else (),
        }
    )
