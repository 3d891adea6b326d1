from datetime import UTC, datetime

import numpy as np
import pytest

from caseloom.runtimes.errors import DataError, UnknownNameError
from caseloom.runtimes.logs.states import States
from tests.runtimes.logs.support import CLAIMS, cases_where, traces


def test_defaults(log_of):
    log = log_of(CLAIMS)
    assert list(traces(log)) == ["c3", "c1", "c2", "c4", "c5"]
    assert log.metrics.values() == {"cases": 5, "open_cases": 1, "events": 12, "activities": 4, "variants": 5}
    assert (log.resource, log.case_attributes) == ("Resource", ["region", "vip"])
    assert cases_where(log, "held_out") == cases_where(log, "finished", False) == ["c4"]


def test_columns_can_be_named(log_of):
    text = "n,what,how,from,to,who\n1,Call,out,2024-01-01,2024-01-03,7\n1,Mail,in,2024-01-02,2024-01-02,8\n"
    log = log_of(text, "case: N, activity: [what, how], start: `from`, time: `to`, resource: who")
    assert traces(log) == {"1": ["Mail+in", "Call+out"]}
    assert log.events["start"][1] == datetime(2024, 1, 1, tzinfo=UTC)
    assert log.events[log.resource].to_list() == ["8", "7"]


def test_no_time_keeps_file_order(log_of):
    log = log_of("case,activity,time\n1,B,2024-01-02\n1,A,2024-01-01\n", "time: none")
    assert traces(log) == {"1": ["B", "A"]}
    assert not log.has_times


@pytest.mark.parametrize(
    ("option", "expected", "note"),
    [
        ('events: activity != "Open"', ["c3", "c1", "c2", "c5"], "`events` left out 5 events"),
        ('events: Timestamp < date("2024-01-01")', ["c1", "c5"], "`events` left out 9 events"),
        ("events: big, derive: { big: latest(amount) > 350 }", ["c4", "c5"], "`events` left out 9 events"),
        ('cases: has("Check")', ["c3", "c1"], "`cases` left out 3 cases"),
        ('cases: region == "north" and length() < 3', ["c2"], "`cases` left out 4 cases"),
        ('cases: starts_with("Open") and ends_with("Pay")', ["c3", "c1", "c5"], "`cases` left out 2 cases"),
        ('cases: started() >= date("2024-03-01")', ["c3", "c4"], "`cases` left out 3 cases"),
        ('cases: count("Check") == 2 or first(amount) > 450', ["c1", "c5"], "`cases` left out 3 cases"),
    ],
)
def test_filters(log_of, option, expected, note):
    log = log_of(CLAIMS, option)
    assert (list(traces(log)), log.notes) == (expected, (note,))
    assert log.metrics.cases == len(expected)


@pytest.mark.parametrize(
    ("option", "expected"),
    [("all", []), ('ends_with("Pay")', ["c2", "c4"]), ("idle() > 130d", ["c3", "c4"])],
)
def test_finished(log_of, option, expected):
    assert cases_where(log_of(CLAIMS, f"finished: {option}"), "finished", False) == expected


def test_other_options_use_the_new_names(log_of):
    log = log_of(CLAIMS, 'rename: { "Pay": "Close", "Reject": "Close" }, cases: ends_with("Close")')
    assert log.activities == ("Check", "Close", "Open")
    assert log.metrics.cases == 4


def test_derived_columns_look_back_only(log_of):
    log = log_of(
        CLAIMS, 'derive: { twice: latest(amount) * 2, was: first(verdict), n: count("Check"), m: n + 1 }'
    )
    assert log.events.filter(case="c1").select("twice", "was", "n", "m").rows() == [
        (200, None, 0, 1),
        (301, "fraud", 1, 2),
        (301, "fraud", 2, 3),
        (301, "fraud", 2, 3),
    ]


def test_calendar_functions_use_the_zone_or_each_offset(log_of):
    def first_of_c1(options):
        log = log_of(CLAIMS, "derive: { m: month(time), h: hour(time) }\n" + options)
        return log.events.filter(case="c1").select("m", "h").row(0)

    assert first_of_c1("") == (1, 0)
    assert first_of_c1('zone: "America/New_York"') == (12, 18)


def test_known_binds_an_attribute_and_what_is_derived_from_it(log_of):
    log = log_of(
        CLAIMS,
        'known: { verdict: after("Pay"), region: end }, derive: { bad: verdict == "fraud", n: length() }',
    )
    states = States(log, np.ones(5, np.int64), np.arange(5))
    assert states.latest("verdict").to_list() == [None] * 4 + ["fraud"]
    assert states.latest("bad").to_list() == [None] * 4 + [True]
    assert states.latest("region").to_list() == states.latest("n").to_list() == [None] * 5
    assert states.latest("amount").to_list() == [None, 100, 150.5, 150.5, 150.5]
    assert states.latest("vip").to_list() == [False] * 5


def test_private_columns_serve_filters_and_then_go(log_of):
    log = log_of(
        CLAIMS, 'private: [region, resource, `Case ID`], derive: { up: region == "north" }, cases: up'
    )
    assert log.attributes == ["amount", "verdict", "vip", "up"]
    assert (log.resource, list(traces(log))) == (None, ["1", "2"])


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("latest(40%)", ["c3", "c4"]),
        ("last(40%)", ["c4", "c5"]),
        ("none", []),
        ("latest(99%)", ["c3", "c1", "c2", "c4"]),
    ],
)
def test_ordered_holdouts(log_of, option, expected):
    log = log_of(CLAIMS, f"holdout: {option}")
    assert cases_where(log, "held_out") == expected
    assert log.training.cases.height == 5 - len(expected)
    assert log.scoring.cases.height == (len(expected) or 5)


def test_shuffled_holdouts_depend_on_the_seed_and_not_on_file_order(log_of):
    rows = [f"{number},A,2024-01-01\n" for number in range(100)]

    def held_out(option, rows=rows):
        return set(
            cases_where(log_of("case,activity,time\n" + "".join(rows), f"holdout: {option}"), "held_out")
        )

    assert len(held_out("random(30%)")) == 30
    assert held_out("random(30%)") == held_out("random(30%)", rows[::-1]) != held_out("random(30%, seed: 1)")
    folds = [held_out(f"fold({number}, of: 4)") for number in (1, 2, 3, 4)]
    assert [len(fold) for fold in folds] == [25] * 4
    assert len(set().union(*folds)) == 100


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("events: amount > 9000", "keeps no event"),
        ("cases: length() > 9", "keeps no case"),
        ("cases: amount > 1", r"write `first\(amount\)`"),
        ("events: region > 1", r"cannot take `region` \(text\)"),
        ("derive: { region: 1 }", "already a column `region`"),
        ("private: [Activity]", "cannot be private"),
        ("time: none, cases: idle() > 1d", "needs a log with times"),
    ],
)
def test_options_that_do_not_suit_the_data(log_of, option, message):
    with pytest.raises(DataError, match=message):
        log_of(CLAIMS, option)


@pytest.mark.parametrize(
    ("option", "meant"),
    [
        ("private: [regoin]", "region"),
        ("known: { verdikt: end }", "verdict"),
        ("types: { amont: text }", "amount"),
        ('known: { verdict: after("Chek") }', "Check"),
        ('rename: { "Opne": "New" }', "Open"),
        ('events: count("Rejct") == 0', "Reject"),
        ('finished: has("Payy")', "Pay"),
    ],
)
def test_misspelled_names(log_of, option, meant):
    with pytest.raises(UnknownNameError, match=f"did you mean `{meant}`"):
        log_of(CLAIMS, option)
