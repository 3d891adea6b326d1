"""Folds start and complete events into activity instances."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from ...errors import DataError
from ...wording import counted
from ..columns import HIDDEN, clock_of, shown_name
from .parts import Parts, total

LIFECYCLE = f"{HIDDEN}lifecycle"
_INSTANCE = "concept:instance"
_ABORTS = ["ate_abort", "pi_abort", "abort_activity", "abort_case"]
_STANDARD = {
    *("start", "complete", "schedule", "assign", "reassign", "suspend", "resume", "withdraw"),
    *("autoskip", "manualskip", "unknown", *_ABORTS),
}
_STAGE = pl.col(LIFECYCLE)


def stages(lifecycle: pl.Series) -> pl.Series:
    spelled = {"started": "start", "completed": "complete", "end": "complete"}
    return lifecycle.str.strip_chars().str.to_lowercase().replace(spelled | {"": None})


def is_standard(values: Iterable[str]) -> bool:
    """Otherwise the column is a business status."""
    return set(stages(pl.Series(list(values), dtype=pl.String)).drop_nulls()) <= _STANDARD


@dataclass(frozen=True)
class _Counts:
    stages: dict[str, int]
    # Starts whose instance number a completion in their case has too.
    numbered: int


def fold_instances(parts: Parts, notes: list[str]) -> None:
    counts = total(parts.ask(_count))
    if "complete" not in counts.stages:
        raise DataError("the log has no completed activities", "`lifecycle: none` takes every event for one")
    for name, count in sorted(counts.stages.items()):
        if name not in ("start", "complete"):
            notes.append(f"left out {counted(count, f'`{name}` event')}")
    if "start" not in counts.stages:
        parts.change(_completions)
        return
    # Some tools number every event's instance differently, which pairs nothing.
    key = ["case", "activity", *([_INSTANCE] if counts.numbered > counts.stages["start"] / 2 else [])]
    if left_over := counts.stages["start"] - sum(parts.change(partial(_paired, key))):
        notes.append(f"left out {counted(left_over, '`start` event')} with no completion")


def _count(events: pl.DataFrame) -> _Counts:
    numbered = 0
    if _INSTANCE in events.columns:
        starts, ends = (
            events.select("case", _INSTANCE, _STAGE).filter(each == _STAGE) for each in ("start", "complete")
        )
        numbered = starts.join(ends, on=["case", _INSTANCE], how="semi").height
    return _Counts(dict(events[LIFECYCLE].value_counts().rows()), numbered)


def _completions(events: pl.DataFrame) -> tuple[pl.DataFrame, None]:
    is_complete = events.drop_in_place(LIFECYCLE) == "complete"
    return events if is_complete.all() else events.filter(is_complete), None


def _paired(key: list[str], events: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """Each completion takes the earliest start of its activity that is still open, and values from it."""
    start_of = _starts(events, key).filter(events[LIFECYCLE] == "complete")
    ends = events.filter(_STAGE == "complete").drop(LIFECYCLE)
    filled = [each.fill_null(events[each.name].gather(start_of)) for each in ends if each.has_nulls()]
    ends = ends.with_columns(filled)
    if "time" in events.columns:
        given = ends["start"].is_not_null() if "start" in ends.columns else None
        began = {"start": events["time"].gather(start_of)}
        if {shown_name("time"), shown_name("start")} & set(events.columns):
            began[shown_name("start")] = clock_of(events, "time").gather(start_of)
        if given is not None:
            own = {"start": ends["start"], shown_name("start"): clock_of(ends, "start")}
            began = {name: own[name].zip_with(given, values) for name, values in began.items()}
        ends = ends.with_columns(**began)
    return ends, start_of.count()


def _starts(events: pl.DataFrame, key: list[str]) -> pl.Series:
    """For each event that ends an instance, the row of its start."""
    is_start = _STAGE == "start"
    has_times = "time" in events.columns
    rows = events.select(*key, _STAGE, *["time"] * has_times).with_row_index("row")
    rows = rows.filter(_STAGE.is_in(["start", "complete", *_ABORTS]))
    # Of equal times the start comes first, however the file has them.
    rows = rows.sort("time", ~is_start, "row") if has_times else rows
    # Sorted by instance, running sums need no window, which is slow over many small groups.
    rows = rows.select("row", start=is_start, group=pl.col("row").min().over(key)).sort(
        "group", maintain_order=True
    )
    row, starts, group = (rows[name].to_numpy() for name in ("row", "start", "group"))
    is_first = rows["group"].is_first_distinct().to_numpy()
    number = np.cumsum(is_first) - 1
    step = np.where(starts, 1, -1)
    balance = np.cumsum(step)
    balance -= (balance - step)[is_first][number]
    # An ending finds no open start exactly when it takes its group's balance to a new low.
    apart = number * (len(group) + 1)
    low = np.minimum.accumulate(np.minimum(balance, 0) - apart) + apart
    is_paired = ~starts & (low == np.where(is_first, 0, np.roll(low, 1)))
    # The starts that are still open are the latest ones, and the earliest of them is taken.
    taken = (np.cumsum(starts) - (balance - low) - 1)[is_paired]
    found = pl.repeat(None, events.height, dtype=pl.UInt32, eager=True)
    return found.scatter(row[is_paired], pl.Series(row[starts][taken], dtype=pl.UInt32))
