"""The activities, attributes and categories that a predictor knows."""

from typing import Literal

import polars as pl

from ..errors import LimitError
from ..logs import Log
from ..logs.vetting.attributes import left_out_note, readable_attributes
from ..models.base import Frozen
from ..models.predictor_options import PredictorOptions

MAX_ACTIVITIES = 2_000
_MAX_VALUES = 250
# A rarer category says more about its few cases than about the process.
_MIN_CASES = 5


class Attribute(Frozen):
    name: str
    type: Literal["number", "date", "category"]
    # A category's values, the commonest first.
    values: tuple[str, ...] = ()
    # Whether its value can change while a case runs.
    changes: bool = False


class Vocabulary(Frozen):
    # The commonest first. An activity's code is its place here, and the code after the last is the end.
    activities: tuple[str, ...]
    attributes: tuple[Attribute, ...]

    @property
    def end(self) -> int:
        return len(self.activities)

    @property
    def categories(self) -> list[Attribute]:
        return [each for each in self.attributes if each.type == "category"]

    @property
    def numbers(self) -> list[Attribute]:
        return [each for each in self.attributes if each.type != "category"]


def learn_vocabulary(log: Log, options: PredictorOptions, notes: list[str]) -> Vocabulary:
    if len(log.activities) > MAX_ACTIVITIES:
        raise LimitError(
            f"the log has {len(log.activities):,} activities, and a predictor takes {MAX_ACTIVITIES:,}",
            "check the log's `activity` column, or merge activities with `rename`",
        )
    # Who holds a case must not route it, but says much about what happens to it next.
    names, reasons = readable_attributes(log, options.use, options.ignore, trusted=[log.resource])
    notes += left_out_note("the predictor does not read", reasons)
    attributes = [_describe(log, name) for name in names]
    return Vocabulary(
        activities=_by_frequency(log.events["activity"]),
        attributes=tuple(each for each in attributes if each.type != "category" or each.values),
    )


def _describe(log: Log, name: str) -> Attribute:
    values = log.events[name]
    if values.dtype == pl.Datetime:
        return Attribute(name=name, type="date")
    if values.dtype != pl.String:
        return Attribute(name=name, type="number")
    pairs = pl.DataFrame({"case": log.case_of_event, "value": values}).drop_nulls().unique()
    common = pairs.filter(pl.len().over("value") >= _MIN_CASES)["value"]
    return Attribute(
        name=name,
        type="category",
        values=_by_frequency(common)[:_MAX_VALUES],
        changes=pairs["case"].n_unique() < pairs.height,
    )


def _by_frequency(values: pl.Series) -> tuple[str, ...]:
    counts = values.alias("value").value_counts()
    return tuple(counts.sort("count", "value", descending=[True, False])["value"])
