"""Words the choices that broke a rule, or followed a rare one."""

import numpy as np
import polars as pl

from ..decisions.explanations import with_facts
from ..decisions.verdicts import Verdicts
from ..logs import Log
from ..models.choices import Choice
from ..models.conditions import ALWAYS, condition_of
from ..models.processes import ProcessModel, permitted
from ..models.tables import Rule, Table
from ..wording import counted
from .choices import breaks
from .findings import either, findings_in

_ABOUT_RULES = {"expected": pl.String, "rule": pl.String, "anomaly": pl.Float64, "reason": pl.String}


def rule_findings(log: Log, model: ProcessModel, verdicts: Verdicts, rare: float) -> pl.DataFrame:
    choice, samples = verdicts.choice, verdicts.samples
    branches = list(choice.branches)
    rules = [(table, row) for table in verdicts.decision.parts for row in range(len(table.rules))]
    is_rare = [
        [_is_rare(rule, rare) and branch == rule.then["next"] for branch in branches]
        for rule in verdicts.decision.table.rules
    ]
    broken = breaks(verdicts)
    found = np.flatnonzero(broken | np.array(is_rare, np.bool_)[verdicts.rule, samples.branch])
    # Each pair of a rule and a branch is worded once.
    pairs, pair_of = np.unique(
        verdicts.rule[found] * len(branches) + samples.branch[found], return_inverse=True
    )
    worded: list[tuple[object, ...]] = []
    for pair in map(int, pairs):
        table, row = rules[pair // len(branches)]
        worded.append(_worded(model, choice, table, row, branches[pair % len(branches)]))
    rows = pl.DataFrame(worded, _ABOUT_RULES, orient="row")[pair_of].with_columns(
        row=pl.Series(samples.case[found]),
        position=pl.Series(samples.position[found]),
        kind=pl.Series(["rare_rule", "rule"]).gather(broken[found].astype(np.int64)),
        actual=pl.Series(branches).gather(samples.branch[found]),
    )
    inputs = {name: values.gather(found) for name, values in verdicts.inputs.items()}
    rows = with_facts(rows, verdicts.decision.parts, verdicts.rule[found], inputs, model)
    return findings_in(log.cases, rows)


def _is_rare(rule: Rule, rare: float) -> bool:
    anomaly = rule.then["anomaly"]
    return anomaly is not None and float(anomaly) > rare


def _worded(model: ProcessModel, choice: Choice, table: Table, row: int, branch: str) -> tuple[object, ...]:
    rule = table.rules[row]
    right, condition = permitted(choice, rule), condition_of(rule, table, model)
    happened = f"{choice.name[0].upper()}{choice.name[1:]} the case went to {branch}"
    when = "whatever the data" if condition == ALWAYS else f"when {condition}"
    if branch in right:
        right, share = [branch], float(rule.then["frequency"] or 0)
        seen = f"{counted(rule.samples or 0, 'mined decision')} ({share:.1%} of those here)"
        reason = f"{happened}, as a rule says {when}. That rule is rare: it covered {seen}."
    elif not right:
        reason = f"{happened}, but {when} no branch is open."
    elif rule.samples:
        followed = round(float(rule.then["accuracy"] or 0) * rule.samples)
        seen = f"{followed:,} of {counted(rule.samples, 'mined decision')}"
        reason = f"{happened}, but {when} it should go to {either(right)}, as {seen} did."
    else:
        reason = f"{happened}, but {when} it must go to {either(right)}."
    return " or ".join(right), f"{table.name}, rule {table.number_of(row)}", rule.then["anomaly"], reason
