import gzip
import io
import json
import os
import subprocess
import sys
import zipfile

import polars as pl
import pytest

from caseloom.runtimes.logs.files import limits
from tests.runtimes.logs.support import event, xes
from tests.runtimes.logs.test_typed_files import workbook

READER = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
from caseloom.runtimes.errors import LimitError
from caseloom.runtimes.logs import read_log
for path in sys.argv[1:]:
    try:
        read_log(path)
    except LimitError as error:
        print(json.dumps([path, str(error)]), flush=True)
"""


def gzip_of(head, repeated, megabytes=4000):
    """Members follow one another, so one is packed and repeated."""
    return gzip.compress(head) + gzip.compress(repeated * (8_000_000 // len(repeated))) * (megabytes // 8)


def workbook_with(member, content):
    changed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Data=[["x" * 30_000]]))) as old,
        zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, content if name.endswith(member) else old.read(name))
    return changed.getvalue()


def sheet(cells):
    return workbook_with("sheet1.xml", f"<worksheet><sheetData>{cells}</sheetData></worksheet>")


def parquet(frame, **options):
    content = io.BytesIO()
    frame.write_parquet(content, **options)
    return content.getvalue()


def oversized():
    keys = [f'<int key="k{number}" value="1"/>' for number in range(50_000)]
    sparse = xes(*(event("A", keys[number % 1500]) for number in range(100_000)))
    plain = xes(event("A"))[: -len("</log>\n")].encode()
    return {
        "deep.xes": (("<log>" + "<a>" * 1_000_000).encode(), "100 levels"),
        "tag.xes": (xes(event("A"), event("x" * 2_000_000)).encode(), "tag is longer"),
        "comment.xes.gz": (gzip_of(b"<log><!--", b"x"), "tag is longer"),
        "keys.xes": (xes(event("A"), event("A", "".join(keys))).encode(), "2,000 columns"),
        "first keys.xes": (xes(event("A", "".join(keys))).encode(), "2,000 columns"),
        "sparse.xes": (sparse.encode(), "times what it holds"),
        "spaces.xes.gz": (gzip_of(b"<log>", b" "), "200 times its size"),
        "traces.xes.gz": (gzip_of(plain, f"<trace>{event('A')}</trace>".encode()), "200 times its size"),
        "events.xes.gz": (gzip_of(b"<log><trace>", b"<event/>"), "200 times its size"),
        "rows.csv.gz": (gzip_of(b"case,activity\n", b"1,A\n"), "200 times its size"),
        "line.csv.gz": (gzip_of(b"case,activity\n1,", b"x"), ":2: this line is longer"),
        "wide.csv": (b"a," * 100_000 + b"\n" + b"1," * 100_000 + b"\n", "2,000 columns"),
        "ragged.csv": (
            b"a," * 1500 + b"\n" + (b"1," * 1500 + b"\n") * 200 + b"1\n" * 1_000_000,
            "times what it holds",
        ),
        "packed.xlsx": (sheet(" " * 70_000_000), "200 times its size"),
        "corner.xlsx": (
            sheet('<row><c r="A1"><v>1</v></c><c r="ALL1048576"><v>1</v></c></row>'),
            "times what it holds",
        ),
        "rows.xlsx": (
            sheet('<row r="1">' + "<c><v>1</v></c>" * 1000 + '</row><row r="1048576"><c><v>1</v></c></row>'),
            "times what it holds",
        ),
        "promise.xlsx": (
            workbook_with(
                "sharedStrings.xml",
                '<sst count="4000000000" uniqueCount="4000000000"><si><t>x</t></si></sst>',
            ),
            "promises",
        ),
        "shared.xlsx": (sheet('<row><c t="s"><v>0</v></c></row>' * 200_000), "200 times its size"),
        "rows.parquet": (
            parquet(pl.select(a=pl.repeat(None, 200_000_000, dtype=pl.Null)), row_group_size=10**8),
            "times what it holds",
        ),
        "text.parquet": (
            parquet(pl.DataFrame({"a": ["x" * 70_000_000]}), statistics=False),
            "200 times its size",
        ),
        "wide.parquet": (
            parquet(pl.DataFrame({str(number): [1] for number in range(2001)})),
            "2,000 columns",
        ),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap")
def test_input_past_each_limit_is_refused_under_a_memory_cap(saved):
    expected = {str(saved(content, name)): message for name, (content, message) in oversized().items()}
    command = [sys.executable, "-c", READER, *expected]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        env=os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"},
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    refused = dict(map(json.loads, done.stdout.splitlines()))
    assert {
        path: refused.get(path) for path, message in expected.items() if message not in refused.get(path, "")
    } == {}


def test_input_just_within_the_limits_is_read(dataset_of, log_of):
    assert (
        len(dataset_of("a,b\n1," + "x" * (limits.MAX_LINE - 2) + "\n2,y\n").rows["b"][0])
        == limits.MAX_LINE - 2
    )
    nested = '<list key="k">' * (limits.MAX_XML_DEPTH - 3) + "</list>" * (limits.MAX_XML_DEPTH - 3)
    assert log_of(xes(event("A", nested)), name="a.xes").metrics.events == 1
