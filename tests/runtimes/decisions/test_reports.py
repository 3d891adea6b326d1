"""The rows of `apply`, and the report files, which must agree with them."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from caseloom.runtimes import load, notes
from caseloom.runtimes.logs import read_log
from tests.planted import planted_log
from tests.runtimes.decisions.support import frame_of, log_of, mined, process_of

CHOICE = process_of("a A b", "b X z", "b Y z")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, events = tmp_path_factory.mktemp("routing"), planted_log(500, with_chance=True)
    result = mined(read_log(events))
    result.save(folder)
    position = pl.int_range(1, pl.len() + 1).over("case")
    rows = load(folder).apply(events).join(events.with_columns(position=position), ["case", "position"])
    return folder, result, rows.with_columns(right=pl.col("predicted") == pl.col("actual"))


def test_apply_reproduces_the_metrics_and_the_rules_figures(built):
    folder, result, rows = built
    is_held_out = pl.col("case").is_in(result.scored.cases["case"].implode())
    assert rows.filter(is_held_out)["right"].mean() == pytest.approx(result.metrics.accuracy)
    training = rows.filter(~is_held_out)
    usual = training.group_by("table").agg(usual=pl.col("actual").mode().first())
    tested = rows.filter(is_held_out).join(usual, "table")
    assert (tested["usual"] == tested["actual"]).mean() == pytest.approx(result.metrics.baseline)
    figures = training.group_by("table", "rule").agg(
        samples=pl.len(), accuracy=pl.col("right").mean().round(4)
    )
    written = pl.read_csv(folder / "rules.csv").select(figures.columns)
    assert_frame_equal(figures, written, check_row_order=False, check_dtypes=False)


def test_by_predecessor(built):
    folder, _, rows = built
    counts = rows.group_by("table", predecessor="activity", next="actual").agg(samples=pl.len())
    share = pl.col("samples") / pl.col("samples").sum().over("table", "predecessor")
    written = pl.read_csv(folder / "by_predecessor.csv")
    assert_frame_equal(
        counts.with_columns(share=share.round(4)), written, check_row_order=False, check_dtypes=False
    )


def test_drift(built):
    folder, _, rows = built
    rows = rows.with_columns(period=pl.col("time").dt.truncate("2d").dt.to_string("%F"))
    counts = rows.group_by("table", "period", next="actual").agg(samples=pl.len())
    periods = rows.group_by("table", "period").agg(all=pl.len(), accuracy=pl.col("right").mean().round(4))
    expected = counts.join(periods, ["table", "period"]).with_columns(
        share=(pl.col("samples") / pl.col("all")).round(4)
    )
    written = pl.read_csv(folder / "drift.csv")
    assert_frame_equal(expected.select(written.columns), written, check_row_order=False, check_dtypes=False)
    assert 10 <= written["period"].n_unique() <= 18
    assert written.filter(table="after File")["period"].is_sorted()


def test_without_times_periods_go_by_the_order_of_cases():
    drift = mined(log_of(["AX"] * 60 + ["AY"] * 60, time=None), CHOICE).reports["drift.csv"]
    assert drift.select("period", "next").rows() == [
        (f"case {n + 1}", "XY"[n >= 60]) for n in range(0, 120, 10)
    ]


def test_a_rare_rule_has_five_examples_and_private_ids_stay_out():
    traces = [[("A", {"n": case % 30}), "Y" if case % 30 else "X"] for case in range(600)]
    examples = mined(log_of(traces), CHOICE).reports["rare_rules.csv"]
    assert examples.rows() == [("after A", 1, f"c{case}", 1) for case in range(0, 150, 30)]
    examples = mined(log_of(traces, private=("case",)), CHOICE).reports["rare_rules.csv"]
    assert examples["case"].to_list() == ["1", "31", "61", "91", "121"]


def test_apply_explains_open_new_and_stray_cases():
    traces = [[("A", {"kind": "pq"[case % 2]}), "XY"[case % 2]] for case in range(100)]
    finished = {"call": "not", "args": [{"call": "ends_with", "args": [{"value": "A"}]}]}
    model = mined(log_of(traces, finished=finished), CHOICE).stored
    with notes.collected() as remarks:
        rows = model.apply(frame_of([[("A", {"kind": "q"})], ["A", "Y"], ["Q"]]))
    assert rows.select("case", "position", "predicted", "actual").rows() == [
        ("c0", 1, "Y", None),
        ("c1", 1, "Y", "Y"),
    ]
    assert rows["reason"][0].endswith('100% of 50 decisions went to Y. Here kind is "q".')
    assert rows["reason"][1].endswith("Here kind is missing.")
    assert "1 case left the process" in remarks[-1]
    with notes.collected() as remarks:
        assert model.apply(frame_of(["AX"])).height == 1
    assert "`kind`" in remarks[0]
