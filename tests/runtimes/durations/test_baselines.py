import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR

from caseloom.runtimes.models.duration_options import Knn, Linear, Mean, MovingAverage, Smoothing, Svr
from caseloom.runtimes.models.log_options import Random
from tests.runtimes.durations.support import from_rows, orders

ROWS = orders(400)
DAYS = ROWS["days"].to_numpy()


def held_out_estimates(model):
    return (
        from_rows(ROWS, model=model, features=("weight", "kind"))
        .model.apply(ROWS[320:])["estimate"]
        .to_numpy()
    )


def design():
    weight = ROWS["weight"].to_numpy()
    return np.column_stack([(weight - weight[:320].mean()) / weight[:320].std(), ROWS["kind"].to_dummies()])


@pytest.mark.parametrize(
    ("model", "oracle"), [(Linear(), LinearRegression()), (Knn(k=1), KNeighborsRegressor(1))]
)
def test_agrees_with_scikit_learn(model, oracle):
    expected = oracle.fit(design()[:320], DAYS[:320]).predict(design()[320:])
    # Two neighbours can be equally near.
    assert np.isclose(held_out_estimates(model), expected).mean() >= (1 if model == Linear() else 0.9)


def test_support_vectors_agree_with_scikit_learn():
    mean, spread = DAYS[:320].mean(), DAYS[:320].std()
    oracle = SVR(gamma=1 / design()[:320].var(axis=0).sum()).fit(design()[:320], (DAYS[:320] - mean) / spread)
    assert held_out_estimates(Svr()) == pytest.approx(
        mean + spread * oracle.predict(design()[320:]), abs=0.05
    )


def test_the_cap_on_support_vectors_is_stated():
    result = from_rows(ROWS, model=Svr(max_rows=50))
    assert "`svr` learned from a sample of 50 of the 320 rows" in result.notes
    assert len(result.model.fitted.bands[0].estimator.points) <= 50


def test_collinear_features_do_no_harm():
    rows = ROWS.hstack(ROWS["kind"].to_dummies()).with_columns(twice=2 * pl.col("weight"), one=1)
    names = ("weight", "twice", "one", "kind_plain", "kind_rush", "kind_odd")
    estimates = from_rows(rows, model=Linear(), features=names).model.apply(rows[320:])["estimate"]
    assert estimates.to_numpy() == pytest.approx(held_out_estimates(Linear()))


def test_the_mean_is_that_of_the_training_rows():
    assert held_out_estimates(Mean()) == pytest.approx(DAYS[:320].mean())


@pytest.mark.parametrize(
    ("model", "average", "is_timed"),
    [
        (Mean(by="pair"), pd.Series.mean, False),
        (MovingAverage(window=3), lambda days: days.tail(3).mean(), True),
        (Smoothing(alpha=0.3), lambda days: days.ewm(alpha=0.3).mean().iloc[-1], True),
    ],
)
def test_averages_match_brute_force_and_see_only_earlier_rows(model, average, is_timed):
    shuffled = ROWS.sample(fraction=1, shuffle=True, seed=0)
    learned, asked = shuffled[:320].sort("placed").to_pandas(), shuffled[320:]
    expected = []
    for row in asked.iter_rows(named=True):
        peers = learned[learned.placed < row["placed"]] if is_timed else learned
        actor = peers[peers.who == row["who"]]
        circles = [each for each in (actor[actor.what == row["what"]], actor, peers) if len(each) >= 2]
        expected.append(average(circles[0].days) if circles else learned.days.mean())
    estimates = from_rows(shuffled, model=model, time="placed").model.apply(asked)["estimate"]
    assert estimates.to_list() == pytest.approx(expected)


def test_without_a_time_the_file_order_counts():
    result = from_rows(ROWS, {"holdout": None}, model=MovingAverage(window=4, by="all"))
    assert result.model.apply(ROWS[:1])["estimate"][0] == pytest.approx(DAYS[-4:].mean())
    assert result.scored_on_training


def test_comparing_gives_each_models_own_score():
    models = (Mean(), Linear(), Knn())
    result = from_rows(ROWS, {"holdout": Random()}, model=Smoothing(), compare=models)
    alone = [from_rows(ROWS, {"holdout": Random()}, model=each).metrics.rmse for each in models]
    assert [result.metrics.values()[f"{each.kind}_rmse"] for each in models] == alone
    assert result.scores.select("model", "rmse").rows() == [
        ("smoothing", result.metrics.rmse),
        *zip(("mean", "linear", "knn"), alone, strict=True),
    ]
