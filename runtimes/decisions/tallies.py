"""Counts what happened under each rule, over all cases. All figures and reports come from these counts."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from ..arrays import Indices
from ..logs import Cases, Log
from ..logs.states import States
from .observations import Sampling
from .periods import period_names, period_starts, periods_of
from .verdicts import verdicts_of

_EXAMPLES = 5
_KEYS = ("choice", "rule", "branch", "predecessor", "period", "held_out")


@dataclass(frozen=True, eq=False)
class Tally:
    # The `samples` for each of the `_KEYS`. A rule is counted from 0, by its place in `decision.table`.
    counts: pl.DataFrame
    # The first cases under each rule: `choice`, `rule`, `case`, `position`.
    examples: pl.DataFrame
    # The training cases and the held-out ones that replay too badly to count.
    poor: Indices

    def of_rules(self, choice: int, rules: int, branches: int) -> Indices:
        """The training samples, with a row for each rule and a column for each branch."""
        own = self.counts.filter(pl.col("choice") == choice, ~pl.col("held_out"))
        counts = np.zeros((rules, branches), np.int64)
        np.add.at(counts, (own["rule"].to_numpy(), own["branch"].to_numpy()), own["samples"].to_numpy())
        return counts


def tally_rules(cases: Cases, sampling: Sampling) -> Tally:
    starts = period_starts(cases)
    parts = cases.map(partial(_tally, sampling, starts))
    counts = pl.concat(part.counts for part in parts).group_by(_KEYS).sum().sort(_KEYS)
    return Tally(
        counts.with_columns(period=period_names(starts).gather(counts["period"]), order="period"),
        _firsts(pl.concat(part.examples for part in parts).sort("choice", "rule", "number")),
        np.sum([part.poor for part in parts], axis=0),
    )


def _tally(sampling: Sampling, starts: pl.Series, part: Log) -> Tally:
    samples, is_poor = sampling.decided(part)
    rule = np.zeros(len(samples), np.int64)
    for verdicts in verdicts_of(sampling.model, samples, sampling.enrichment(part)):
        rule[verdicts.rows] = verdicts.rule
    held_out = part.cases["held_out"].to_numpy()
    rows = pl.DataFrame(
        {
            "choice": samples.choice,
            "rule": rule,
            "branch": samples.branch,
            "predecessor": States(part, samples.case, samples.position).last_activity(),
            "period": periods_of(part, samples.case, samples.position, starts),
            "held_out": held_out[samples.case],
            "case": samples.case,
            "position": samples.position,
        }
    )
    counts = rows.group_by(_KEYS).agg(samples=pl.len().cast(pl.Int64))
    firsts = _firsts(rows)
    return Tally(
        counts.with_columns(pl.col("predecessor").fill_null(sampling.start)),
        firsts.with_columns(part.cases[firsts["case"]].select("case", "number")),
        np.bincount(held_out[is_poor], minlength=2),
    )


def _firsts(rows: pl.DataFrame) -> pl.DataFrame:
    """Takes rows in the order of their cases. A case that meets a rule again is still one example."""
    is_new = pl.col("case").is_first_distinct()
    return (
        rows.group_by("choice", "rule", maintain_order=True)
        .agg(pl.col("case", "position", "^number$").filter(is_new).head(_EXAMPLES))
        .explode(pl.selectors.list())
    )
