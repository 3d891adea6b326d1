import random

import polars as pl
import pytest

from caseloom.compiler import build
from caseloom.runtimes.audits import audit_log, readings
from caseloom.runtimes.decisions import mine_decisions
from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.audit_options import AuditOptions
from caseloom.runtimes.models.expressions import Constant, call
from caseloom.runtimes.models.log_options import LogOptions
from caseloom.runtimes.models.processes import Decision
from caseloom.runtimes.models.tables import Rule, stated_routing
from caseloom.runtimes.nets import discover_process
from tests.planted import planted_log
from tests.runtimes.audits.support import CLAIMS, as_process, random_process, simulated, written
from tests.runtimes.logs.support import whole_and_partitioned
from tests.runtimes.nets.support import PLAIN, frame_of

CHOICE = ["case", "position", "expected", "actual"]
USUAL = ["Register", "Quick check", "Inform", "Evaluate", "Approve"]
NESTED = """process nested {
  task "Open" { sets: { outer: boolean, inner: boolean } }
  choose {
    when outer { choose { when inner { task "Check" }\notherwise { } } }
    otherwise { }
  }
  task "Close"
}"""


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    return written(CLAIMS, tmp_path_factory.mktemp("claims"))


def cases_with(traces, options=PLAIN, **values):
    values = {"amount": 20, "premium": False, "complete": True, "risk": "low"} | values
    frame = frame_of(traces).with_columns(**{key: pl.lit(each) for key, each in values.items() if each != ()})
    return read_log(frame, options)


def test_the_loan_spec_builds_and_the_audit_finds_exactly_the_noise(shared, tmp_path):
    build(shared / "specs/loan.loom", tmp_path)
    noise, findings = (
        pl.read_csv(tmp_path / name) for name in ("sloppy/noise.csv", "sloppy_audit/findings.csv")
    )
    assert noise.height > 100 and findings.select(CHOICE).equals(noise.select(CHOICE))
    assert findings.columns == ["case", "position", "kind", "expected", "actual", "rule", "anomaly", "reason"]
    assert pl.read_csv(tmp_path / "clean_audit/findings.csv").is_empty()


@pytest.mark.parametrize("seed", range(50))
def test_simulated_cases_audit_clean(seed, tmp_path):
    process = written(random_process(random.Random(seed), is_plain=False), tmp_path)
    audit = audit_log(simulated(process, cases=40, seed=seed), against=process)
    assert audit.findings.is_empty()
    assert audit.metrics.fitness == audit.metrics.compliant_cases == 1


@pytest.mark.parametrize("seed", range(30))
def test_the_audit_finds_the_choices_that_noise_changed(seed, tmp_path):
    is_plain = seed % 3 > 0
    process = written(random_process(random.Random(seed), is_plain=is_plain), tmp_path)
    log = simulated(process, cases=40, seed=seed, noise=0.15)
    findings = audit_log(log, against=process).findings
    if is_plain:
        assert sorted(findings.select(CHOICE).rows()) == sorted(log.noise.select(CHOICE).rows())
    # Where two branches look alike a slip can go unseen, but no case is blamed for more than it did.
    slips = dict(log.noise["case"].value_counts().rows())
    assert all(count <= slips[case] for case, count in findings["case"].value_counts().rows())


@pytest.mark.parametrize("seed", range(2))
def test_cases_simulated_from_mined_rules_break_none(seed):
    log = read_log(planted_log(900, seed, with_chance=True))
    rules = mine_decisions(discover_process(log), log=log)
    metrics = audit_log(simulated(rules, cases=300), against=rules).metrics
    assert (metrics.violations, metrics.compliant_cases, metrics.automated_accuracy) == (0, 1, 1)
    assert audit_log(simulated(rules, cases=300, noise=0.1), against=rules).metrics.violations > 50


def test_a_broken_rule_is_explained(claims):
    audit = audit_log(cases_with([USUAL], amount=75.5), against=claims)
    (finding,) = audit.findings.rows(named=True)
    assert finding["reason"].startswith("After Register the case went to Quick check, but when ")
    assert finding["reason"].endswith("it must go to Full check. Here premium is false, amount is 75.5.")
    assert [finding[name] for name in ("position", "kind", "rule")] == [1, "rule", "after Register, rule 3"]
    assert audit.metrics.values() == {
        "fitness": 1,
        "fitting_cases": 1,
        "violations": 1,
        "compliant_cases": 0,
        "automated_accuracy": 2 / 3,
        "rare_choices": 0,
    }


@pytest.mark.parametrize(
    ("trace", "position", "reason"),
    [
        (
            USUAL[:-1],
            4,
            "The case ended after Evaluate, but the process still expects Approve, Ask or Reject.",
        ),
        (
            [*USUAL[:2], *USUAL[3:]],
            3,
            "Approve came after Evaluate, but the process expects Ask or Inform there.",
        ),
        ([*USUAL, "Approve"], 5, "Approve came after Approve, but the process ends there."),
        (
            ["Call", *USUAL],
            0,
            "The case began with Call, but the process has no such step, and expects Register there.",
        ),
    ],
)
def test_leaving_the_flow_is_explained(claims, trace, position, reason):
    audit = audit_log(cases_with([USUAL, trace]), against=claims)
    assert audit.findings.select("case", "position", "kind", "reason").rows() == [
        ("c1", position, "flow", reason)
    ]
    assert audit.metrics.fitting_cases == audit.metrics.compliant_cases == 0.5


