"""Sample data, and options written as in a spec."""

import pickle
from pathlib import Path
from unittest.mock import patch

from polars.testing import assert_frame_equal

from caseloom.compiler.checks import check_spec
from caseloom.runtimes.logs import read_log, read_partitioned
from caseloom.runtimes.logs.partitions import shuffling
from caseloom.runtimes.workers import attempt

CLAIMS = """\
Case ID,Activity,Timestamp,Resource,amount,region,verdict,vip
c3,Open,2024-03-01T09:00:00+01:00,ann,300,north,,true
c1,Open,2024-01-01T00:30:00+01:00,ann,100,south,,false
c1,Check,2024-01-02T09:00:00+01:00,bob,150.5,south,fraud,false
c2,Open,2024-02-01T09:00:00+01:00,cy,200,north,,false
c1,Check,2024-01-03T09:00:00+01:00,bob,,south,,false
c1,Pay,2024-01-04T09:00:00+01:00,cy,,south,,false
c2,Reject,2024-02-02T09:00:00+01:00,bob,,north,late,false
c4,Open,2024-07-01T09:00:00+02:00,ann,400,east,,true
c3,Check,2024-03-02T09:00:00+01:00,bob,,north,fine,true
c3,Pay,2024-03-03T09:00:00+01:00,cy,,north,,true
c5,Open,2023-12-01T09:00:00+01:00,ann,500,east,,false
c5,Pay,2023-12-05T09:00:00+01:00,cy,,east,,false
"""


def options_of(entries, kind="log", source='"data.csv"'):
    path = Path("options.loom").resolve()
    text = f'log cases from "data.csv"\n{kind} data from {source} {{\n{entries}\n}}\n'
    checked = check_spec(path, unsaved={path: text})
    assert not checked.has_errors, checked.diagnostics
    return checked.spec.blocks["data"].options


def traces(log):
    return dict(log.events.group_by("case", maintain_order=True).agg("activity").rows())


def cases_where(log, column, value=True):
    return [row["case"] for row in log.cases.iter_rows(named=True) if row[column] == value]


def xes(*cases, head="", root="<log>"):
    """Each case is the XML inside its trace."""
    return f"{root}{head}\n" + "".join(f"<trace>{case}</trace>\n" for case in cases) + "</log>\n"


def event(activity, more=""):
    return f'<event><string key="concept:name" value="{activity}"/>{more}</event>'


def assert_same_log(actual, expected):
    assert_frame_equal(actual.events, expected.events, check_exact=True)
    assert_frame_equal(actual.cases, expected.cases)
    for name in ("metrics", "notes", "reading", "evaluator", "resource", "known", "derived"):
        assert getattr(actual, name) == getattr(expected, name), name


class InProcess:
    """Workers that send everything through pickle as a cluster would, and work backwards."""

    def __init__(self, runs=1):
        self.runs = runs
        self.largest_answer = 0

    def map(self, function, items):
        answers = []
        for item in reversed(items):
            for _ in range(self.runs):
                answer = pickle.dumps(attempt(*pickle.loads(pickle.dumps((function, item)))))
            self.largest_answer = max(self.largest_answer, len(answer))
            answers.append(pickle.loads(answer))
        return [outcome.result() for outcome in reversed(answers)]


def whole_and_partitioned(frame, folder, options):
    for number, rows in enumerate(frame.iter_slices(frame.height // 5 + 1)):
        rows.write_parquet(folder / f"{number}.parquet")
    with patch.object(shuffling, "PART_ROWS", frame.height // 6):
        parted = read_partitioned(folder / "*.parquet", options, InProcess(), folder / "scratch")
    assert len(parted.parts) > 2
    return read_log(folder / "*.parquet", options), parted
