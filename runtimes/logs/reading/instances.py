"""Turns the rows of whole cases into typed events in case order."""

from dataclasses import dataclass
from functools import partial

import polars as pl

from ..columns import HIDDEN
from ..files.raw import FILE, LINE, ROW
from ..values.conversions import Conversion
from ..values.text import as_text, by_distinct
from .lifecycle import LIFECYCLE, stages
from .roles import Roles

# The first row that the event's case has in the files.
FIRST_ROW = f"{HIDDEN}first row"


@dataclass(frozen=True)
class Recipe:
    roles: Roles
    # For each typed column's header, its name in the log and how to read it.
    columns: dict[str, tuple[str, Conversion]]
    zone: str | None
    rename: dict[str, str]

    def events(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, frozenset[str]]:
        """Also the activities' names before renaming. Each column is freed as soon as it is read."""
        case = as_text(rows[self.roles["case"][0]]).alias("case")
        activity = _joined([as_text(rows[name]) for name in self.roles["activity"]]).alias("activity")
        written = frozenset[str](activity.unique().drop_nulls() if self.rename else ())
        if self.rename:
            activity = by_distinct(activity, partial(pl.Series.replace, old=self.rename))
        events = pl.DataFrame([case, activity])
        for header in self.roles.get("lifecycle", ()):
            stage = by_distinct(rows[header].cast(pl.String), stages).fill_null("complete")
            events.hstack([stage.alias(LIFECYCLE)], in_place=True)
        for header, (name, conversion) in self.columns.items():
            of_case = case if name in ("time", "start") else None
            events.hstack(
                conversion.columns(rows.drop_in_place(header), name, self.zone, of_case), in_place=True
            )
        events.hstack([rows[FILE], rows[LINE], rows[ROW]], in_place=True)
        del case, activity
        for name in rows.columns:
            rows.drop_in_place(name)
        return _in_case_order(events), written


def _joined(parts: list[pl.Series]) -> pl.Series:
    if len(parts) == 1:
        return parts[0]
    joined = pl.concat_str(list(map(pl.lit, parts)), separator="+", ignore_nulls=True)
    return pl.select(pl.when(parts[0].is_not_null()).then(joined)).to_series()


def _in_case_order(events: pl.DataFrame) -> pl.DataFrame:
    """Cases in the order of their first rows; events by time, then by file order."""
    events.hstack([events.select(pl.col(ROW).min().over("case").alias(FIRST_ROW)).to_series()], in_place=True)
    keys = [FIRST_ROW, *(["time"] if "time" in events.columns else [])]
    first, time = pl.col(FIRST_ROW), pl.col(keys[-1])
    follows = (first > first.shift()) | (time >= time.shift())
    if events[FIRST_ROW].is_sorted() and events.select(follows.slice(1).fill_null(False).all()).item():
        return events
    order = events.select(pl.arg_sort_by(keys, nulls_last=True, maintain_order=True)).to_series()
    return pl.DataFrame([events.drop_in_place(name).rechunk().gather(order) for name in events.columns])
