import gzip

import pytest
from polars.testing import assert_frame_equal

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs import read_log
from tests.runtimes.logs.support import CLAIMS, options_of, traces

HEADER, *ROWS = CLAIMS.splitlines(keepends=True)
SAVED = {
    "semicolons": CLAIMS.replace(",", ";"),
    "decimal commas": CLAIMS.replace(",", ";").replace(".", ","),
    "tabs": CLAIMS.replace(",", "\t"),
    "bars": CLAIMS.replace(",", "|"),
    "crlf": CLAIMS.replace("\n", "\r\n"),
    "cr": CLAIMS.replace("\n", "\r"),
    "mark": "\ufeff" + CLAIMS,
    "no last line end": CLAIMS.rstrip(),
    "empty rows": "\n" + CLAIMS.replace("\n", "\n,, ,,,,,\n\n"),
    "title": "Claims, by date\n\n" + CLAIMS,
    "padded title": "Claims,,,,,,,\n" + CLAIMS,
    "separator line": "sep=;\n" + CLAIMS.replace(",", ";"),
    "spaces": CLAIMS.replace(",", " , "),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLAIMS.splitlines()),
    "padded quotes": "".join('"' + line.replace(",", '" , "') + '"\n' for line in CLAIMS.splitlines()),
    "trailing separator": HEADER + "".join(ROWS).replace("\n", ",\n"),
    "capitals": CLAIMS.replace("Case ID,Activity,Timestamp", "CASE_ID,ACTIVITY,timestamp"),
    "repeated header": HEADER + "".join(ROWS[:4]) + HEADER + "".join(ROWS[4:]),
    "units": HEADER + ",,,,EUR,,,\n" + "".join(ROWS),
    "totals": CLAIMS + "Total,,,,1650.5,,,\n",
    "pasted": CLAIMS.replace("c2,Open", "c2\u200b,Open\u00a0").replace("300", "\uff13\uff10\uff10"),
}


@pytest.mark.parametrize("way", SAVED)
def test_as_people_save_it(log_of, way):
    assert_frame_equal(log_of(SAVED[way].encode()).events, log_of(CLAIMS).events)


@pytest.mark.parametrize(
    ("way", "note"),
    [
        ("title", "1 line above"),
        ("repeated header", "1 repeated header"),
        ("units", "units"),
        ("totals", '"Total"'),
    ],
)
def test_nothing_is_left_out_silently(log_of, way, note):
    (found,) = log_of(SAVED[way]).notes
    assert note in found


def test_rows_that_only_look_like_units_or_totals_stay(dataset_of):
    assert dataset_of("a,b\nNA,?\n1,2\n3,4\n").rows.height == 3
    assert dataset_of("kind,n\nTotal,1\nPart,2\nTotal,3\n").rows.height == 3


def test_gzip_encoding_and_separator(log_of):
    text = CLAIMS.replace("Check", "Prüfung").replace(",", "~")
    log = log_of(gzip.compress(text.encode("utf-16")), 'encoding: "utf-16", separator: "~"', "DATA.CSV.GZ")
    assert traces(log)["c3"] == ["Open", "Prüfung", "Pay"]


def test_quotes_and_line_breaks_in_values(dataset_of):
    assert dataset_of('a,b\n5" disk,"x, ""y""\nz"\n3" disk,\n').rows.rows() == [
        ('5" disk', 'x, "y"\nz'),
        ('3" disk', None),
    ]


def test_odd_headers(dataset_of):
    data = dataset_of("*,^a$,,x,x\n1,2,3,4,5\n", "derive: { y: `(*)` + `(^a$)` }")
    assert data.rows.to_dicts() == [{"(*)": 1, "(^a$)": 2, "column_3": 3, "x": 4, "x (2)": 5, "y": 3}]


def test_attributes_named_like_roles(log_of):
    log = log_of(
        "id,step,when,case,time\n1,A,2024-01-01,upper,long\n", "case: id, activity: step, time: `when`"
    )
    assert log.attributes == ["case (2)", "time (2)"]


def test_rows_with_no_time_are_counted_and_can_be_filtered(log_of):
    text = 'case,activity,time,note\n1,A,2024-01-01,"two\nlines"\n\n1,B,,\n2,A,NULL,\n'
    with pytest.raises(DataError, match=r"data.csv:5: this row has no time \(2 such rows"):
        log_of(text)
    assert log_of(text, "events: time is not null").notes == ("`events` left out 2 events",)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.csv", "is empty"),
        (b" \n\n", "a.csv", "is empty"),
        (HEADER.encode(), "a.csv", "no rows"),
        (CLAIMS[:-30].encode(), "a.csv", ":13: the file is cut short"),
        ((CLAIMS + 'c6,"Open').encode(), "a.csv", ":14: a quote is not closed"),
        (
            (CLAIMS + "c6,Open,2024-01-01,ann,1,000,east,,true\n").encode(),
            "a.csv",
            ":14: this row has 9 fields",
        ),
        (CLAIMS.encode("utf-16"), "a.csv", "`encoding: "),
        (CLAIMS.encode("utf-16-le"), "a.csv", "`encoding: "),
        (b"<!DOCTYPE html><html>", "a.csv", "a web page"),
        (b"PK\x03\x04....", "a.csv", "a zip archive"),
        (gzip.compress(b"a"), "a.csv", "gzipped"),
        (CLAIMS.encode(), "a.csv.gz", "not a gzip file"),
        (gzip.compress(CLAIMS.encode())[:-20], "a.csv.gz", "cut short"),
        (CLAIMS.encode(), "a.parquet", "not a Parquet file"),
        (CLAIMS.encode(), "a.xlsx", "not a workbook"),
        (CLAIMS.encode(), "a.xes", "not valid XES"),
        (b"case,case id,activity,time\n1,1,A,2024-01-01\n", "a.csv", "could each be the case column"),
        (b"case,activity\n1,A\n", "a.csv", "`time: none` keeps file order"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_cannot_be_read(log_of, content, name, message):
    with pytest.raises(DataError, match=message):
        log_of(content, name=name)


def test_a_pattern_joins_files_in_name_order(log_of, saved, tmp_path):
    saved(HEADER.upper() + "".join(ROWS[5:]), "[x] 2.csv")
    saved(HEADER + "".join(ROWS[:5]), "[x] 1.csv")
    assert_frame_equal(read_log(tmp_path / "[x] *.csv").events, log_of(CLAIMS).events)


def test_a_path_that_names_no_file(saved, tmp_path):
    saved(CLAIMS, "claims.csv")
    with pytest.raises(DataError, match=r"did you mean `claims\.csv`"):
        read_log(tmp_path / "claim.csv", options_of(""))
    with pytest.raises(DataError, match="is a folder"):
        read_log(tmp_path)


def test_dashes_for_units_are_left_out_but_dashes_for_values_are_not(dataset_of):
    units = dataset_of("name,mass,count\n,kg,-\na,1,2\nb,3,4\n")
    assert (units.rows.rows(), len(units.notes)) == ([("a", 1, 2), ("b", 3, 4)], 1)
    assert dataset_of("x,y\n-,-\n1,2\n3,4\n").rows.rows() == [(None, None), (1, 2), (3, 4)]
