from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from caseloom.runtimes import load, notes
from caseloom.runtimes.durations.steps import predicted_steps
from caseloom.runtimes.errors import DataError, ModelError
from caseloom.runtimes.logs.states import States
from caseloom.runtimes.models.duration_options import Linear, Mean, Rcpmf
from caseloom.runtimes.models.expressions import Column, call
from caseloom.runtimes.models.log_options import End
from tests.runtimes.durations.support import as_log, events, from_events, from_rows, orders, rmse
from tests.support import files_of

EVENTS = events()
HELD_OUT = EVENTS[480:]
HOURS = (pl.col("time") - pl.col("start")).dt.total_seconds() / 3600


@pytest.fixture(scope="module")
def auto():
    return from_events(EVENTS)


def after(rows, position):
    log = as_log(rows, holdout=None)
    return States(log, np.arange(log.cases.height), np.full(log.cases.height, position))


def test_the_defaults_are_hours_by_resource_activity_and_season(auto):
    assert auto.errors["actual"].to_list() == pytest.approx(HELD_OUT.select(HOURS).to_series().to_list())
    actor, item, context = (set(each.levels) for each in auto.model.fitted.bands[0].encoding.roles)
    assert (actor, item) == ({"quick", "slow"}, {"call", "check"})
    assert context == {"winter", "spring", "summer", "autumn"}


def test_work_of_minutes_is_estimated_as_well_as_work_of_days(auto):
    rows = auto.model.apply(HELD_OUT)
    errors = rows.group_by("activity").agg((pl.col("estimate") / HOURS - 1).abs().mean())
    assert errors["estimate"].max() < 0.05
    assert np.allclose(rows.select(pl.sum_horizontal("^.*_part$")).to_series(), rows["estimate"])
    assert rows.filter(activity="build")["item_part"].min() > 20


def test_a_loaded_model_reproduces_the_scores(auto, tmp_path):
    auto.save(tmp_path)
    rows = load(tmp_path).apply(HELD_OUT)
    assert rmse(rows["estimate"], rows.select(HOURS).to_series()) == pytest.approx(auto.metrics.rmse)


def test_held_out_cases_do_not_change_the_models_bytes(auto, tmp_path):
    others = HELD_OUT.filter(pl.col("activity") != "check").with_columns(
        pl.col("time") + timedelta(minutes=9), resource=pl.lit("temp")
    )
    auto.model.save(tmp_path / "same")
    from_events(pl.concat([EVENTS[:480], others])).model.save(tmp_path / "changed")
    assert files_of(tmp_path / "same") == files_of(tmp_path / "changed")


def test_an_estimate_knows_nothing_of_the_activitys_end_or_of_later_events():
    rows = EVENTS.with_columns(billed=HOURS)
    model = from_events(rows).model
    changed = rows.filter(pl.col("activity") != "check").with_columns(
        pl.when(activity="build").then(pl.col(name) + more).otherwise(name)
        for name, more in (("time", timedelta(days=100)), ("billed", 2400))
    )
    before, now = (model.apply(each).filter(activity="build")["estimate"] for each in (rows, changed))
    assert before.equals(now)


def test_named_features_are_the_events_own_unless_known_later():
    rows = EVENTS.with_columns(planned=HOURS)
    options = {"model": Linear(), "features": ("planned",)}
    assert from_events(rows, **options).metrics.rmse < 0.01
    assert from_events(rows, {"known": {"planned": End()}}, **options).metrics.rmse > 10


def test_an_actor_or_context_that_is_known_later_is_not_read():
    reading = {"known": {"size": End()}}
    result = from_events(EVENTS, reading, model=Rcpmf(), actor="size", context=Column(column="size"))
    assert [each.levels for each in result.model.fitted.bands[0].encoding.roles][::2] == [(), ()]
    with pytest.raises(DataError, match="whole case"):
        from_events(EVENTS, context=call("length"))


def test_new_activities_one_event_cases_and_absent_columns(auto):
    new = EVENTS[:2].select("time", case=pl.Series(["a", "b"]), activity=pl.Series(["build", "polish"]))
    with notes.collected() as remarks:
        rows = auto.model.apply(new)
    assert 25 < rows["estimate"][0] < 50
    assert np.isfinite(rows.select("estimate", "low", "high").to_numpy()).all()
    assert {"1 row has a new item", "2 rows have no actor"} <= {each.split(",")[0] for each in remarks}


