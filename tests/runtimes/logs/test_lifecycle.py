import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs import read_log
from tests.runtimes.logs.support import event, options_of, traces, xes

STAGES = """
case,activity,time,lifecycle,who
1,Fix,2024-01-01T08:00+01:00,schedule,
1,Fix,2024-01-01T09:00+01:00,START,ann
1,Call,2024-01-01T10:00+01:00,Complete,bob
1,Fix,2024-01-01T11:00+01:00,COMPLETE,
1,Mail,2024-01-01T12:00+01:00,start,cy
"""


def test_start_and_complete_make_one_instance(log_of):
    log = log_of(STAGES)
    assert log.events.select("activity", pl.col("start").dt.hour(), "who").rows() == [
        ("Call", None, "bob"),
        ("Fix", 8, "ann"),
    ]
    assert log.clock("start")[1].hour == 9
    assert log.notes == ("left out 1 `schedule` event", "left out 1 `start` event with no completion")


def test_the_lifecycle_can_be_ignored(log_of):
    assert log_of(STAGES, "lifecycle: none").metrics.events == 5
    with pytest.raises(DataError, match="no completed activities"):
        log_of(STAGES.replace("Complete", "start").replace("COMPLETE", "start"))


def test_a_business_status_keeps_all_events_and_uses_the_classifier(log_of):
    status = '<string key="lifecycle:transition" value="{}"/>'.format
    head = '<classifier name="Activity" keys="concept:name lifecycle:transition"/>'
    text = xes(event("Accepted", status("Wait")) + event("Accepted", status("start")), head=head)
    assert traces(log_of(text, name="a.xes")) == {"1": ["Accepted+Wait", "Accepted+start"]}


def test_instance_numbers_pair_events(log_of):
    rows = [("start", 1), ("start", 2), ("complete", 2), ("complete", 1)]
    text = "".join(f"1,A,2024-01-0{day},{stage},{number}\n" for day, (stage, number) in enumerate(rows, 1))
    log = log_of("case,activity,time,lifecycle,concept:instance\n" + text)
    assert log.events["start"].dt.day().to_list() == [2, 1]


def test_start_and_end_columns_are_ordered_by_the_end(log_of):
    log = log_of("case,task,Start Time,End Time\n1,Long,2024-01-01,2024-01-09\n1,Odd,2024-01-04,2024-01-03\n")
    assert traces(log) == {"1": ["Odd", "Long"]}
    assert log.notes == ("found 1 event with a start after the completion",)


_ROWS = st.tuples(
    *map(st.sampled_from, ("ab", "XY", ["start", "start", "complete", "complete", "ate_abort"]))
)


@settings(max_examples=40)
@given(st.lists(_ROWS, max_size=30))
def test_pairing_is_first_in_first_out(rows):
    rows = [("a", "X", "start"), *rows, ("b", "Y", "complete")]
    waiting, expected = {}, {}
    for second, (case, activity, stage) in enumerate(rows):
        queue = waiting.setdefault((case, activity), [])
        if stage == "start":
            queue.append(second)
            continue
        began = queue.pop(0) if queue else None
        if stage == "complete":
            expected[second] = began
    frame = pl.DataFrame(rows, schema=["case", "activity", "lifecycle"], orient="row").with_row_index("time")
    events = read_log(frame, _SECONDS).events
    assert dict(events.select(pl.col("time", "start").dt.epoch("s")).rows()) == expected


_SECONDS = options_of("time_format: seconds")
