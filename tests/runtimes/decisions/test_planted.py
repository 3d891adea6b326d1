"""Rules that were planted in a log are found again."""

import polars as pl
import pytest

from caseloom.compiler import build
from caseloom.runtimes.logs import read_log
from tests.planted import STRUCTURE, planted_log
from tests.runtimes.decisions.support import mined, rules_of


def meaning(result):
    """Which branch each rule takes, and on which variables."""
    return {
        (table.name, rule.then["next"], frozenset(rule.when), rule.then["automated"])
        for decision in result.model.decisions.values()
        for table in decision.tables
        for rule in table.rules
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_structure_and_the_rules_are_found(seed):
    result = mined(read_log(planted_log(1500, seed)))
    assert {choice.name: set(choice.branches) for choice in result.model.choices} == STRUCTURE
    assert result.metrics.accuracy == result.metrics.automated == 1
    assert result.metrics.rules == 10
    assert not result.warnings


def test_the_conditions_are_the_planted_ones():
    rules = rules_of(mined(read_log(planted_log(1500))))
    assert sorted(rules) == [
        ('(not approved or approved is null) and count("Review") <= 2', "Rework"),
        ('(not approved or approved is null) and count("Review") > 2', "Close"),
        ("amount <= 500 or amount is null", "Assign"),
        ('amount > 500 and (channel not in ["app", "web"] or channel is null)', "Full check"),
        ('amount > 500 and channel in ["app", "web"]', "Quick check"),
        ("approved", "Close"),
        ('prefix != "Register > Scan > Sign > File"', "Email"),
        ('prefix == "Register > Scan > Sign > File"', "Post"),
        ("score is not null", "Confirm score"),
        ("score is null", "Ask for score"),
    ]


@pytest.mark.parametrize("share", [0.3, 0.5])
def test_open_cases_do_not_change_the_rules(share):
    events = planted_log(2500)
    log = read_log(events.filter(pl.col("time") < events["time"].quantile(share)))
    assert log.metrics.open_cases > 80
    result = mined(log)
    assert meaning(result) == meaning(mined(read_log(events)))
    assert result.metrics.accuracy == 1
    assert not result.warnings


@pytest.mark.parametrize("seed", range(6))
def test_pure_chance_gets_one_rule_and_a_person(seed):
    rules = rules_of(
        mined(read_log(planted_log(200 * (seed + 1), seed, with_chance=True))),
        "table",
        "condition",
        "automated",
    )
    assert [rule for rule in rules if rule[0] == "after Close"] == [("after Close", "always", False)]


def test_held_out_cases_and_the_order_of_rows_do_not_change_the_model():
    events = planted_log(500, with_chance=True)
    is_late = pl.col("case").is_in(read_log(events).scoring.cases["case"].implode())
    changed = events.with_columns(amount=pl.when(is_late).then(1010 - pl.col("amount")).otherwise("amount"))
    first, second = (
        mined(read_log(each)) for each in (events, changed.sample(fraction=1, shuffle=True, seed=0))
    )
    assert first.model == second.model
    assert first.metrics.accuracy > second.metrics.accuracy + 0.1


def test_the_repair_log_has_the_known_rule(shared, tmp_path):
    assert build(shared / "specs/repair.loom", tmp_path).passed
    for block in ("routing", "paper_rules"):
        rules = pl.read_csv(tmp_path / block / "rules.csv").filter(table="after Test Repair").sort("samples")
        assert rules.select("next", "samples", "accuracy").rows() == [
            ("Archive Repair", 36, 1),
            ("Restart Repair", 368, 1),
            ("Archive Repair", 960, 1),
        ]
        assert rules["condition"][0] == "not defectFixed and numberRepairs > 2"
        assert round(rules["anomaly"][0], 2) == 0.95
