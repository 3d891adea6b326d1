import polars as pl
import pytest

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs import reread_dataset, reread_log
from caseloom.runtimes.models.log_options import LogReading
from caseloom.runtimes.notes import collected
from tests.runtimes.logs.support import CLAIMS, cases_where, traces


def test_new_data_is_derived_and_renamed_but_not_filtered(log_of, saved):
    options = 'cases: has("Pay"), events: Resource != "bob", rename: { "Pay": "Pay", "Open": "New" }'
    log = log_of(CLAIMS, options + ", derive: { big: amount > 250 }")
    again = reread_log(saved(CLAIMS), LogReading.model_validate_json(log.reading.model_dump_json()))
    assert again.metrics.events == 12
    assert traces(again)["c2"] == ["New", "Reject"]
    assert again.events.filter(activity="New")["big"].to_list() == [True, False, False, True, True]
    assert not again.has_holdout


def test_new_data_keeps_the_types_and_the_order_of_day_and_month(log_of, saved):
    log = log_of("case,activity,time,code,size\n1,A,13/01/2024,x1,1.5\n")
    again = reread_log(saved("CASE;Activity;Time;CODE;size\n9;A;01/02/2024;12;2,5\n"), log.reading)
    assert again.events.select(pl.col("time").dt.month(), "code", "size").row(0) == (2, "12", 2.5)
    with pytest.raises(DataError, match=r':2: "big" in `size` is not a number'):
        reread_log(saved("case,activity,time,size\n9,A,01/02/2024,big\n"), log.reading)


def test_absent_columns_are_missing_with_a_remark_if_needed(log_of, saved):
    log = log_of(CLAIMS, "derive: { big: amount > 250 }")
    with collected() as remarks:
        again = reread_log(saved("case,activity,time\n1,Open,2025-01-01\n"), log.reading, ["big"])
    assert again.events.select("amount", "big", "region").row(0) == (None, None, None)
    assert remarks == ["the data has no `amount`, so the model takes every value there as missing"]
    assert cases_where(again, "finished", False) == ["1"]


def test_new_rows(dataset_of, saved):
    data = dataset_of("a,b,name\n1,2,x\n3,4,y\n", "where: a > 1, derive: { c: a * 2 }, private: [name]")
    with collected() as remarks:
        again = reread_dataset(saved("A,more,name\n0,z,q\n"), data.reading, ["b", "c"])
    assert again.rows.rows(named=True) == [{"a": 0, "more": "z", "b": None, "c": 0}]
    assert len(remarks) == 1
    assert "`b`" in remarks[0]
