from datetime import UTC, datetime, timedelta, timezone

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs import read_dataset, read_log
from tests.runtimes.logs.support import options_of, traces


@pytest.fixture
def column(dataset_of):
    def read(values, options=""):
        return dataset_of("n;x\n" + "".join(f"r;{value}\n" for value in values), options).rows["x"].to_list()

    return read


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1", "2.0", "", "n/a"], [1, 2, None, None]),
        (["1.234,5", "-7"], [1234.5, -7]),
        (["1,234.5", "1e3"], [1234.5, 1000]),
        (["1 234,5", "12'000"], [1234.5, 12000]),
        (["$1,200.50", "($3)", "4-"], [1200.5, -3, -4]),
        (["12,5 %", "3%"], [0.125, 0.03]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["WAHR", "FALSCH"], [True, False]),
        (["007", "8"], ["007", "8"]),
        (["1234567890123456789", "8"], ["1234567890123456789", "8"]),
        (["$1", "2 €"], ["$1", "2 €"]),
        (["NA", "None", "EU"], ["NA", "None", "EU"]),
        (["yes", "no"], ["yes", "no"]),
        (["Pru\u0308fung", "a\u00a0b"], ["Prüfung", "a b"]),
    ],
)
def test_values(column, written, expected):
    assert column(written) == expected


def test_the_whole_column_decides(column):
    assert column(["1"] * 9000 + ["1,5"])[-2:] == [1, 1.5]
    assert column(["1"] * 9000 + ["01"])[-2:] == ["1", "01"]
    assert column(["2024-01-01"] * 9000 + ["soon"])[0] == "2024-01-01"


def test_doubt_about_decimals(column, dataset_of):
    with pytest.raises(DataError, match=r':3: "1.234" in `x` reads both'):
        column(["1", "1.234"])
    assert column(["1.234"], "types: { x: number }") == [1.234]
    assert column(["1.234"], "types: { x: decimal_comma }") == [1234]
    assert dataset_of("x;y\n1.234;2,5\n").rows.row(0) == (1234, 2.5)
    assert dataset_of("x,y\n1.234,a\n").rows.row(0) == (1.234, "a")


def test_declared_types(column):
    assert column(["007"], "types: { x: number }") == [7]
    assert column(["7"], "types: { X: text }") == ["7"]
    assert column(["Yes", "0"], "types: { x: boolean }") == [True, False]
    assert column(["20240131"], "types: { x: date }") == [datetime(2024, 1, 31, tzinfo=UTC)]
    with pytest.raises(DataError, match=':3: "two" in `x` is not a number, nor are 1 more'):
        column(["1", "two", "three"], "types: { x: number }")


def test_notes_point_at_stray_values_unless_they_are_private(dataset_of):
    text = "x,y,z\n1,North,01/02/2024\nabout 2,north,03/04/2024\n3,south,\n"
    stray, alike, dates = dataset_of(text).notes
    assert '"about 2" among its numbers' in stray
    assert '"North" and "north"' in alike
    assert "day-first and month-first" in dates
    assert dataset_of(text, "private: [X, y]").notes == (dates,)


@pytest.mark.parametrize(
    ("written", "options"),
    [
        ("2024-03-14T15:30:00", ""),
        ("2024-03-14 16:30:00.000+01:00", ""),
        ("2024/03/14 10:30 -0500", ""),
        ("14.03.2024 15:30", ""),
        ("3/14/24 3:30 PM", ""),
        ("Thu, 14 Mar 2024 15:30:00 GMT", ""),
        ("March 14th, 2024 at 3:30pm", ""),
        ("2024-03-14 16:30", 'zone: "Europe/Rome"'),
        ("2024-03-14T15:30:00Z", 'zone: "Europe/Rome"'),
        ("1710430200", 'time_format: seconds, zone: "Asia/Tokyo"'),
        ("1710430200000", "time_format: milliseconds"),
        ("45365.6458333333", "time_format: excel"),
        ("14|03|2024 15h30", 'time_format: "%d|%m|%Y %Hh%M"'),
        ("14/03/2024 17:30:00.0 +0200", 'time_format: "%d/%m/%Y %H:%M:%S.%f %z"'),
    ],
)
def test_times(log_of, written, options):
    log = log_of(f"case\tactivity\ttime\n1\tA\t{written}\n", options)
    assert log.events["time"][0] == datetime(2024, 3, 14, 15, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "options"),
    [
        ("2024-02-30", ""),
        ("2024-01-01 25:00", ""),
        ("2024-01-01 10:61", ""),
        ("2024-01-01 10:61:00", ""),
        ("2024-01-01 10:00:61", ""),
        ("2024-01-01 10:00 CST", ""),
        ("1710430200", ""),
        ("1710430200000", "time_format: seconds"),
        ("soon", 'time_format: "%Q"'),
    ],
)
def test_times_that_cannot_be_read(log_of, written, options):
    with pytest.raises(DataError, match=r":2: .* is not a time.*time_format"):
        log_of(f"case,activity,time\n1,A,{written}\n", options)


def test_one_order_of_day_and_month_for_the_file(log_of):
    with pytest.raises(DataError, match="is not a time"):
        log_of("case,activity,time\n1,A,13/01/2024\n1,B,01/14/2024\n")
    assert log_of("case,activity,time,due\n1,A,01/02/2024,01/30/2024\n").events["time"][0].month == 1


_OFFSETS = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))


@settings(max_examples=20)
@given(st.lists(st.datetimes(datetime(1700, 1, 1), datetime(2200, 1, 1), timezones=_OFFSETS), min_size=1))
def test_iso_times_read_as_python_reads_them(times):
    assert (
        read_dataset(pl.DataFrame({"x": [each.isoformat() for each in times]})).rows["x"].to_list() == times
    )


def test_daylight_saving_gaps_and_repeats():
    times = ["2024-03-31 02:30", "2024-10-27 02:50", "2024-10-27 02:10", "2024-10-27 03:05"]
    rows = pl.DataFrame({"case": ["a", "b", "b", "b"], "activity": list("GABC"), "time": times})
    log = read_log(rows, options_of('zone: "Europe/Rome"'))
    assert traces(log)["b"] == ["A", "B", "C"]
    assert log.events["time"].dt.to_string("%H:%M").to_list() == ["01:30", "00:50", "01:10", "02:05"]
