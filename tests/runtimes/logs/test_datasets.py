import pandas as pd
import pytest

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs import read_dataset, tabulate_cases
from tests.runtimes.logs.support import CLAIMS, options_of

ORDERS = """
id,price,weight,ordered,express
01,10.5,2,2024-03-01,true
02,20,NA,2024-01-01,false
03,30,3,2024-07-01,true
04,40,4,2024-02-01,false
05,50,5,2024-05-01,true
"""


def test_a_file(dataset_of):
    data = dataset_of(ORDERS)
    assert data.metrics.values() == {"rows": 5, "columns": 5}
    assert list(data.reading.types.values()) == ["text", "number", "number", "date", "boolean"]
    assert (data.training.height, data.scoring.height) == (4, 1)


def test_options(dataset_of):
    data = dataset_of(
        ORDERS,
        """derive: { unit: price / weight, s: season(ordered) }
        where: unit > 6
        private: [ordered, id]
        holdout: latest(33%, by: ordered)""",
    )
    assert data.rows.columns == ["price", "weight", "express", "unit", "s"]
    assert data.rows["s"].to_list() == ["summer", "winter", "spring"]
    assert data.held_out.tolist() == [True, False, False]
    assert data.notes == ("`where` left out 2 rows",)


def test_without_a_holdout_all_rows_train_and_score(dataset_of):
    data = dataset_of(ORDERS, "holdout: none")
    assert data.training.height == data.scoring.height == 5


def test_a_pandas_frame():
    frame = pd.DataFrame({"a": [1.0, None], 7: pd.Categorical(["x", "y"]), "mixed": [1, "b"]})
    assert read_dataset(frame).rows.to_dict(as_series=False) == {
        "a": [1, None],
        "7": ["x", "y"],
        "mixed": ["1", "b"],
    }


@pytest.fixture
def table(log_of):
    return lambda entries, reading="": tabulate_cases(
        log_of(CLAIMS, reading), options_of(entries, "dataset", "cases")
    )


def test_rows_at_the_start_hold_only_case_attributes(table):
    data = table('at: start, derive: { paid: has("Pay"), m: month(started()), last: latest(amount) }')
    assert data.columns == ["case", "region", "vip", "paid", "m", "last"]
    assert data.rows.select(data.columns).row(1) == ("c1", "south", False, True, 1, 150.5)
    assert data.notes == ("left out 1 open case",)


@pytest.mark.parametrize(
    ("at", "cases", "amount", "checks"),
    [('after("Check")', 2, 150.5, 1), ('before(["Pay", "Reject"])', 4, 150.5, 2), ("end", 4, 150.5, 2)],
)
def test_rows_at_a_moment(table, at, cases, amount, checks):
    rows = table(f"at: {at}").rows
    assert rows.height == cases
    assert rows.filter(case="c1").select("amount", "count_Check").row(0) == (amount, checks)
    assert ("count_Pay" in rows.columns) == (at == "end")


def test_a_table_of_cases_keeps_the_holdout_and_honours_known(table):
    reading = "holdout: latest(40%), known: { verdict: end }"
    data = table('at: after("Check"), private: [vip], where: amount > 0', reading)
    assert data.scoring["case"].to_list() == ["c3"]
    assert not {"verdict", "vip"} & set(data.columns)
    assert table("at: end", reading).rows["verdict"].to_list() == ["fine", "fraud", "late", None]


def test_a_moment_that_no_finished_case_reaches(table):
    with pytest.raises(DataError, match="no finished case"):
        table('at: after("Reject")', 'finished: ends_with("Pay")')
