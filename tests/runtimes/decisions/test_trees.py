from collections import Counter
from decimal import Decimal
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from caseloom.runtimes.decisions.binning import bin_column
from caseloom.runtimes.decisions.trees import Learner
from caseloom.runtimes.models.thresholds import shortest_decimal

TYPES = {pl.Float64: "number", pl.Int64: "number", pl.String: "text", pl.Boolean: "boolean"}


def leaves_of(columns, classes, most=8):
    frame, classes = pl.DataFrame(columns), np.asarray(classes, np.int64)
    features = [feature for each in frame if (feature := bin_column(each, TYPES[each.dtype.base_type()]))]
    return Learner(features, classes, classes.max() + 1, np.arange(len(classes)) % 5).learn(most).leaves


def matches(leaves, row):
    return [
        n for n, leaf in enumerate(leaves) if all(cell.accepts(row[name]) for name, cell in leaf.when.items())
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_leaves_are_those_of_scikit_learn(seed):
    random = np.random.default_rng(seed)
    x = random.integers(0, 20, (3000, 3))
    classes = np.where(x[:, 0] < 8, x[:, 1] > 12, 2 + (x[:, 2] > 5))
    classes = np.where(random.random(3000) < 0.1, random.integers(0, 4, 3000), classes)
    tree = DecisionTreeClassifier(max_leaf_nodes=4).fit(x, classes)
    theirs = [
        np.bincount(classes[tree.apply(x) == leaf], minlength=4).tolist() for leaf in set(tree.apply(x))
    ]
    ours = leaves_of(dict(zip("abc", x.T, strict=True)), classes)
    assert sorted(leaf.counts.tolist() for leaf in ours) == sorted(theirs)


@pytest.mark.parametrize("seed", range(12))
def test_every_input_matches_one_rule_and_the_counts_are_those_of_the_conditions(seed):
    random = np.random.default_rng(seed)
    seen = {"n": [-2.5, 0.1, 0.3, 7.0, 1e9], "t": ["a", "b", "c", "d"], "b": [True, False]}
    seen = {name: [*values, *[None] * (random.random() < 0.6)] for name, values in seen.items()}
    rows = [{name: values[random.integers(len(values))] for name, values in seen.items()} for _ in range(600)]
    effects = {(name, value): random.integers(2) for name, values in seen.items() for value in values}
    classes = [sum(effects[each] for each in row.items()) + (random.random() < 0.05) for row in rows]
    leaves = leaves_of(rows, classes)
    assert 1 < len(leaves) <= 8
    for n, t, b in product(
        [*seen["n"], None, -1e99, 0.2, 1e99], [*seen["t"], None, "new"], [True, False, None]
    ):
        assert len(matches(leaves, {"n": n, "t": t, "b": b})) == 1
    counted = Counter((*matches(leaves, row), found) for row, found in zip(rows, classes, strict=True))
    assert counted == {
        (n, found): count for n, leaf in enumerate(leaves) for found, count in enumerate(leaf.counts) if count
    }


def test_noise_gives_no_rule():
    for seed in range(40):
        random = np.random.default_rng(seed)
        size = random.choice([40, 200, 1000])
        columns = {
            "n": random.random(size),
            "t": random.integers(0, 20, size).astype(str),
            "b": random.random(size) < 0.5,
        }
        assert len(leaves_of(columns, random.random(size) < 0.4)) == 1


def test_a_sure_region_is_set_apart_although_both_sides_take_the_same_branch():
    random = np.random.default_rng(0)
    amount = random.integers(1, 101, 3000)
    sure, unsure = leaves_of({"amount": amount}, (amount > 50) & (random.random(3000) < 0.35))
    assert sure.when["amount"].intervals[0].high == 50
    assert (sure.counts[1], sure.accuracy_unseen, unsure.counts.argmax()) == (0, 1, 0)


def test_of_equal_splits_the_earlier_column_wins():
    values = np.arange(100) % 2
    for names in ("ab", "ba"):
        assert list(leaves_of(dict.fromkeys(names, values), values)[0].when) == [names[0]]


@given(st.integers(-30_000, 30_000), st.integers(1, 3000))
def test_no_shorter_decimal_separates_the_samples(first, gap):
    def digits(number):
        return len(Decimal(repr(number)).normalize().as_tuple().digits) if number else 0

    low, high = first / 100, (first + gap) / 100
    found = shortest_decimal(low, high)
    assert low <= found < high
    assert digits(found) == min(digits(each / 100) for each in range(first, first + gap))
