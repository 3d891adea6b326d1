"""Numbers a log's cases, holds some out, and makes a `Log` of each part."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

import numpy as np
import polars as pl

from ..columns import CORE, HIDDEN, beginnings, shown_name, visible
from ..files.raw import FILE, LINE, ROW
from ..holdout import Holdout, held_out_mask, ranks
from ..log import Log, case_ends
from .instances import FIRST_ROW
from .parts import Parts

FINISHED = f"{HIDDEN}finished"
_SCAFFOLDING = (FILE, LINE, ROW, FIRST_ROW, FINISHED)


@dataclass(frozen=True)
class Draft:
    """What all parts of a log have in common."""

    template: Log
    # The columns of numbers that are not all whole.
    fractional: frozenset[str]
    private: frozenset[str]
    holdout: Holdout


def cases_of(events: pl.DataFrame) -> pl.DataFrame:
    ends = case_ends(events).arg_true()
    lengths = np.diff(ends.to_numpy().astype(np.int64), prepend=-1)
    return pl.DataFrame({"case": events["case"].gather(ends), "length": lengths})


def number_cases(parts: Parts, draft: Draft) -> list[pl.DataFrame]:
    """For each part's cases: `held_out`, and `number`, the place in the whole log's case order."""
    tables = list(parts.ask_tables(partial(_case_keys, draft.holdout is not None)))
    sizes = [table.height for table in tables]
    cases = pl.concat(tables)
    del tables
    number = ranks(cases.drop_in_place("first"))
    held_out = np.zeros(len(number), np.bool_)
    if draft.holdout is not None:
        cases = cases[np.argsort(number)] if len(sizes) > 1 else cases
        held_out = held_out_mask(draft.holdout, cases["case"], cases.get_column("began", default=None))[
            number
        ]
    marks = pl.DataFrame({"held_out": held_out, "number": number})
    return [marks.slice(end - size, size) for end, size in zip(accumulate(sizes), sizes, strict=True)]


def _case_keys(has_holdout: bool, events: pl.DataFrame) -> pl.DataFrame:
    starts = case_ends(events).shift(fill_value=True).arg_true()
    keys = {"first": events[FIRST_ROW].gather(starts)}
    if has_holdout:
        keys["case"] = events["case"].gather(starts)
    if has_holdout and "time" in events.columns:
        times = beginnings(events)
        keys["began"] = pl.Series(np.minimum.reduceat(times.to_physical().to_numpy(), starts.to_numpy()))
    return pl.DataFrame(keys)


def complete_log(draft: Draft, events: pl.DataFrame, marks: pl.DataFrame) -> Log:
    cases = cases_of(events)
    cases = cases.with_columns(finished=events[FINISHED].gather(cases["length"].cum_sum() - 1)).hstack(marks)
    left_out = {*draft.private, *map(shown_name, draft.private), *_SCAFFOLDING} - {"case"}
    order = dict.fromkeys(
        [*(name for name in CORE if name in events.columns), *visible(events.columns), *events.columns]
    )
    columns = (events[name] for name in order if name not in left_out)
    events = pl.DataFrame(
        [
            each.cast(pl.Float64 if each.name in draft.fractional else pl.Int64)
            if each.dtype.is_numeric()
            else each
            for each in columns
        ]
    )
    resource = None if draft.template.resource in left_out else draft.template.resource
    log = replace(draft.template, events=events, cases=cases, resource=resource)
    if "case" not in draft.private:
        return log
    numbers = (cases["number"] + 1).cast(pl.String)
    return replace(
        log,
        cases=cases.with_columns(case=numbers),
        events=events.with_columns(case=numbers.gather(log.case_of_event)),
    )
