import json
from datetime import UTC, datetime

import pytest

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs import read_log
from tests.runtimes.logs.support import options_of, traces


def test_each_awkward_file_reads_as_expected(shared, subtests):
    folder = shared / "cases" / "logs"
    expectations = json.loads((folder / "expected.json").read_bytes())
    assert set(expectations) == {path.name for path in folder.iterdir()} - {"expected.json"}
    for name, expected in expectations.items():
        with subtests.test(name):
            _check(folder / name, expected)


def _check(path, expected):
    options = options_of(expected["options"])
    if "error_mentions" in expected:
        with pytest.raises(DataError) as caught:
            read_log(path, options)
        assert expected["error_mentions"] in str(caught.value)
        return
    log = read_log(path, options)
    assert traces(log) == expected["traces"]
    if "first_time" in expected:
        assert log.events["time"][0] == datetime.fromisoformat(expected["first_time"]).replace(tzinfo=UTC)
    for name, value in expected.get("first_values", {}).items():
        assert log.events[name][0] == value


@pytest.mark.parametrize(
    ("name", "cases", "events", "open_cases"),
    [
        ("road_fines", 150_370, 561_470, 783),
        ("helpdesk", 4_580, 21_348, 11),
        ("repair_sample2", 1_000, 7_094, 0),
        ("bpic2013_incidents", 7_554, 65_533, 55),
    ],
)
def test_public_logs(shared, name, cases, events, open_cases):
    metrics = read_log(shared / "data" / "logs" / f"{name}.xes.gz").metrics
    assert (metrics.cases, metrics.events, metrics.open_cases) == (cases, events, open_cases)


def test_xes_and_parquet_of_one_log_agree(shared):
    from_xes, from_parquet = (
        read_log(shared / "data" / "logs" / f"receipt.{end}") for end in ("xes.gz", "parquet")
    )
    assert traces(from_xes) == traces(from_parquet)
