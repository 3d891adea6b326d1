"""What rules may read, and which of them may route a case."""

import pytest

from caseloom.runtimes.errors import DataError, UnknownNameError
from caseloom.runtimes.models.cycles import idle_cycle
from tests.runtimes.decisions.support import log_of, mined, process_of, rules_of

CHOICE = process_of("a A b", "b X z", "b Y z")
THREE_WAYS = process_of("a A b", "b X z", "b Y z", "b Z z")
TWO_WAYS_IN = process_of("a A b", "a B b", "b X z", "b Y z")


def by_value(cases=200, name="n"):
    return [[("A", {name: case % 10}), "X" if case % 10 < 4 else "Y"] for case in range(cases)]


def automated(*arguments, **options):
    return [each for (each,) in rules_of(mined(*arguments, **options), "automated")]


def test_the_figures_of_a_rule():
    traces = by_value()
    traces[0][1] = traces[1][1] = "Y"
    first, _ = rules_of(mined(log_of(traces), CHOICE), "samples", "accuracy", "frequency", "anomaly")
    assert first == (80, 0.975, 0.4, round(1 - 2 * 0.975 * 0.4 / 1.375, 4))
    assert automated(log_of(traces), CHOICE) == [False, True]
    assert automated(log_of(traces), CHOICE, automate=0.95) == [True, True]


def test_a_rule_needs_thirty_samples():
    assert automated(log_of(by_value(70)), CHOICE) == [False, True]
    assert automated(log_of(by_value(80)), CHOICE) == [True, True]


def test_no_branch_is_lost():
    traces = by_value(1000)
    assert automated(log_of(traces), THREE_WAYS) == [False, False]
    traces[9][1] = "Z"
    assert automated(log_of(traces), THREE_WAYS) == [True, False]


def test_a_person_decides_after_a_manual_activity_and_at_an_unfree_choice():
    assert automated(log_of(by_value()), CHOICE, manual=("A",)) == [False, False]
    unfree = process_of("a A bc", "bc X z", "b Y d", "cd - z")
    assert automated(log_of(by_value()), unfree)[:2] == [False, False]
    with pytest.raises(UnknownNameError, match="`Q`"):
        mined(log_of(by_value()), CHOICE, manual=("Q",))


def test_no_loop_turns_without_a_person():
    process = process_of("a A b", "b X c", "b - c", "c - b", "c E z")
    traces = [[("A", {"n": case % 2}), *["X", "X"] * (case % 2), "E"] for case in range(200)]
    result = mined(log_of(traces), process)
    assert result.metrics.accuracy == 1
    assert 0 < result.metrics.automated < 1
    assert idle_cycle(result.model) is None


def test_the_three_table_modes():
    traces = [
        [("A", {"own": case % 4 // 2, "both": 0}), "XY"[case % 4 // 2]]
        if case % 2
        else [("B", {"both": case % 4 // 2}), "YX"[case % 4 // 2]]
        for case in range(400)
    ]
    log = log_of(traces)

    def tables(mode):
        result = mined(log, TWO_WAYS_IN, tables=mode, features=("attributes",))
        return result, {each.name: set(each.inputs) for each in result.model.decisions["after_A_or_B"].tables}

    assert tables("merged")[1] == {"after A or B": {"own", "both"}}
    assert tables("shared")[1] == {"after A or B": {"both"}}
    result, found = tables("per_predecessor")
    assert found == {
        "after A or B, from A": {"predecessor", "own"},
        "after A or B, from B": {"predecessor", "both"},
    }
    table = result.model.decisions["after_A_or_B"].table
    assert table.rule_for({"predecessor": "B", "both": 1}).then["next"] == "X"
    assert not table.rule_for({"predecessor": "New"}).then["automated"]


def test_the_first_choice_sees_the_first_event_only_if_asked():
    log = log_of([[("XY"[case % 2], {"n": case % 2}), "E"] for case in range(100)])
    process = process_of("a X b", "a Y b", "b E z")
    assert mined(log, process).metrics.rules == 1
    assert mined(log, process, initial="first_event").metrics.accuracy == 1


@pytest.mark.parametrize("name", ["org:resource", "customer id"])
def test_the_resource_and_identifiers_are_read_only_if_used(name):
    log = log_of(by_value(name=name))
    result = mined(log, CHOICE)
    assert result.metrics.rules == 1
    assert name in result.notes[0]
    assert mined(log, CHOICE, use=(name.upper(),)).metrics.accuracy == 1


@pytest.mark.parametrize(
    ("reading", "options"),
    [
        ({}, {"ignore": ("n",)}),
        ({}, {"features": ("counts",)}),
        ({"private": ("n",)}, {}),
        ({"known": {"n": {"kind": "end"}}}, {}),
        ({"known": {"n": {"kind": "after", "activities": ("X", "Y")}}}, {}),
    ],
)
def test_an_attribute_can_be_kept_from_the_rules(reading, options):
    assert mined(log_of(by_value(), **reading), CHOICE, **options).model.variables == {}


def test_elapsed_time_is_read_on_request():
    process = process_of("a A b", "b W b", "b B c", "c X z", "c Y z")
    log = log_of([["A", *"W" * (case % 4), "B", "XY"[case % 4 > 1]] for case in range(200)])
    assert ("elapsed > 10000", "Y") in rules_of(mined(log, process, features=("elapsed",)))
    with pytest.raises(DataError, match="`start` column"):
        mined(log, process, features=("duration",))


def test_the_prefix_gives_way_to_counts_that_tell_the_same():
    process = process_of("a A b", "b W b", "b V b", "b B c", "c X z", "c Y z")
    ways = ["", "W", "V", "WV", "WWV", "VV"]
    log = log_of([["A", *way, "B", "XY"["W" in way and "V" in way]] for way in ways * 50])
    assert set(mined(log, process).model.decisions["after_B"].table.inputs) == {'count("W")', 'count("V")'}


def test_many_prefixes_make_one_short_pattern(tmp_path):
    orders = ["PQRS", "PQSR", "PRQS", "QPRS", "QRPS", "RPQS", "SPQR", "SQPR", "SRQP", "RQPS", "QSPR", "PSQR"]
    process = process_of("a A bcde", "b P f", "c Q g", "d R h", "e S i", "fghi B j", "j X z", "j Y z")
    log = log_of([["A", *order, "B", "XY"[order.index("P") < order.index("Q")]] for order in orders * 20])
    result = mined(log, process)
    pattern = '"A > (Q > P > R > S | Q > R > P > S | Q > S > P > R | 3 more) > B"'
    assert sorted(rules_of(result)) == [(f"prefix != {pattern}", "Y"), (f"prefix == {pattern}", "X")]
    result.save(tmp_path)
    assert (tmp_path / "prefixes.csv").read_text().count("A > S > R > Q > P > B") == 2


def test_a_process_with_no_choice_has_no_rule(tmp_path):
    result = mined(log_of(["AB"] * 3), compare=("forest",))
    assert result.metrics.values() == {"tables": 0, "rules": 0} | dict.fromkeys(
        ("accuracy", "baseline", "automated", "automated_accuracy", "forest_accuracy")
    )
    result.save(tmp_path)
    assert (tmp_path / "drift.csv").read_text() == "table,period,next,samples,share,accuracy\n"


def test_a_choice_that_no_case_reaches_is_left_to_a_person():
    process = process_of("a A z", "a B b", "b X z", "b Y z")
    result = mined(log_of(["A"]), process, tables="per_predecessor", compare=("forest",))
    assert rules_of(result, "samples", "automated") == [(1, False), (0, False)]
