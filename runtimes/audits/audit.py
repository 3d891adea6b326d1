"""Audits every case of a log, part by part."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from ..decisions.enrichment import Enrichment
from ..errors import DataError
from ..logs import Cases, Log
from ..logs.reports import write_report
from ..models.audit_options import AuditMetrics, AuditOptions
from ..models.processes import ProcessModel
from ..nets.discovery import process_of
from ..nets.replay import Replayer, Tokens
from ..results import Result
from ..wording import counted, listing
from .choices import Judge, breaks
from .columns import absent_columns
from .flow import flow_findings
from .readings import Reader
from .rules import rule_findings


@dataclass(frozen=True, kw_only=True, eq=False)
class Audit(Result):
    # In case order, then by position, which counts the events before the finding.
    findings: pl.DataFrame

    def save(self, folder: Path) -> None:
        write_report(self.findings, folder / "findings.csv")


@dataclass(frozen=True)
class _Part:
    findings: pl.DataFrame
    tokens: Tokens
    counts: Counter[str]


def audit_log(log: Cases, options: AuditOptions | None = None, *, against: Result) -> Audit:
    """`against` is the result of a `process` or `decisions` block. Held-out cases count like any other."""
    model, rare = process_of(against, "against"), (options or AuditOptions(against="")).rare
    unknown = [name for name in log.activities if name not in model.net.activities]
    if len(unknown) == len(log.activities):
        raise DataError(
            f"the log shares no activity with the process, which has {listing(model.net.activities, most=8)}",
            f"`rename` the log's activities, such as {listing(unknown, most=3)}",
            option="against",
        )
    absent = absent_columns(log, model)
    parts = log.map(partial(_audit_part, model, rare))
    findings = pl.concat(part.findings for part in parts)
    findings = findings.sort("number", "position", maintain_order=True)
    counts = sum((part.counts for part in parts), Counter[str]())
    kinds = Counter[str](dict(findings["kind"].value_counts().rows()))
    at_fault = findings.filter(pl.col("kind") != "rare_rule")["number"].n_unique()
    metrics = AuditMetrics(
        fitness=Tokens.total(part.tokens for part in parts).fitness,
        fitting_cases=counts["fitting"] / log.case_count,
        violations=kinds["rule"],
        compliant_cases=(log.case_count - at_fault) / log.case_count,
        automated_accuracy=counts["followed"] / counts["automated"] if counts["automated"] else None,
        rare_choices=kinds["rare_rule"],
    )
    notes = [f"the process has no step for {listing(unknown, most=8)}"] if unknown else []
    if absent:
        notes.append(f"the log has no column {listing(absent)}, so rules take it as missing")
    if counts["given_up"]:
        notes.append(
            f"{counted(counts['given_up'], 'case')} can go through the net in too many ways to try them all, "
            "and may be blamed for a choice that was not made"
        )
    return Audit(metrics=metrics, notes=tuple(notes), findings=findings.drop("number"))


def _audit_part(model: ProcessModel, rare: float, part: Log) -> _Part:
    variants = part.variants
    replayer = Replayer(model.net, variants.activities)
    replay = replayer.replay(variants)
    counts = Counter(fitting=replay.fitting_cases)
    findings: list[pl.DataFrame] = []
    if model.decisions:
        # A log has no row for the start of a case, so what is given then stands on its first event.
        sees_first_event = any(each.at_start and each.set_by for each in model.variables.values())
        enrichment = Enrichment(part, model.variables, model.prefixes, sees_first_event)
        judge = Judge(model, enrichment, replay, Reader(model, replayer.moves))
        for verdicts in judge.verdicts():
            findings.append(rule_findings(part, model, verdicts, rare))
            automated = verdicts.automated
            counts.update(automated=int(automated.sum()), followed=int((automated & ~breaks(verdicts)).sum()))
        counts.update(given_up=len(judge.given_up))
    return _Part(pl.concat([*findings, flow_findings(part, replayer, replay)]), replay.tokens, counts)