def test_a_rule_still_binds_after_a_detour(claims):
    findings = audit_log(cases_with([["Register", "Call", *USUAL[1:]]], risk="high"), against=claims).findings
    assert findings.select("kind", "actual").rows() == [("flow", "Call"), ("rule", "Approve")]


def test_an_open_case_has_not_ended_early(claims):
    options = PLAIN.model_copy(update={"finished": call("ends_with", Constant(value="Approve"))})
    assert audit_log(cases_with([USUAL, USUAL[:2], USUAL[:4]], options), against=claims).findings.is_empty()


@pytest.mark.parametrize("extra", [[], ["Open"], ["Call"]])
def test_a_case_is_not_blamed_for_a_branch_that_looks_like_the_right_one(tmp_path, extra):
    process, traces = written(NESTED, tmp_path), [["Open", "Close", *extra]]
    assert audit_log(cases_with(traces, outer=True, inner=False), against=process).metrics.violations == 0
    assert audit_log(cases_with(traces, outer=True, inner=True), against=process).metrics.violations == 1


def test_giving_up_on_the_readings_is_noted(tmp_path, monkeypatch):
    monkeypatch.setattr(readings, "MAX_STATES", -100)
    log = cases_with([["Open", "Close"]] * 2, outer=True, inner=False)
    assert audit_log(log, against=written(NESTED, tmp_path)).notes[0].startswith("2 cases can go through")


def test_a_barred_branch_is_a_violation_but_the_others_are_free(claims):
    choice = claims.model.choices[0]
    rule = Rule(when={}, then=stated_routing(None), barred=("Quick check",))
    table = claims.model.decisions[choice.id].table
    table = type(table)(name=table.name, inputs={}, outputs=table.outputs, rules=(rule,))
    process = as_process(
        claims.model.model_copy(update={"decisions": {choice.id: Decision(tables=(table,))}})
    )
    log = simulated(process, cases=100, noise=0.2)
    audit = audit_log(log, against=process)
    assert (
        audit.metrics.violations == log.events.filter(activity="Quick check").height == log.noise.height > 0
    )
    assert audit.metrics.automated_accuracy is None


def test_the_repair_logs_rare_rule_is_found(shared):
    log = read_log(shared / "data/logs/repair_sample2.xes.gz", PLAIN)
    rules = mine_decisions(discover_process(log), log=log)
    findings = audit_log(log, against=rules).findings
    rare = findings.filter(pl.col("reason").str.contains("numberRepairs is 3"), kind="rare_rule")
    assert (rare.height, round(rare["anomaly"].mean(), 2)) == (36, 0.95)
    assert audit_log(log, AuditOptions(against="rules", rare=1), against=rules).metrics.rare_choices == 0


def test_columns_match_whatever_their_letter_case(claims):
    assert audit_log(cases_with([USUAL], amount=(), Amount=99), against=claims).metrics.violations == 1


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"amount": (), "amounts": 5}, "no column `amount`.*derive: { amount: amounts }"),
        ({"amount": "much"}, "as a number, but in the log it is text"),
        ({"premium": 7}, "types: { premium: boolean }"),
    ],
)
def test_a_column_that_the_rules_cannot_read_is_an_error(claims, values, words):
    with pytest.raises(DataError, match=words):
        audit_log(cases_with([USUAL], **values), against=claims)


def test_a_column_that_no_case_came_to_set_is_missing(claims):
    audit = audit_log(cases_with([USUAL[:2]], complete=(), risk=()), against=claims)
    assert "no column `complete`, `risk`" in audit.notes[0]


def test_a_log_of_another_process_is_an_error(claims):
    with pytest.raises(DataError, match="shares no activity"):
        audit_log(cases_with(["xy"]), against=claims)


def test_a_finding_never_starts_a_formula(claims, tmp_path):
    audit_log(cases_with([["Register", "=cmd()"]]), against=claims).save(tmp_path)
    first = pl.read_csv(tmp_path / "findings.csv").row(0, named=True)
    assert first["actual"] == "'=cmd()" and first["reason"].startswith("'=cmd()")


def test_partitions_give_the_same_audit(claims, tmp_path):
    events = simulated(claims, cases=300, noise=0.1).events
    frame = events.filter(pl.int_range(pl.len()) % 23 != 7).select(
        "case", "activity", "time", "start", *claims.model.variables
    )
    whole, parted = (
        audit_log(log, against=claims) for log in whole_and_partitioned(frame, tmp_path, LogOptions())
    )
    assert set(whole.findings["kind"]) == {"flow", "rule"}
    assert whole.findings.equals(parted.findings)
    assert (whole.metrics, whole.notes) == (parted.metrics, parted.notes)
