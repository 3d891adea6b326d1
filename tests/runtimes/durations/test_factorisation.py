import numpy as np
import polars as pl
import pytest

from caseloom.runtimes.durations.factorisation import factorise
from caseloom.runtimes.durations.kernels import descend
from caseloom.runtimes.models.duration_options import Linear, Rcpmf
from tests.runtimes.durations.support import BULK, PACE, from_rows, orders

PUBLISHED = Rcpmf(rate=0.001, penalty=1.8, offsets=False)


def test_steps_follow_the_gradient_of_each_rows_loss():
    random = np.random.default_rng(0)
    actors, items = random.integers(4, size=(2, 30), dtype=np.int32)
    residuals, (u, v) = random.normal(0, 2, 30), random.normal(0, 0.3, (2, 4, 3))
    expected_u, expected_v = u.copy(), v.copy()
    for actor, item, residual in list(zip(actors, items, residuals, strict=True)) * 5:
        own, other = expected_u[actor].copy(), expected_v[item].copy()
        error = residual - own @ other
        expected_u[actor] += 0.01 * (error * other - 0.2 * own)
        expected_v[item] += 0.01 * (error * own - 0.2 * other)
    descend(actors, items, residuals, u, v, 5, 0.01, 0.2)
    assert np.allclose(u, expected_u)
    assert np.allclose(v, expected_v)


def test_fills_in_a_matrix_of_low_rank_and_leaves_unseen_vectors_zero():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(40, 2)) @ random.normal(size=(2, 40))
    is_seen = random.random(matrix.shape) < 0.5
    codes = tuple(each.astype(np.int32) for each in np.nonzero(is_seen))
    u, v = factorise(codes, (41, 40), matrix[is_seen], Rcpmf(rank=2, epochs=200, rate=0.02, penalty=0), 0)
    assert np.abs(u[:40] @ v[:40].T - matrix)[~is_seen].max() < 0.01
    assert not u[40:].any()


def test_each_context_has_its_own_actor_vectors_and_items_share_theirs():
    rows = orders(3000)
    taste = np.array([BULK[int(name.split()[1])] for name in rows["what"]]) * PACE[rows["who"]] / 2
    rows = rows.with_columns(days=50 + pl.Series(taste) * pl.when(shift="night").then(-1).otherwise(1))
    result = from_rows(rows, model=Rcpmf(rank=2, offsets=False), compare=(Linear(),))
    estimator = result.model.fitted.bands[0].estimator
    assert (estimator.actors.shape, estimator.items.shape) == ((2 * len(PACE) + 1, 2), (len(BULK) + 1, 2))
    assert result.metrics.rmse < result.metrics.linear_rmse / 10
    assert from_rows(rows, model=Rcpmf(rank=2, offsets=False), context=None).metrics.rmse > 5


def test_as_published_an_unseen_item_gets_the_regression():
    rows = orders(500)
    new = rows[:20].with_columns(what=pl.lit("new"))
    estimates = [from_rows(rows, model=each).model.apply(new)["estimate"] for each in (PUBLISHED, Linear())]
    assert estimates[0].to_list() == pytest.approx(estimates[1].to_list())


@pytest.mark.parametrize("model", [Rcpmf(), PUBLISHED, Rcpmf(rate=1, penalty=0), Rcpmf(rate=1, penalty=1e9)])
def test_one_wild_duration_does_not_diverge(model):
    rows = orders(500)
    rows[3, "days"] = 16e6
    assert np.isfinite(from_rows(rows, model=model).errors.to_numpy()).all()


@pytest.mark.parametrize("unit", [1e-6, 86400])
def test_the_targets_unit_makes_no_difference(unit):
    rows = orders(500)
    scaled = from_rows(rows.with_columns(pl.col("days") * unit), model=Rcpmf())
    assert scaled.metrics.rmse / unit == pytest.approx(from_rows(rows, model=Rcpmf()).metrics.rmse)
