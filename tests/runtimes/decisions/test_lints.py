import pytest

from caseloom.runtimes.logs import read_log
from tests.runtimes.decisions.support import log_of, mined


def lints(traces, **reading):
    return {each.kind: each for each in mined(log_of(traces, **reading)).warnings}


def visits(otherwise):
    """Only those who were admitted have a diagnosis, which stands on their first event."""
    return [
        [("Register", {"diagnosis": "ab"[case % 2]}), "Test", "Admit"]
        if case % 3
        else ["Register", "Test", *otherwise]
        for case in range(150)
    ]


def test_a_value_that_only_cases_with_one_outcome_have():
    lint = lints(visits([]))["hindsight"]
    assert "`diagnosis`" in lint.message
    assert 'known: { diagnosis: after("Admit") }' in lint.hint
    assert not lints(visits([]), known={"diagnosis": {"kind": "after", "activities": ["Admit"]}})


def test_a_missing_value_with_a_step_of_its_own_is_a_rule():
    assert not lints(visits(["Reject"]))


def test_a_value_that_its_own_step_sets_is_no_hindsight():
    assert not lints(
        [["Register", ("Send", {"fee": 5}), "Collect"] if n % 2 else ["Register"] for n in range(100)]
    )


def test_a_value_that_open_cases_lack():
    traces = [[("A", {"grade": n % 2}), "BD"[n % 2], "C"] if n < 100 else ["A", "B"] for n in range(140)]
    assert "grade: end" in lints(traces, finished={"call": "has", "args": [{"value": "C"}]})["hindsight"].hint


@pytest.mark.parametrize(("name", "kinds"), [("Final status", ["hindsight"]), ("segment", [])])
def test_a_case_attribute_that_is_named_as_an_outcome_and_tells_it(name, kinds):
    traces = [[(each, {name: "pq"[n % 2]}) for each in ("A", "XY"[n % 2])] for n in range(100)]
    assert list(lints(traces)) == kinds


def test_held_out_cases_that_end_differently():
    traces = ["AX", "AY"] * 200 + ["AX"] * 100
    lint = lints(traces, holdout={"kind": "latest"})["holdout"]
    assert lint.message == "100% of the held-out cases end with `X`, against 50% in training"
    assert not lints(traces, holdout={"kind": "random"})


def test_one_warning_for_all_thin_branches():
    (lint,) = mined(log_of(["AX"] * 40 + ["AY"] * 29 + ["AZ"] * 12)).warnings
    assert lint.kind == "few_samples"
    assert lint.message.endswith("`Z` after A (12), `Y` after A (29)")


def test_the_diagnosis_in_the_sepsis_log(shared):
    warnings = mined(read_log(shared / "data/logs/sepsis.xes.gz")).warnings
    assert [each.message.split()[0] for each in warnings if each.kind == "hindsight"] == ["`Diagnose`"]
