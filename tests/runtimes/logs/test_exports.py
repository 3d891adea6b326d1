import polars as pl
import pytest
from polars.testing import assert_frame_equal

from caseloom.compiler.exporters import logs as writers
from caseloom.runtimes.logs import read_log
from tests.runtimes.logs.support import CLAIMS, event, traces, xes

FORMATS = ["csv", "xes", "parquet"]
AWKWARD = """\
case,activity,time,start,org:resource,<a> & "b",share,due,*
007,=SUM(A1),2024-01-01T10:00:00.000123-03:30,2024-01-01T09:00:00Z,12,"two
lines, ""quoted"" <&>\tend",0.1,2024-02-01,-1
007,Prüfung,2024-01-02T10:00:00Z,,13,@x,1e-9,,2
7,NA,2024-01-03T10:00:00Z,2024-01-03T10:00:00Z,12,,1.234,2024-02-03,
"""


def exported(log, form, folder):
    getattr(writers, f"write_{form}")(log, "log", folder / "out")
    return folder / "out" / f"log.{form}"


def table(log):
    return log.events.select(pl.exclude("^\x00.*$")).rename({"Resource": "org:resource"}, strict=False)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("text", [CLAIMS, AWKWARD], ids=["claims", "awkward"])
def test_an_export_reads_back_as_the_same_log(log_of, tmp_path, monkeypatch, form, text):
    monkeypatch.setattr(writers, "_BATCH_EVENTS", 2)
    log = log_of(text)
    again = read_log(exported(log, form, tmp_path))
    assert_frame_equal(table(again), table(log), check_column_order=form != "xes", check_exact=True)
    assert_frame_equal(again.cases, log.cases)
    assert again.case_attributes == log.case_attributes
    if form == "xes":
        assert again.clock().equals(log.clock(), check_names=False)


@pytest.mark.parametrize("form", FORMATS)
def test_the_parts_of_an_activity_do_not_replace_it(log_of, tmp_path, form):
    more = (
        '<string key="lifecycle:transition" value="Queued"/><date key="time:timestamp" value="2024-01-01"/>'
    )
    head = '<classifier name="c" keys="concept:name lifecycle:transition"/>'
    log = log_of(xes(event("Accepted", more), head=head), name="log.xes")
    assert traces(read_log(exported(log, form, tmp_path))) == {"1": ["Accepted+Queued"]}


def test_the_csv_has_the_documented_layout(log_of, tmp_path):
    lines = exported(log_of(CLAIMS), "csv", tmp_path).read_text().splitlines()
    assert lines[:2] == [
        "case,activity,time,Resource,amount,region,verdict,vip",
        "c3,Open,2024-03-01T08:00:00Z,ann,300.0,north,,true",
    ]


@pytest.mark.filterwarnings("ignore")
def test_pm4py_reads_the_xes(log_of, tmp_path):
    from pm4py.objects.log.importer.xes import importer

    log = log_of(CLAIMS)
    theirs = importer.apply(str(exported(log, "xes", tmp_path)), parameters={"show_progress_bar": False})
    assert {
        case.attributes["concept:name"]: [each["concept:name"] for each in case] for case in theirs
    } == traces(log)
    assert theirs[0].attributes["vip"] is True
    assert (theirs[0][0]["amount"], theirs[0][0]["org:resource"]) == (300, "ann")


def test_private_columns_reach_no_output(build_spec, saved):
    saved(CLAIMS)
    built = build_spec("""
        log claims from "data.csv" { private: [region, Resource] }
        export claims to csv, xes, parquet
    """)
    for form in FORMATS:
        assert set(read_log(built.out / "claims" / form / f"log.{form}").attributes) == {
            "amount",
            "verdict",
            "vip",
        }
    for path in (built.out / "claims").rglob("log.[cx]*"):
        assert "north" not in path.read_text()
