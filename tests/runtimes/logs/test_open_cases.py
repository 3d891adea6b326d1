import random
from datetime import datetime, timedelta

import polars as pl

from caseloom.runtimes.logs import read_log
from tests.runtimes.logs.support import cases_where

BEGIN = datetime(2024, 1, 1)


def log_from(cases):
    """Each case is a list of activities with their days."""
    rows = [
        (str(case), name, BEGIN + timedelta(days=day))
        for case, steps in enumerate(cases)
        for name, day in steps
    ]
    return read_log(pl.DataFrame(rows, schema=["case", "activity", "time"], orient="row"))


def test_cases_cut_off_by_the_export_are_open():
    chance, cases = random.Random(0), []
    for _ in range(600):
        day = chance.uniform(0, 100)
        steps = [(name, day := day + chance.uniform(0, 5)) for name in ("Open", "Check", "Close")]
        cases.append([step for step in steps if step[1] < 100])
    cut_off = [str(case) for case, steps in enumerate(cases) if 0 < len(steps) < 3]
    assert len(cut_off) > 10
    assert cases_where(log_from(cases), "finished", False) == cut_off


def test_a_case_ends_once_no_more_than_a_fifth_of_those_as_idle_went_on():
    # Of 100 cases, 15 each go on after 1, 2, 3 and 4 days: 15 of 55 after 4 days, and none later.
    went_on = [[("Bill", 0), ("Pay", 1 + case % 4)] for case in range(60)]
    log = log_from([[("Bill", 96.5)], [("Bill", 95.5)], [("Pay", 100)], *went_on, *[[("Bill", 0)]] * 38])
    assert log.reading.open_below == {"Bill": 4 * 86_400}
    assert cases_where(log, "finished", False) == ["0"]


def test_a_few_late_reopenings_do_not_open_all_closed_cases():
    closed = [[("Close", 100 - case / 50)] for case in range(500)]
    log = log_from([*closed, [("Close", 0), ("Reopen", 90)]])
    assert log.metrics.open_cases == 0


def test_the_longest_wait_so_far_does_not_end_a_case_where_none_ends():
    went_on = [[("Open", 0), ("Close", 2)]] * 300
    log = log_from([[("Open", 97)], [("Close", 100)], *went_on])
    assert cases_where(log, "finished", False) == ["0"]
