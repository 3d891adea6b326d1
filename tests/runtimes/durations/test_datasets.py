import numpy as np
import polars as pl
import pytest

from caseloom.runtimes import load, notes
from caseloom.runtimes.errors import DataError, LimitError, ModelError
from caseloom.runtimes.models.base import Auto
from caseloom.runtimes.models.duration_options import (
    Boosted,
    Knn,
    Linear,
    Mean,
    MovingAverage,
    Rcpmf,
    Smoothing,
    Svr,
)
from caseloom.runtimes.models.expressions import Column, call
from caseloom.runtimes.models.log_options import LatestBy, Random
from tests.runtimes.durations.support import BULK, PACE, from_rows, orders, rmse
from tests.support import files_of

ROWS = orders()
MODELS = [Auto(), Rcpmf(), Mean(), MovingAverage(), Smoothing(), Knn(), Linear(), Svr(), Boosted(trees=60)]
each_model = pytest.mark.parametrize("model", MODELS, ids=[each.kind for each in MODELS])
PARTS = pl.col("^.*_part$")


@pytest.fixture(scope="module")
def auto():
    return from_rows(ROWS, compare=(Linear(),))


def test_auto_comes_close_to_the_noise(auto):
    assert auto.metrics.rmse < 1.1
    assert auto.metrics.linear_rmse > 6


def test_parts_recover_the_planted_effects(auto):
    rows = auto.model.apply(ROWS)
    planted = {
        "actor": PACE[ROWS["who"]],
        "item": BULK[ROWS["what"].str.slice(5).cast(int)],
        "context": 4 * (ROWS["shift"] == "night").to_numpy(),
        "features": 2 * ROWS["weight"].to_numpy() - 3 * (ROWS["kind"] == "rush").to_numpy(),
        "pair": np.zeros(ROWS.height),
    }
    for name, effect in planted.items():
        assert rmse(rows[f"{name}_part"], effect - effect.mean()) < 0.5, name


@each_model
def test_a_loaded_model_reproduces_the_scores(model, tmp_path):
    result = from_rows(ROWS[:500], model=model, time="placed")
    result.save(tmp_path)
    rows = load(tmp_path).apply(ROWS[400:500].drop("days").to_pandas()).with_columns(ROWS["days"][400:500])
    assert rmse(rows["estimate"], rows["days"]) == pytest.approx(result.metrics.rmse)
    assert (rows["estimate"] - rows["days"]).abs().mean() == pytest.approx(result.metrics.mae)
    assert rows["days"].is_between(rows["low"], rows["high"]).mean() == result.metrics.coverage
    assert rows["estimate"].is_between(rows["low"], rows["high"]).all()
    assert np.allclose(rows.select(pl.sum_horizontal(PARTS)).to_series(), rows["estimate"])
    assert pl.read_csv(tmp_path / "errors.csv").equals(
        rows.select("estimate", "low", "high").insert_column(0, rows["days"].alias("actual"))
    )


@each_model
def test_held_out_rows_do_not_change_the_models_bytes(model, tmp_path):
    others = orders(500, seed=1)[400:].with_columns(pl.col("days") * 3, what=pl.lit("other"))
    for name, rows in (("same", ROWS[:500]), ("changed", pl.concat([ROWS[:400], others]))):
        from_rows(rows, model=model, time="placed").model.save(tmp_path / name)
    assert files_of(tmp_path / "same") == files_of(tmp_path / "changed")


@each_model
@pytest.mark.parametrize(
    "rows",
    [
        ROWS[:6],
        ROWS[:60].with_columns(days=3),
        ROWS[:60].with_columns(pl.col("who", "what", "weight").first()),
    ],
    ids=["six rows", "constant target", "constant columns"],
)
def test_poor_data_still_gives_estimates(model, rows):
    for roles in ({}, {"actor": None, "item": None, "context": None, "features": ()}):
        estimates = from_rows(rows, model=model, **roles).model.apply(ROWS[:30])["estimate"]
        assert estimates.is_between(rows["days"].min(), rows["days"].max()).all()


@each_model
def test_new_and_missing_values_get_about_the_mean_and_are_counted(model):
    new = pl.DataFrame({"who": ["S-1", None], "what": ["new", "newer"], "shift": None, "kind": "strange"})
    with notes.collected() as remarks:
        rows = from_rows(ROWS[:500], model=model).model.apply(new)
    assert rows["estimate"].to_numpy() == pytest.approx(ROWS["days"].mean(), abs=5)
    assert np.isfinite(rows.select("low", "high", PARTS).to_numpy()).all()
    assert "days" not in rows.columns
    assert [each.removesuffix(", taken as an average one") for each in remarks] == [
        "the data has no `weight`, so the model takes every value there as missing",
        "1 row has a new actor",
        "1 row has no actor",
        "2 rows have a new item",
        "2 rows have no context",
        "2 rows have a new `kind`",
        "2 rows have no `weight`",
    ]


def test_an_actor_is_the_same_as_a_number_or_as_text(auto):
    rows = ROWS[:20]
    spelled = [rows, rows.cast({"who": pl.Float64}), rows.with_columns(pl.col("who").cast(str) + ".0")]
    applied = [auto.model.apply(each) for each in spelled]
    assert applied[0]["estimate"].equals(applied[1]["estimate"])
    assert applied[0]["estimate"].equals(applied[2]["estimate"])
    assert applied[0]["who"].equals(rows["who"], check_dtypes=True)


