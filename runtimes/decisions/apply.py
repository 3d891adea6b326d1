"""Applies mined decisions to a log, and explains each choice."""

from pathlib import Path
from typing import Any

import polars as pl

from ..errors import counted
from ..logs import Log, reread_log
from ..logs.sources import Source
from ..models.base import Frozen
from ..models.conditions import ALWAYS, condition_of
from ..models.log_options import LogReading
from ..models.processes import ProcessModel
from ..models.tables import Rule, Table
from ..nets import replay_log
from ..notes import remark
from .enrichment import Enrichment
from .samples import UNDECIDED, take_samples
from .verdicts import Verdicts, verdicts_of

_COLUMNS = {
    "case": pl.String,
    "position": pl.Int64,
    "table": pl.String,
    "rule": pl.Int64,
    "predicted": pl.String,
    "actual": pl.String,
    "accuracy": pl.Float64,
    "anomaly": pl.Float64,
    "reason": pl.String,
}


class DecisionModel(Frozen):
    """What `decisions` stores: all that is needed to decide on new cases."""

    process: ProcessModel
    reading: LogReading
    sees_first_event: bool = False

    def enrichment(self, log: Log) -> Enrichment:
        return Enrichment(log, self.process.variables, self.process.prefixes, self.sees_first_event)

    def apply(self, data: Source) -> pl.DataFrame:
        """A row for each choice that a case made or is waiting at. `position` counts the events before it."""
        log = reread_log(data, self.reading, needed=list(self.process.variables))
        replay = replay_log(self.process.net, log.variants)
        if astray := log.cases.height - replay.fitting_cases:
            remark(f"{counted(astray, 'case')} left the process; a choice that a case went around has no row")
        samples = take_samples(log, self.process, replay)
        parts = [
            explained(each, self.process, log)
            for each in verdicts_of(self.process, samples, self.enrichment(log))
        ]
        return pl.concat(parts).sort("row").select(list(_COLUMNS)) if parts else pl.DataFrame(schema=_COLUMNS)


def load_decisions(stored: dict[str, Any], _: Path) -> DecisionModel:
    return DecisionModel.model_validate(stored)


def explained(verdicts: Verdicts, model: ProcessModel, log: Log) -> pl.DataFrame:
    rules = [
        (table, number, rule)
        for table in verdicts.decision.parts
        for number, rule in enumerate(table.rules, 1)
    ]
    about_rules = pl.DataFrame(
        [
            (
                table.name,
                number,
                rule.then["next"],
                rule.then["accuracy"],
                rule.then["anomaly"],
                _why(rule, table, model),
            )
            for table, number, rule in rules
        ],
        schema={
            name: _COLUMNS[name] for name in ("table", "rule", "predicted", "accuracy", "anomaly", "reason")
        },
        orient="row",
    )
    samples = verdicts.samples
    # `UNDECIDED` picks the null at the end.
    actual = pl.Series([*verdicts.choice.branches, None]).gather(
        samples.branch % (len(verdicts.choice.branches) - UNDECIDED)
    )
    facts = [
        pl.when(pl.lit(pl.Series([name in rule.when for _, _, rule in rules]).gather(verdicts.rule))).then(
            pl.lit(_fact(values, model))
        )
        for name, values in verdicts.inputs.items()
        if model.variables[name].source != "prefix"
    ]
    here = (
        pl.concat_str(facts, separator=", ", ignore_nulls=True).replace("", None)
        if facts
        else pl.lit(None, pl.String)
    )
    return about_rules[verdicts.rule].with_columns(
        row=pl.Series(verdicts.rows),
        case=log.cases["case"].gather(samples.case),
        position=pl.Series(samples.position),
        actual=actual,
        reason=pl.concat_str("reason", pl.lit(" Here ") + here + pl.lit("."), ignore_nulls=True),
    )


def _why(rule: Rule, table: Table, model: ProcessModel) -> str:
    condition = condition_of(rule, table, model)
    opening = "Whatever the data" if condition == ALWAYS else f"When {condition}"
    if rule.samples is None:
        return f"{opening}, the next step is {rule.then['next']}."
    if not rule.samples:
        return "No case that was learned from came to this choice."
    return f"{opening}, {rule.then['accuracy']:.0%} of {counted(rule.samples, 'decision')} went to {rule.then['next']}."


def _fact(values: pl.Series, model: ProcessModel) -> pl.Series:
    match model.variables[values.name].type:
        case "text":
            shown = '"' + values.cast(pl.String) + '"'
        case "date":
            shown = (values.cast(pl.Float64) * 1000).cast(pl.Datetime("ms")).dt.to_string("%F %T")
        case _:
            shown = values.cast(pl.String).str.strip_suffix(".0")
    return f"{values.name} is " + shown.fill_null("missing")
