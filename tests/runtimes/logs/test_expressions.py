import itertools
import random
from datetime import UTC, datetime

import polars as pl
import pytest

from caseloom.runtimes.logs.expressions import Evaluator
from caseloom.runtimes.models.evaluation import evaluate
from caseloom.runtimes.models.expressions import Column, Constant, call

VALUES = {"n": [None, 0, -3, 2], "x": [None, 0.5, -2.0], "b": [None, True, False], "t": [None, "a", "B"]}
FRAME = pl.DataFrame(
    list(itertools.product(*VALUES.values())), schema=list(VALUES), orient="row"
).with_columns(empty=pl.lit(None, pl.String))
LEAVES = {
    "number": [Column(column="n"), Column(column="x"), *(Constant(value=each) for each in (0, 2, -1.5))],
    "boolean": [Column(column="b"), Constant(value=True), Constant(value=False)],
    "text": [Column(column="t"), Constant(value="a"), Constant(value="")],
}
CALLS = {
    "number": [
        *((name, "number", "number") for name in "+-*/"),
        *((name, "number") for name in ("abs", "sqrt", "log")),
    ],
    "boolean": [
        *((name, kind, kind) for name in ("==", "!=", "<", "<=", ">", ">=") for kind in LEAVES),
        *(("is null", kind) for kind in LEAVES),
        *(("in", kind, kind, kind) for kind in LEAVES),
        *[("and", "boolean", "boolean"), ("or", "boolean", "boolean"), ("not", "boolean")] * 3,
    ],
    "text": [("concat", "text", "boolean"), ("concat", "text", "text")],
}


def expression(chance, kind, depth):
    if chance.random() < 0.05:
        return Column(column="empty")
    if depth == 0 or chance.random() < 0.2:
        return chance.choice(LEAVES[kind])
    name, *kinds = chance.choice([*CALLS[kind], ("coalesce", kind, kind), ("if", "boolean", kind, kind)])
    return call(name, *(expression(chance, each, depth - 1) for each in kinds))


@pytest.mark.parametrize("kind", LEAVES)
def test_polars_agrees_with_the_plain_evaluator(kind):
    chance, rows = random.Random(0), FRAME.to_dicts()
    for _ in range(400):
        tree = expression(chance, kind, 3)
        expected = [evaluate(tree, row) for row in rows]
        assert Evaluator().evaluate(tree, FRAME).to_list() == pytest.approx(expected), tree


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('concat("n", 1 + 1, "/", 0.5)', "n2/0.5"),
        ("season(a)", "winter"),
        ("month(a) * 100 + weekday(a) * 10 + hour(a)", 1270),
        ("b - a", 129_600),
        ("(b - a) / 12h", 3),
        ("abs(a - b) / 2 > 17h", True),
        ("2 * (b - a) + 1s", 259_201),
        ("a + 1d", datetime(2023, 12, 31, 23, 30, tzinfo=UTC)),
        ("hour(a + 2h)", 2),
        ('a < date("2023-12-31")', True),
        ("coalesce(gap, a) == a", True),
        ("gap - a", None),
        ("month(gap)", None),
        ("if(b > a, 1d, 2d)", 86_400),
        ("(b - a) / 0", None),
        ("(b - a) / (a - a)", None),
    ],
)
def test_dates_and_durations(dataset_of, written, expected):
    data = dataset_of("a,b,gap\n2023-12-31T00:30+01:00,2024-01-01T11:30Z,\n", f"derive: {{ x: {written} }}")
    assert data.rows["x"][0] == expected


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo"])
def test_the_first_and_the_last_day_are_dates_in_every_zone(dataset_of, zone):
    within = 'a < date("9999-12-31 23:00") and a > date("0001-01-01")'
    data = dataset_of("a,b\n2023-12-31 10:00,1\n", f'zone: "{zone}", derive: {{ x: {within} }}')
    assert data.rows["x"][0] is True
