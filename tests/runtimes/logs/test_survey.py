import gzip
import random
from datetime import datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs import read_dataset, read_log
from caseloom.runtimes.logs.guessing.survey import Attribute, column_names, survey
from tests.runtimes.logs.support import CLAIMS, event, options_of, traces, xes
from tests.runtimes.logs.test_typed_files import workbook


def surveyed(path):
    """Also holds the options, as written, against the data."""
    found = survey(path)
    entries = "\n".join(f"{option}: {value}" for option, value in found.options.items())
    if found.kind == "log":
        assert_frame_equal(read_log(path, options_of(entries)).events, found.data.events)
    else:
        assert_frame_equal(read_dataset(path, options_of(entries, "dataset")).rows, found.data.rows)
    return found


def orders():
    """A log with no usual header, and with columns that could be taken for its roles."""
    chance, rows = random.Random(0), []
    for case in range(80):
        opened = time = datetime(2024, 3, 1) + timedelta(minutes=chance.randrange(9000))
        customer = f"k{chance.randrange(30)}"
        for step, activity in enumerate(
            ["Open", *chance.choices(["Check", "Ask"], k=chance.randrange(4)), "Close"]
        ):
            began, time = time, time + timedelta(minutes=chance.randrange(1, 600))
            rows.append(
                (customer, step, f"p{chance.randrange(9)}", opened, 1000 + case, activity, time, began)
            )
    return pl.DataFrame(
        rows, ["Kunde", "Nr", "Wer", "Seit", "Vorgang Nr", "not", "Bis", "Von"], orient="row"
    ).sort("Bis")


def test_a_usual_log_needs_no_option(saved):
    found = surveyed(saved(CLAIMS))
    assert (found.kind, found.options, found.guesses) == ("log", {}, {})
    assert found.attributes[:3] == [
        Attribute("Resource", "text", 3, 1, False, "the resource"),
        Attribute("amount", "number", 6, 0.5, False, None),
        Attribute("region", "text", 3, 1, True, None),
    ]


@pytest.mark.parametrize(
    ("written", "time_format"),
    [
        (lambda time: time, None),
        (lambda time: time.dt.to_string("%d.%m.%y %H:%M"), '"%d.%m.%y %H:%M"'),
        (lambda time: time.dt.to_string("%m/%d/%Y %I:%M:%S %p"), '"%m/%d/%Y %I:%M:%S %p"'),
        (lambda time: time.dt.epoch("s"), "seconds"),
        (lambda time: time.dt.epoch("ms"), "milliseconds"),
    ],
)
def test_roles_and_formats_are_guessed_from_values(saved, written, time_format):
    found = surveyed(saved(orders().with_columns(written(pl.col("Bis", "Von"))).write_csv()))
    roles = {"case": "`Vorgang Nr`", "activity": "`not`", "time": "Bis", "start": "Von"}
    assert found.options == roles | ({"time_format": time_format} if time_format else {})
    assert set(found.guesses) == set(found.options)
    assert found.data.events["time"].dt.replace_time_zone(None).sort().equals(orders()["Bis"])


def test_no_times_gaps_and_a_lifecycle(saved):
    rows = orders().select("Vorgang Nr", "not", Art=["start", "complete"]).explode("Art")
    found = surveyed(saved(rows.write_csv() + "1,,complete\n"))
    assert found.options == {
        "case": "`Vorgang Nr`",
        "activity": "`not`",
        "time": "none",
        "lifecycle": "Art",
        "events": "activity is not null",
    }
    assert found.data.metrics.events == orders().height


def test_rows_in_no_order_are_a_table(saved):
    rows = orders().with_columns(pl.col("not", "Nr", "Seit").shuffle(1))
    assert surveyed(saved(rows.write_csv())).kind == "dataset"
    one_row_a_case = rows.select(case=pl.int_range(pl.len()), action="not", date="Bis")
    found = surveyed(saved(one_row_a_case.write_csv()))
    assert (found.kind, found.attributes[0].left_out) == ("dataset", "an identifier")


def test_decimals_sheets_and_encodings(saved):
    assert surveyed(saved("a;b c\nx;1,234\ny;2,500\n")).options == {"types": "{ `b c`: decimal_comma }"}
    assert surveyed(saved("a;b;c\nx;1,234;1,5\n")).options == {}
    book = saved(workbook(Notes=[["a"], ["b"]], Data=[["x", "y"], [1, 2], [3, 4]]), "a.xlsx")
    assert surveyed(book).options == {"sheet": '"Data"'}
    path = saved("name,size\nZoë,1\n".encode("cp1252"))
    with pytest.raises(DataError, match="encoding"):
        survey(path)
    assert survey(path, "cp1252").data.rows["name"][0] == "Zoë"


def test_an_xes_event_with_no_time(saved):
    timed = event("A", '<date key="time:timestamp" value="2024-01-01T00:00:00Z"/>')
    assert surveyed(saved(xes(timed + event("B")), "a.xes")).options == {"events": "time is not null"}


def test_column_names_need_only_the_start_of_a_file(saved, tmp_path):
    cut_short = gzip.compress(b"Report\n Case ;Step;Note\n" + b"1;A;some words\n" * 600_000)[:-100]
    assert column_names(saved(cut_short, "a.csv.gz")) == ["Case", "Step", "Note"]
    pl.DataFrame({"CASE": [1], "more": [2]}).write_parquet(tmp_path / "b.parquet")
    assert column_names(tmp_path / "*.*") == ["Case", "Step", "Note", "more"]
    unfinished = xes(event("A", '<int key="x" value="1"/>')).replace("</log>", "<trace><eve")
    assert column_names(saved(unfinished, "c.xes")) == ["case:concept:name", "concept:name", "x"]
    assert column_names(saved(workbook(Data=[["x", "y"], [1, 2]]), "d.xlsx")) == ["x", "y"]


@pytest.mark.parametrize("name", ["loanapp_sim.csv.gz", "tax_helpdesk.csv.gz", "receipt.parquet"])
def test_public_logs_are_recognised_without_their_headers(shared, tmp_path, name):
    path = shared / "data" / "logs" / name
    rows = pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_csv(path)
    rows = rows.select(reversed(rows.columns))
    rows.rename({old: f"c{number}" for number, old in enumerate(rows.columns)}).write_csv(tmp_path / "a.csv")
    assert traces(survey(tmp_path / "a.csv").data) == traces(read_log(path))


@pytest.mark.parametrize("name", ["citibike_jc_201601.csv.gz", "rcpmf_a.csv.gz"])
def test_public_tables_are_not_logs(shared, name):
    assert survey(shared / "data" / "tables" / name).kind == "dataset"
