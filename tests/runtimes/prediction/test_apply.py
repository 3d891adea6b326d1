import json
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from caseloom.runtimes import load, notes
from caseloom.runtimes.errors import DataError, ModelError
from caseloom.runtimes.models.predictor_options import NGram, PredictorOptions
from caseloom.runtimes.prediction import learn_predictor
from tests.runtimes.prediction.support import BEGIN, every_prefix, frame_of, held_out, learn, log_of, orders


def running(*activities, amount=80):
    return frame_of(activities).with_columns(amount=amount, channel=pl.lit("web"), resource=pl.lit("p"))


def test_the_columns_agree_with_each_other(predictor, frame):
    cases = every_prefix(held_out(frame))
    rows = predictor.model.apply(cases)
    assert rows.columns == ["case", "next", "probability", "suffix", "remaining_days", "breach_probability"]
    assert rows["next"].to_list() == [next(iter(json.loads(each)), None) for each in rows["suffix"]]
    assert rows.filter(pl.col("next").is_null())["remaining_days"].unique().to_list() == [0]
    assert_frame_equal(predictor.model.next_activities(cases), rows[:, :3], abs_tol=2e-4)


def test_a_case_gets_the_same_prediction_alone(predictor, frame):
    cases = every_prefix(held_out(frame))
    together = predictor.model.apply(cases)
    for row in range(0, together.height, 97):
        alone = predictor.model.apply(cases.filter(case=together["case"][row]))
        assert_frame_equal(alone, together[row], abs_tol=2e-4)


def test_what_the_model_never_saw_gets_a_fallback_and_a_note(predictor):
    strange = frame_of(["receive"], ["wonder"], ["receive", "check", "wonder", "approve", "audit", "ponder"])
    with notes.collected() as remarks:
        rows = predictor.model.apply(strange.with_columns(channel=pl.lit("pigeon")).to_pandas())
    assert rows["next"].gather([0, 2]).to_list() == ["check", "ship"]
    assert np.isfinite(rows.select("probability", "remaining_days", "breach_probability").to_numpy()).all()
    assert "the data has no `amount`, `resource`" in remarks[0]
    assert (
        remarks[1] == "the model passes over 3 events of activities that it has not seen: `ponder`, `wonder`"
    )
    assert remarks[2:] == ["new or rare values count as one other value in `channel` (3 cases)"]


def test_extreme_numbers_give_finite_results(predictor):
    cases = frame_of(["receive"], ["receive"], ["receive"]).with_columns(
        amount=pl.Series([1e300, -1e300, None])
    )
    rows = predictor.model.apply(cases)
    assert np.isfinite(rows.select("probability", "remaining_days", "breach_probability").to_numpy()).all()


def test_an_attribute_shapes_later_steps_and_the_time(default):
    small, large = (
        default.model.apply(running("receive", amount=each)).row(0, named=True) for each in (10, 90)
    )
    assert json.loads(small["suffix"]) == ["check", "approve", "ship", "bill"]
    assert json.loads(large["suffix"]) == ["check", "approve", "audit", "ship", "bill"]
    assert (small["remaining_days"], large["remaining_days"]) == pytest.approx((4.4, 10.1), abs=0.9)
    assert small["breach_probability"] < 0.1 < 0.6 < large["breach_probability"]


def test_as_of_leaves_out_later_events(predictor, frame):
    moment = BEGIN + timedelta(days=30)
    with notes.collected() as remarks:
        rows = predictor.model.apply(frame, as_of=moment.isoformat())
    assert_frame_equal(rows, predictor.model.apply(frame.filter(pl.col("time") <= moment), as_of=moment))
    later = frame.filter(pl.col("time") > moment).height
    assert remarks == [
        f"left out {later:,} events after 2024-01-31 00:00:00+00:00, and so 255 cases that had not begun"
    ]


def test_no_idle_time_changes_nothing(predictor):
    case = running("receive", "check")
    assert_frame_equal(predictor.model.apply(case, as_of="2024-01-02"), predictor.model.apply(case))


def test_idle_time_counts(default):
    case = running("receive", "check", "approve")
    rows = pl.concat(default.model.apply(case, as_of=BEGIN + timedelta(days=day)) for day in (2, 6, 9))
    assert rows["remaining_days"][0] - 1.5 > rows["remaining_days"][1] > 3
    assert rows["breach_probability"][0] < rows["breach_probability"][1] < rows["breach_probability"][2] == 1


def test_a_long_wait_points_to_the_slow_step():
    slow = pl.when(pl.col("activity") == "c").then(timedelta(days=20)).otherwise(timedelta(0))
    frame = frame_of(*["ab", "ab", "ab", "ac"] * 30).with_columns(time=pl.col("time") + slow)
    model = learn(frame, model=NGram()).model
    assert [
        model.apply(frame_of("a"), as_of=day)["next"].item() for day in ("2024-01-01T06:00", "2024-01-10")
    ] == ["b", "c"]


@pytest.mark.parametrize("age", [1, 3, 6])
def test_warnings_are_calibrated_at_any_moment(default, age):
    """Every case is moved to begin at the same time, and those that still run at some age are asked about."""
    cases = orders(2000, seed=1).with_columns(time=pl.col("time") - pl.col("time").min().over("case") + BEGIN)
    cases = cases.filter(pl.col("time").max().over("case") > BEGIN + timedelta(days=age))
    late = cases.group_by("case").agg(late=pl.col("time").max() > BEGIN + timedelta(days=8))
    rows = default.model.apply(cases, as_of=BEGIN + timedelta(days=age)).join(late, on="case")
    chance = pl.col("breach_probability")
    gaps = rows.group_by((chance * 5).floor()).agg(gap=(chance - pl.col("late")).sum().abs())
    assert gaps["gap"].sum() / rows.height < 0.06


def test_a_stopped_clock_settles_the_warning():
    model = learn(frame_of(*["abc", "abbbbc"] * 20), until="b", deadline=timedelta(days=2)).model
    rows = model.apply(frame_of("ab", "aaaab"), as_of="2030-01-01")
    assert rows.select("remaining_days", "breach_probability").rows() == [(0, 0), (0, 1)]


def test_a_time_without_an_offset_is_in_the_logs_zone():
    log = log_of(frame_of(*["abc"] * 8), zone="Asia/Tokyo")
    model = learn_predictor(log, PredictorOptions(model=NGram())).model
    moments = ("2024-01-01T23:59", "2024-01-01T15:00Z", datetime(2024, 1, 2))
    assert [model.apply(frame_of("abc"), as_of=each)["next"].item() for each in moments] == ["b", "c", "c"]


@pytest.mark.parametrize(
    ("moment", "message"), [("soon", "`soon` is not a time"), ("0001-01-01", "no event up to")]
)
def test_a_bad_as_of_is_an_error(default, moment, message):
    with pytest.raises(DataError, match=message):
        default.model.apply(running("receive"), as_of=moment)


@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-9])]
)
def test_a_damaged_model_is_an_error(default, tmp_path, damage):
    default.save(tmp_path)
    damage(tmp_path / "model.safetensors")
    with pytest.raises(ModelError, match="damaged"):
        load(tmp_path)
