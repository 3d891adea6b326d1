"""`apply` gives what the table's own evaluator gives, row by row."""

import json
import random
import subprocess
import sys
from datetime import UTC, datetime

import polars as pl
import pytest

from caseloom.runtimes import load
from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs.values.cells import DTYPES
from caseloom.runtimes.models.cells import Interval, Ranges, Values, just
from caseloom.runtimes.models.tables import LISTING, Rule, Table, TableChain
from caseloom.runtimes.notes import collected
from caseloom.runtimes.tables import matching, tables_result
from tests.random_tables import PLAIN, POLICIES, random_cell, random_inputs, random_table
from tests.runtimes.tables.support import chained


def applied(table, data):
    with collected() as remarks:
        return tables_result(TableChain(tables=(table,))).apply(data), remarks


def frame_of(rows, types):
    def cell(value, found):
        if value is None or found in ("text", "boolean"):
            return value
        return datetime.fromtimestamp(value, UTC) if found == "date" else float(value)

    return pl.DataFrame(
        [
            pl.Series(name, [cell(row.get(name), found) for row in rows], DTYPES[found])
            for name, found in types.items()
        ]
    )


def assert_agrees(chain, rows):
    # In a dataset, empty text is a missing value.
    rows = [{name: value for name, value in row.items() if value != ""} for row in rows]
    with collected():
        result = tables_result(chain).apply(frame_of(rows, chain.inputs))
    expected = [chain.evaluate(row) for row in rows]
    for name in chain.table.outputs:
        if chain.table.hit in LISTING:
            assert list(map(json.loads, result[name])) == [[hit[name] for hit in each] for each in expected]
        else:
            assert result[name].to_list() == [each[name] for each in expected]


@pytest.mark.parametrize("hit", POLICIES)
def test_agrees_with_the_evaluator(hit):
    dice = random.Random(hit)
    for _ in range(25):
        table = random_table(dice, "t", hit, may_overlap=dice.random() < 0.5)
        assert_agrees(TableChain(tables=(table,)), random_inputs(dice, table, 60))


@pytest.mark.parametrize("hit", POLICIES)
def test_chains_agree_with_the_evaluator(hit):
    dice = random.Random(hit)
    for _ in range(8):
        chain, rows = chained(dice, hit)
        assert_agrees(chain, rows)


@pytest.mark.parametrize("rules", [0, 63, 64, 65, 200])
@pytest.mark.parametrize("hit", POLICIES)
def test_many_rules_in_many_runs_of_rows(hit, rules, monkeypatch):
    monkeypatch.setattr(matching, "_WORDS_AT_ONCE", 70)
    dice = random.Random(rules)
    rows = tuple(
        Rule(
            when={"n": just(dice.randrange(90), "number"), "t": random_cell(dice, "text", PLAIN)},
            then={"score": dice.choice([0.1, 0.2, -3, 7, None])},
        )
        for _ in range(rules)
    )
    table = Table(
        name="t", inputs={"n": "number", "t": "text"}, outputs={"score": "number"}, rules=rows, hit=hit
    )
    values = [{"n": dice.randrange(90), "t": dice.choice(["a", "b", "z", None])} for _ in range(150)]
    assert_agrees(TableChain(tables=(table,)), values)


@pytest.mark.parametrize(
    ("scores", "total"), [((0.1, 0.2), 0.3), ((1e300, 1e-30, 1e300), 2e300), ((2, 3), 5)]
)
def test_sums_are_decimal(scores, total):
    rules = tuple(Rule(when={"x": just(1, "number")}, then={"s": each}) for each in scores)
    table = Table(name="t", inputs={"x": "number"}, outputs={"s": "number"}, rules=rules, hit="sum")
    assert applied(table, pl.DataFrame({"x": [1, 2]}))[0]["s"].to_list() == [total, None]


LOANS = Table(
    name="loans",
    inputs={"amount": "number", "code": "text", "premium": "boolean", "day": "date"},
    outputs={"level": "text", "due": "date"},
    hit="first",
    rules=(
        Rule(when={"premium": just(True, "boolean")}, then={"level": "none", "due": 86400}),
        Rule(when={"code": Values(("007",))}, then={"level": "agent", "due": None}),
        Rule(when={"day": Ranges((Interval(high=1706659200),))}, then={"level": "old", "due": None}),
        Rule(when={"amount": Ranges((Interval(low=1000),))}, then={"level": "full", "due": None}),
    ),
)


def test_a_file_is_typed_by_the_table_and_otherwise_left_alone(tmp_path):
    lines = [
        "Amount;code;premium;day;note",
        "5;7;yes;31.01.2024;01/02/2024",
        "5; 007;no;31.01.2024;1.50",
        "5;7;no;30.01.2024;",
        "1.000,5;7;no;31.01.2024;x",
        "999,5;7;;;x",
    ]
    (tmp_path / "rows.csv").write_text("\n".join(lines))
    tables_result(TableChain(tables=(LOANS,))).save(tmp_path / "loans")
    result = load(tmp_path / "loans").apply(tmp_path / "rows.csv")
    assert result["level"].to_list() == ["none", "agent", "old", "full", None]
    assert result["due"][0] == datetime(1970, 1, 2, tzinfo=UTC)
    assert result["note"].to_list()[:2] == ["01/02/2024", "1.50"]
    assert result.columns == ["Amount", "code", "premium", "day", "note", "level", "due"]


def test_a_pandas_frame_that_lacks_some_inputs():
    frame = pl.DataFrame({"amount": [2000.0, float("nan")], "code": [7, 8]})
    result, remarks = applied(LOANS, frame.to_pandas())
    assert result["level"].to_list() == ["full", None]
    assert remarks == ["the data has no `premium`, `day`, so the table takes every value there as missing"]


@pytest.mark.parametrize("amounts", [["2e3", "5"], ["$2,000.50", "n/a"], ["02000", " "], ["2000", "nan"]])
def test_numbers_as_text(amounts):
    assert applied(LOANS, pl.DataFrame({"amount": amounts}))[0]["level"].to_list() == ["full", None]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"sum": [1]}, "none of the table's inputs"),
        ({"amount": ["12", "many"]}, '"many" in `amount` is not a number'),
        ({"amount": ["1,234"]}, "reads both as a decimal and as thousands"),
        ({"day": ["01/02/2024"]}, "both day-first and month-first"),
        ({"premium": ["maybe"]}, "is not true or false"),
    ],
)
def test_data_that_does_not_suit_is_refused(columns, message):
    with pytest.raises(DataError, match=message):
        applied(LOANS, pl.DataFrame(columns))


def test_a_column_is_never_overwritten():
    result, remarks = applied(LOANS, pl.DataFrame({"premium": [True], "level": ["mine"]}))
    assert (result["level"][0], result["level (2)"][0]) == ("mine", "none")
    assert "`level (2)`" in remarks[-1]


def test_rows_that_break_the_hit_policy_are_pointed_out():
    table = Table(**{name: getattr(LOANS, name) for name in ("name", "inputs", "outputs", "rules")})
    result, remarks = applied(table, pl.DataFrame({"premium": [True, True], "amount": [1, 2000]}))
    assert result["level"].to_list() == ["none", None]
    assert "1 row" in remarks[-1]
    assert "row 2" in remarks[-1]


def test_a_table_is_built_without_numeric_libraries():
    code = "import sys, caseloom.runtimes.tables; print({'polars', 'numpy', 'lxml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
