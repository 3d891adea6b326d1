"""The CSV files in a block's folder."""

from collections.abc import Iterable

import polars as pl

from ..models.audit_options import AuditOptions
from ..models.conditions import condition_of, named_prefixes
from ..models.processes import ProcessModel
from ..models.tables import Table
from .tallies import Tally

_RULES = {
    "table": pl.String,
    "rule": pl.Int64,
    "condition": pl.String,
    "next": pl.String,
    "samples": pl.Int64,
    "accuracy": pl.Float64,
    "frequency": pl.Float64,
    "anomaly": pl.Float64,
    "automated": pl.Boolean,
}
_RULE_KEY = {"choice": pl.Int64, "rule": pl.Int64}


def tables_of(model: ProcessModel) -> list[Table]:
    return [table for decision in model.decisions.values() for table in decision.tables]


def rules_frame(tables: Iterable[Table], model: ProcessModel | None = None) -> pl.DataFrame:
    rows = [
        {
            "table": table.name,
            "rule": table.number_of(row),
            "condition": condition_of(rule, table, model),
            "samples": rule.samples,
        }
        | rule.then
        for table in tables
        for row, rule in enumerate(table.rules)
    ]
    return pl.DataFrame(rows, _RULES)


def prefixes_frame(model: ProcessModel) -> pl.DataFrame:
    """In full, the prefixes that each rule names, with the numbers that stand for them in exports."""
    rows = [
        (table.name, table.number_of(row), "not in" if negated else "in", number, " > ".join(trace))
        for table in tables_of(model)
        for row, rule in enumerate(table.rules)
        for name, cell in rule.when.items()
        if model.variables[name].source == "prefix"
        for named, negated in [named_prefixes(cell, model)]
        for number, trace in named.items()
    ]
    return pl.DataFrame(rows, ["table", "rule", "test", "number", "prefix"], orient="row")


def outcomes_of(model: ProcessModel, tally: Tally) -> pl.DataFrame:
    """The tally's counts with their `table`, the branch taken as `next`, and what `metrics_of` needs."""
    branches = pl.DataFrame(
        [
            (number, branch, name)
            for number, choice in enumerate(model.choices)
            for branch, name in enumerate(choice.branches)
        ],
        {"choice": pl.Int64, "branch": pl.Int64, "next": pl.String},
        orient="row",
    )
    learned = (pl.col("samples") * ~pl.col("held_out")).sum().over("choice", "branch")
    commonest = pl.col("branch").sort_by("learned", "branch", descending=[True, False]).first().over("choice")
    return (
        tally.counts.join(_about_rules(model), list(_RULE_KEY), maintain_order="left")
        .join(branches, ["choice", "branch"], maintain_order="left")
        .with_columns(learned=learned)
        .with_columns(is_right=pl.col("advice") == pl.col("next"), is_usual=pl.col("branch") == commonest)
    )


def report_frames(model: ProcessModel, tally: Tally, outcomes: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """By file name. They cover training and held-out cases alike."""
    samples = pl.col("samples")
    counted = outcomes.with_columns(
        right=samples * pl.col("is_right"), advised=samples * pl.col("is_right").is_not_null()
    )

    def shares(by: str, order: str) -> pl.DataFrame:
        group = ("table", by)
        accuracy = pl.col("right").sum().over(group) / pl.col("advised").sum().over(group)
        return (
            counted.sort("choice", "part", order, "branch")
            .group_by(*group, "next", maintain_order=True)
            .agg(pl.col("samples", "right", "advised").sum())
            .with_columns(share=samples / samples.sum().over(group), accuracy=accuracy.fill_nan(None))
            .select(*group, "next", "samples", pl.col("share", "accuracy").round(4))
        )

    rare = tally.examples.join(
        _about_rules(model).filter(pl.col("anomaly") > AuditOptions.model_fields["rare"].default),
        list(_RULE_KEY),
        maintain_order="left",
    )
    return {
        "by_predecessor.csv": shares("predecessor", "predecessor").drop("accuracy"),
        "drift.csv": shares("period", "order"),
        "rare_rules.csv": rare.select("table", pl.col("in_table").alias("rule"), "case", "position"),
    }


def _about_rules(model: ProcessModel) -> pl.DataFrame:
    rows = [
        (number, row, part, table.name, in_table, *(then[name] for name in ("next", "automated", "anomaly")))
        for number, choice in enumerate(model.choices)
        for row, (part, table, in_table, then) in enumerate(
            (part, table, table.number_of(row), rule.then)
            for part, table in enumerate(model.decisions[choice.id].parts)
            for row, rule in enumerate(table.rules)
        )
    ]
    schema = _RULE_KEY | {"part": pl.Int64, "table": pl.String, "in_table": pl.Int64, "advice": pl.String}
    return pl.DataFrame(rows, schema | {"automated": pl.Boolean, "anomaly": pl.Float64}, orient="row")
