import lightgbm
import numpy as np
import pytest

from caseloom.runtimes.durations.methods import convex_weights
from caseloom.runtimes.durations.trees import Inputs, read_trees

SETTINGS = {"verbosity": -1, "num_threads": 1, "min_data_per_group": 10}


def inputs(size, seed):
    random = np.random.default_rng(seed)
    values = np.column_stack([random.integers(80, size=size), random.normal(size=(size, 2))])
    values[random.random(size) < 0.2, 1] = np.nan
    return values


def grown(values, target):
    booster = lightgbm.train(SETTINGS, lightgbm.Dataset(values, target, categorical_feature=[0]), 20)
    return booster, read_trees(booster.model_to_string())


def parts_of(trees, values):
    return trees.parts(Inputs(values, [0], [2, 1, 3]))


def test_estimates_are_lightgbms_own():
    values, asked = inputs(3000, 0), inputs(3000, 1)
    booster, trees = grown(values, np.sin(values[:, 0]) * values[:, 2] + np.nan_to_num(values[:, 1], nan=3))
    asked[:50, 2], asked[50:100, 0] = np.nan, 500
    assert parts_of(trees, asked).sum(axis=0) == pytest.approx(booster.predict(asked), abs=1e-9)


def test_a_tree_without_a_split_is_read():
    values = inputs(10, 0)
    _, trees = grown(values, np.full(10, 7.0))
    assert parts_of(trees, values).sum(axis=0) == pytest.approx(7)


def test_each_input_gets_its_own_effect():
    values = inputs(3000, 0)
    _, trees = grown(values, 10.0 * (values[:, 0] % 2) + 4 * (values[:, 2] > 0))
    parts = parts_of(trees, values)
    assert np.corrcoef(parts[2], values[:, 0] % 2)[0, 1] > 0.99
    assert np.corrcoef(parts[3], values[:, 2] > 0)[0, 1] > 0.99
    assert np.abs(parts[1]).mean() < 0.05


def test_an_unknown_category_is_an_average_one_and_not_a_rare_one():
    values = inputs(3000, 0)
    booster, trees = grown(values, 10.0 * (values[:, 0] % 2))
    unknown = np.array([[-1, 0.0, 0.0]])
    assert parts_of(trees, unknown).sum() == pytest.approx(5, abs=0.2)
    assert abs(booster.predict(unknown)[0] - 5) > 2


def test_no_blend_on_a_grid_beats_the_chosen_weights():
    random = np.random.default_rng(0)
    grid = np.array([(a, b, 50 - a - b) for a in range(51) for b in range(51 - a)]) / 50
    for _ in range(20):
        errors = random.normal(size=(3, 3)) @ random.normal(size=(3, 40))
        weights = convex_weights(errors)
        assert weights.min() >= 0
        assert weights.sum() == pytest.approx(1)
        assert ((weights @ errors) ** 2).sum() <= ((grid @ errors) ** 2).sum(axis=1).min() + 1e-6
