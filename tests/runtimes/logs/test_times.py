import polars as pl
import pytest

from caseloom.runtimes.logs.values.times import plain_iso, read_clock

TIMES = ["2024-02-29 23:59:59", "1969-12-31 00:00:00.5", "2024-03-31 02:30:00.123456789", None]


@pytest.mark.parametrize("zone", ["", "Z"])
@pytest.mark.parametrize("between", ["T", " "])
@pytest.mark.parametrize("count", [1, 4])
def test_the_quick_way_to_read_iso_times_gives_what_the_general_one_does(count, between, zone):
    text = [each and each.replace(" ", between) + zone for each in TIMES[:count]]
    quick, general = plain_iso(pl.Series(text)), read_clock(pl.Series([*text, "31 Jan 2024"]))
    assert quick.instants("Europe/Rome").to_list() == general.instants("Europe/Rome").to_list()[:-1]


@pytest.mark.parametrize(
    "odd", ["2024-02-30 10:00:00", "2024-01-01 24:00:00", "2024-01-01 10:00:00Z", "2024-01-01"]
)
@pytest.mark.parametrize("count", [1, 4])
def test_one_odd_value_leaves_a_column_to_the_general_way(count, odd):
    assert plain_iso(pl.Series([*TIMES[:count], odd])) is None