@pytest.mark.parametrize("reading", [{}, {"start": "start", "time": "time"}], ids=["found", "named"])
def test_work_that_has_not_ended_gets_the_same_estimate(reading):
    """Work that starts late in the day takes longer, so the estimate depends on the start."""
    rows = EVENTS.with_columns(time=pl.col("start") + pl.duration(seconds=pl.col("start").dt.hour() + 1))
    model = from_events(rows, reading, model=Linear()).model
    assert model.apply(rows.drop("time")).equals(model.apply(rows).drop("time"))


def test_events_that_lack_a_start_or_end_before_it_are_left_out():
    start = pl.when(activity="call").then(None).when(case="c000").then(pl.col("time") + timedelta(1))
    result = from_events(EVENTS.with_columns(start=start.otherwise("start")), model=Mean())
    assert result.notes[0] == "162 rows with no duration were not learned from"


def test_a_log_without_times_needs_a_target():
    rows, reading = EVENTS.select(pl.exclude("start", "time"), cost=HOURS), {"time": None}
    with pytest.raises(DataError, match="no times"):
        from_events(rows, reading)
    assert from_events(rows, reading, target="cost").metrics.rmse < 1


@pytest.mark.parametrize("rows", [EVENTS, EVENTS.drop("start")], ids=["starts", "only ends"])
def test_remaining_time_is_the_work_and_the_waiting_ahead(rows, tmp_path):
    from_events(rows).model.save(tmp_path)
    model, states = load(tmp_path), after(rows[480:], 1)
    hours = model.remaining_seconds(states, [["build", "check"]] * 40) / 3600
    # Nobody knows yet whose hand it will be, so the work is 1.25 times that of the quick one.
    expected = np.where(HELD_OUT["size"][::3] == "large", 2, 1) * 1.25 * 20.2 + 13
    assert hours == pytest.approx(expected, rel=0.06)


def test_remaining_time_ignores_later_events(auto):
    suffixes = [["build", "check", "build"][: number % 4] for number in range(40)]
    whole = auto.model.remaining_seconds(after(HELD_OUT, 1), suffixes)
    assert (whole == auto.model.remaining_seconds(after(HELD_OUT[::3], 1), suffixes)).all()
    assert whole[0] == 0 < whole[1] < whole[2] < whole[3]


def test_overlapping_work_is_not_counted_twice():
    calls = EVENTS.filter(activity="call")
    parallel = [
        calls.with_columns(activity=pl.lit(name), start="time", time=pl.col("time") + timedelta(hours=hours))
        for name, hours in (("left", 10), ("right", 11))
    ]
    rows = pl.concat([calls, *parallel])
    seconds = from_events(rows, model=Rcpmf()).model.remaining_seconds(
        after(rows, 1), [["left", "right"]] * 200
    )
    assert seconds / 3600 == pytest.approx(11, abs=0.1)


def test_remaining_time_on_another_log_and_before_any_event(auto):
    bare = EVENTS[:3].select("case", "activity", "time")
    assert 40 < auto.model.remaining_seconds(after(bare, 0), [["call", "build", "new"]])[0] / 3600 < 70
    assert auto.model.remaining_seconds(after(bare, 3), [[]]).tolist() == [0]


def test_predicted_steps_go_on_from_the_prefix():
    steps, owner = predicted_steps(after(EVENTS[:9], 2), [["check", "build", "check"], [], ["call"]])
    assert owner.tolist() == [0, 0, 0, 2]
    assert steps.previous.to_list() == ["build", "check", "build", "build"]
    assert steps.repeats.to_list() == [0, 1, 1, 1]


def test_only_activities_durations_add_up_to_a_remaining_time():
    costs = from_events(EVENTS.with_columns(cost=HOURS), target="cost", model=Mean())
    for result in (costs, from_rows(orders(50), model=Mean())):
        with pytest.raises(ModelError, match="no remaining time"):
            result.model.remaining_seconds(after(EVENTS[:3], 1), [["build"]])
