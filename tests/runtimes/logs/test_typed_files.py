import io
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs import read_dataset, read_log
from tests.runtimes.logs.support import traces

ROWS = [
    ["Case", "Activity", "Time", "amount", "vip"],
    [7, "Open", datetime(2024, 1, 2, 9, 30), 1.234, True],
    [],
    ["007", "Open", datetime(2024, 1, 3), "2.5", False],
]


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 2, 1, row)
    return content.getvalue()


def test_a_workbook(log_of):
    log = log_of(workbook(Events=[["Claims of 2024"], *ROWS], Empty=[]), name="a.xlsx")
    assert log.events.rows() == [
        ("7", "Open", datetime(2024, 1, 2, 9, 30, tzinfo=UTC), 1.234, True),
        ("007", "Open", datetime(2024, 1, 3, tzinfo=UTC), 2.5, False),
    ]


def test_sheets_and_their_row_numbers(log_of):
    content = workbook(Notes=[["Read me"]], Events=ROWS, Broken=[*ROWS, [8, "Open"]])
    assert log_of(content, 'sheet: "events"', "a.xlsx").metrics.events == 2
    for options, message in [
        ("", "has the sheets"),
        ('sheet: "Evnts"', "`Events`"),
        ('sheet: "Broken"', "xlsx:7: "),
    ]:
        with pytest.raises(DataError, match=message):
            log_of(content, options, "a.xlsx")


def test_parquet_types(tmp_path):
    frame = pl.DataFrame(
        {
            "case": [1.0, 2.5],
            "activity": pl.Series(["A", "B"], dtype=pl.Categorical),
            "time": pl.Series([datetime(2024, 1, 1, 0, 30)] * 2)
            .dt.cast_time_unit("ns")
            .dt.replace_time_zone("Europe/Rome"),
            "small": pl.Series([0.1, float("nan")], dtype=pl.Float32),
            "money": [Decimal("1.50"), None],
            "big": [2**60 + 1, 1],
            "day": [date(2024, 1, 1), None],
            "took": [timedelta(minutes=1), None],
            "nothing": [None, None],
            "list": [[1], []],
        }
    )
    frame.write_parquet(tmp_path / "a.parquet")
    log = read_log(tmp_path / "a.parquet")
    assert traces(log) == {"1": ["A"], "2.5": ["B"]}
    assert (log.events["time"][0], log.clock()[0].year) == (datetime(2023, 12, 31, 23, 30, tzinfo=UTC), 2024)
    assert log.events.select(log.attributes).rows() == [
        (0.1, 1.5, str(2**60 + 1), datetime(2024, 1, 1, tzinfo=UTC), 60, None),
        (None, None, "1", None, None, None),
    ]
    assert log.notes == ("left out `list`: a column must hold single values",)


def test_a_frame_is_left_as_it_was():
    frame = pl.DataFrame({"case": ["1"], "activity": ["A"], "time": ["2024-01-01"]})
    before = frame.clone()
    assert read_log(frame).metrics.events == read_dataset(frame).metrics.rows == 1
    assert frame.equals(before)


def test_pandas_objects_with_gaps():
    frame = pd.DataFrame({"flag": [True, None], "when": [date(2024, 1, 2), None]})
    assert read_dataset(frame).rows.rows() == [(True, datetime(2024, 1, 2, tzinfo=UTC)), (None, None)]


@pytest.mark.parametrize("form", ["parquet", "xlsx"])
def test_damage_anywhere_gives_a_result_or_an_error(dataset_of, form):
    content = io.BytesIO()
    pl.DataFrame({"a": range(50), "b": ["x", "y"] * 25}).write_parquet(content)
    whole = content.getvalue() if form == "parquet" else workbook(Events=ROWS)
    refused = 0
    for position in range(0, len(whole), len(whole) // 40):
        for damaged in (whole[:position], whole[:position] + b"\xff" * 4 + whole[position + 4 :]):
            try:
                dataset_of(damaged, name=f"a.{form}")
            except DataError:
                refused += 1
    assert refused > 40
