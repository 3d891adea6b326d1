"""Finds where cases left the flow."""

import polars as pl

from ..logs import Log
from ..models.choices import END
from ..nets.replay import Replay, Replayer
from .findings import either, findings_in

_COLUMNS = {
    "variant": pl.Int64,
    "position": pl.Int64,
    "expected": pl.String,
    "actual": pl.String,
    "reason": pl.String,
}


def flow_findings(log: Log, replayer: Replayer, replay: Replay) -> pl.DataFrame:
    variants, known = replay.variants, set(replayer.net.activities)
    rows: list[tuple[int, int, str, str, str]] = []
    for variant, run in enumerate(replay.runs):
        if not run.deviations:
            continue
        trace = variants.traces[variant]
        events = [None, *variants.spelled(trace), None]
        expectations = replayer.expected(trace, variants.finished[variant])
        for position, allowed in zip(run.deviations, expectations, strict=True):
            before, actual = events[position - 1], events[position]
            expected = " or ".join(each or END for each in allowed)
            reason = _reason(before, actual, allowed, is_known=actual in known)
            rows.append((variant, position - 1, expected, actual or END, reason))
    cases = pl.DataFrame({"variant": variants.of_case}).with_row_index("row")
    found = cases.join(pl.DataFrame(rows, _COLUMNS, orient="row"), "variant")
    return findings_in(log.cases, found.with_columns(kind=pl.lit("flow")))


def _reason(before: str | None, actual: str | None, allowed: list[str | None], *, is_known: bool) -> str:
    tasks = either([each for each in allowed if each is not None])
    if actual is None:
        rest = f"the process still expects {tasks}" if tasks else "the process cannot end there"
        return f"The case ended after {before}, but {rest}."
    happened = f"{actual} came after {before}" if before is not None else f"The case began with {actual}"
    if None in allowed:
        rest = f"expects {tasks} there, or the end of the case" if tasks else "ends there"
    else:
        rest = f"expects {tasks} there" if tasks else "allows nothing there"
    return f"{happened}, but the process {rest if is_known else f'has no such step, and {rest}'}."
