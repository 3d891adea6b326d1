"""Folds start and complete events into activity instances."""

import polars as pl

from ..errors import counted
from .raw import HIDDEN

LIFECYCLE = f"{HIDDEN}lifecycle"
_ABORTS = ["ate_abort", "pi_abort", "abort_activity", "abort_case"]
_STANDARD = {
    *("start", "complete", "schedule", "assign", "reassign", "suspend", "resume", "withdraw"),
    *("autoskip", "manualskip", "unknown", *_ABORTS),
}


def normalised(lifecycle: pl.Series) -> pl.Series:
    spelled = {"started": "start", "completed": "complete", "end": "complete"}
    return lifecycle.str.to_lowercase().replace(spelled).fill_null("complete")


def is_standard(lifecycle: pl.Series) -> bool:
    """Otherwise it is a business status."""
    return set(normalised(lifecycle.unique())) <= _STANDARD


def fold_instances(events: pl.DataFrame, attributes: list[str], notes: list[str]) -> pl.DataFrame:
    """Each completion takes the earliest start of its activity that is still open. Events are in order."""
    stage = pl.col(LIFECYCLE)
    events = events.with_columns(normalised(events[LIFECYCLE]))
    others = events.filter(~stage.is_in(["start", "complete"]))[LIFECYCLE].value_counts().sort(LIFECYCLE)
    notes += [f"left out {counted(count, f'`{name}` event')}" for name, count in others.rows()]
    if not (events[LIFECYCLE] == "start").any():
        return events.filter(stage == "complete").drop(LIFECYCLE)

    key = ["case", "activity", *(["concept:instance"] if _tells_instances(events) else [])]
    turn, row = f"{HIDDEN}turn", f"{HIDDEN}row"
    is_start = stage == "start"
    events = events.filter(stage.is_in(["start", "complete", *_ABORTS])).with_row_index(row)
    # Of equal times the start comes first, however the file has them.
    ordered = events.sort("time", ~is_start, row) if "time" in events.columns else events
    balance = pl.when(is_start).then(1).otherwise(-1).cum_sum()
    # An ending finds no open start exactly when it takes the balance to a new low.
    unmatched = -balance.cum_min().clip(upper_bound=0)
    is_paired = unmatched == unmatched.shift(fill_value=0)
    turns = pl.when(is_start).then(is_start.cum_sum()).when(is_paired).then((~is_start).cum_sum() - unmatched)
    ordered = ordered.with_columns(turns.over(key).cast(pl.Int64).alias(turn))
    starts = ordered.filter(is_start)
    ends = ordered.filter(stage == "complete").sort(row)
    index = ends.select(*key, turn).join(
        starts.select(*key, turn).with_row_index(row),
        on=[*key, turn],
        how="left",
        maintain_order="left",
        nulls_equal=True,
    )[row]
    if left_over := starts.height - (len(index) - index.null_count()):
        notes.append(f"left out {counted(left_over, '`start` event')} with no completion")
    filled = [
        ends[name].fill_null(starts[name].gather(index)) for name in attributes if ends[name].has_nulls()
    ]
    if "time" in events.columns:
        began = starts["time"].gather(index).alias("start")
        filled.append(ends["start"].fill_null(began) if "start" in events.columns else began)
    return ends.with_columns(filled).drop(LIFECYCLE, turn, row)


def _tells_instances(events: pl.DataFrame) -> bool:
    """Some tools number every event's instance differently, which pairs nothing."""
    if "concept:instance" not in events.columns:
        return False
    starts, ends = (
        events.filter(pl.col(LIFECYCLE) == stage)["concept:instance"] for stage in ("start", "complete")
    )
    return starts.is_in(ends.implode()).fill_null(False).sum() > len(starts) / 2