def test_estimates_stay_within_the_durations_seen(auto):
    rows = auto.model.apply(ROWS[:2].with_columns(weight=pl.Series([-1e300, 1e6])))
    assert rows["estimate"].to_list() == [ROWS["days"][:800].min(), ROWS["days"][:800].max()]
    assert rows.select(pl.sum_horizontal(PARTS))[1].item() == pytest.approx(rows["estimate"][1])


def test_a_column_named_like_ours_is_kept(auto):
    with notes.collected() as remarks:
        rows = auto.model.apply(ROWS[:3].with_columns(estimate=pl.lit("soon")))
    assert rows["estimate (2)"].to_list() == ["soon"] * 3
    assert rows["estimate"].dtype == pl.Float64
    assert len(remarks) == 1


def test_intervals_cover_four_in_five_of_short_and_of_long_work():
    random = np.random.default_rng(0)
    weight = random.uniform(1, 100, 20_000)
    rows = pl.DataFrame({"weight": weight, "days": weight * random.lognormal(0, 0.3, len(weight))})
    result = from_rows(rows, {"holdout": Random()}, model=Linear(), actor=None, item=None, context=None)
    assert result.errors.height == 2000
    for _, part in result.errors.group_by(pl.col("estimate") // 40):
        assert part["actual"].is_between(part["low"], part["high"]).mean() == pytest.approx(0.8, abs=0.05)


def test_under_a_split_by_date_the_latest_rows_validate():
    """Each batch has an item and a pace of its own, which random rows would show to be worth trusting."""
    batch = np.arange(1000) // 5
    rows = ROWS.with_columns(what=batch, days=50 + np.random.default_rng(0).normal(0, 5, 200)[batch])
    rows = rows.sample(fraction=1, shuffle=True, seed=0)
    assert from_rows(rows, {"holdout": LatestBy(by="placed")}, model=Rcpmf()).metrics.coverage >= 0.7


def test_default_features_leave_out_what_gives_the_target_away():
    rows = ROWS.select(pl.exclude("days"), done=pl.col("days") + 1, order_id=pl.int_range(pl.len()))
    derive = {
        "days": call("-", Column(column="Done"), 1),
        "late": call(">", Column(column="days"), 60),
        "over": call("*", Column(column="done"), 2),
    }
    result = from_rows(rows, {"derive": derive}, model=Linear())
    assert result.notes == ("took `weight`, `kind` as known beforehand; `features` chooses others",)
    assert result.model.apply(ROWS[:2].drop("days"))["estimate"].is_finite().all()
    with pytest.raises(DataError, match="`late` is derived from the target"):
        from_rows(rows, {"derive": derive}, features=("late",))


def test_private_columns_reach_neither_model_nor_output(tmp_path):
    result = from_rows(ROWS, {"private": ("kind",)}, model=Rcpmf())
    result.save(tmp_path)
    assert not any(b"rush" in content for content in files_of(tmp_path).values())
    assert "kind" not in result.model.apply(ROWS[:2]).columns
    assert result.model.apply(ROWS[:2].drop("kind")).height == 2


def test_rows_without_a_duration_are_counted():
    rows = ROWS.with_columns(pl.when(pl.int_range(pl.len()) % 100 > 0).then("days"))
    assert from_rows(rows, model=Mean(), features=()).notes == (
        "8 rows with no duration were not learned from",
        "2 rows with no duration were not scored",
    )


@pytest.mark.parametrize(
    ("days", "note"),
    [
        (-3, "learned from 1 negative duration, down to -3"),
        (9000, "100% of the variance comes from 1 duration of 9000 or more"),
    ],
)
def test_suspect_durations_are_pointed_out(days, note):
    rows = ROWS.with_columns(pl.col("days").shift(fill_value=days))
    (found,) = from_rows(rows, model=Mean(), features=()).notes
    assert found.startswith(note)


def test_many_idle_features_on_few_rows_do_little_harm():
    idle = pl.DataFrame(np.random.default_rng(0).normal(size=(150, 100)))
    rows = idle.with_columns(days=50 + pl.Series(np.random.default_rng(1).normal(size=150)))
    result = from_rows(rows, model=Rcpmf(), compare=(Mean(), Linear()), actor=None, item=None, context=None)
    assert result.metrics.rmse < 1.1 * result.metrics.mean_rmse < result.metrics.linear_rmse / 1.5


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (ROWS, {"target": "kind"}, "does not hold numbers"),
        (ROWS.with_columns(pl.col("days").cast(str).shift(fill_value="soon")), {}, '"soon" in the target'),
        (ROWS, {"features": ("DAYS",)}, "`days` is the target"),
        (ROWS, {"actor": "whom"}, "no column `whom`"),
        (ROWS, {"time": "kind"}, "cannot order"),
        (ROWS[:4], {}, "too few"),
        (ROWS.with_columns(days=None), {}, "too few"),
        (ROWS.with_columns(pl.when(pl.int_range(pl.len()) < 800).then("days")), {}, "no held-out row"),
    ],
)
def test_unsuitable_data_is_an_error(rows, options, message):
    with pytest.raises(DataError, match=message):
        from_rows(rows, **options)


def test_too_many_features_are_refused():
    with pytest.raises(LimitError, match="limit is 500"):
        from_rows(ROWS[:10].with_columns(**{f"x{number}": pl.col("weight") for number in range(500)}))


@pytest.mark.parametrize("name", ["model.json", "model.safetensors"])
def test_a_damaged_model_is_an_error(auto, tmp_path, name):
    auto.save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-20])
    with pytest.raises(ModelError, match="damaged"):
        load(tmp_path)
