"""Small logs for the tests of patterns."""

import polars as pl

from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.log_options import LogOptions
from caseloom.runtimes.models.pattern_options import PatternOptions
from caseloom.runtimes.patterns import mine_patterns


def frame_of(traces, **columns):
    """Each trace is a sequence of activities. Other columns have a value for each event."""
    rows = [(f"c{number:05}", activity) for number, trace in enumerate(traces) for activity in trace]
    frame = pl.DataFrame(rows, schema=["case", "activity"], orient="row")
    return frame.with_columns(pl.Series(name, values) for name, values in columns.items())


def log_of(frame, **options):
    return read_log(frame, LogOptions(**{"time": None, "holdout": None} | options))


def mine(log, taxonomies=None, **options):
    return mine_patterns(log, PatternOptions(**options), taxonomies=taxonomies)


def texts(result):
    return result.concepts["pattern"].to_list()
