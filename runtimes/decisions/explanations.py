"""Says in a sentence why a rule applied."""

from collections.abc import Mapping, Sequence

import polars as pl

from ..arrays import Indices
from ..logs.values.text import as_text
from ..models.cells import ValueType
from ..models.conditions import ALWAYS, condition_of
from ..models.processes import ProcessModel
from ..models.tables import Rule, Table
from ..wording import counted

_ABOUT_RULES = {
    "table": pl.String,
    "rule": pl.Int64,
    "next": pl.String,
    "accuracy": pl.Float64,
    "frequency": pl.Float64,
    "anomaly": pl.Float64,
    "automated": pl.Boolean,
    "reason": pl.String,
}


def explained(
    tables: Sequence[Table], rule: Indices, inputs: Mapping[str, pl.Series], model: ProcessModel | None = None
) -> pl.DataFrame:
    """Each sample's `table`, `rule`, outputs and `reason`. The argument `rule` counts across the tables."""
    rules = [(table, row, each) for table in tables for row, each in enumerate(table.rules)]
    about_rules = pl.DataFrame(
        [
            {"table": table.name, "rule": table.number_of(row), "reason": _why(each, table, model)}
            | each.then
            for table, row, each in rules
        ],
        _ABOUT_RULES,
    )
    return with_facts(about_rules[rule], tables, rule, inputs, model)


def with_facts(
    rows: pl.DataFrame,
    tables: Sequence[Table],
    rule: Indices,
    inputs: Mapping[str, pl.Series],
    model: ProcessModel | None = None,
) -> pl.DataFrame:
    """Ends each row's `reason` with the values that its rule read."""
    boxes = [each.when for table in tables for each in table.rules]
    types: dict[str, ValueType] = {name: found for table in tables for name, found in table.inputs.items()}
    facts = [
        pl.when(pl.Series([name in box for box in boxes]).gather(rule)).then(_fact(values, types[name]))
        for name, values in inputs.items()
        if not model or model.variables[name].source != "prefix"
    ]
    if not facts:
        return rows
    here = " Here " + pl.concat_str(facts, separator=", ", ignore_nulls=True).replace("", None) + "."
    return rows.with_columns(reason=pl.concat_str("reason", here, ignore_nulls=True))


def _why(rule: Rule, table: Table, model: ProcessModel | None) -> str:
    condition, branch, accuracy = condition_of(rule, table, model), rule.then["next"], rule.then["accuracy"]
    opening = "Whatever the data" if condition == ALWAYS else f"When {condition}"
    if rule.samples is None or not isinstance(accuracy, float):
        return f"{opening}, {'a person decides' if branch is None else f'the next step is {branch}'}."
    if not rule.samples:
        return "No case that was learned from came to this choice."
    # A rule with exceptions never reads as 100%.
    share = f"{accuracy:.0%}" if not 0.99 <= accuracy < 1 else f"{min(accuracy, 0.999):.1%}"
    if model is None:
        return f"{opening}, {table.name} was {branch} in {share} of {counted(rule.samples, 'row')}."
    return f"{opening}, {share} of {counted(rule.samples, 'decision')} went to {branch}."


def _fact(values: pl.Series, value_type: ValueType) -> pl.Series:
    match value_type:
        case "text":
            shown = '"' + values.cast(pl.String) + '"'
        case "date":
            shown = (values.cast(pl.Float64) * 1000).cast(pl.Datetime("ms")).dt.to_string("%F %T")
        case _:
            shown = as_text(values)
    return f"{values.name} is " + shown.fill_null("missing")
