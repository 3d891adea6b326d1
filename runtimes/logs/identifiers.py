"""Tells columns that only name things, or that give a case's course away, from those worth learning from."""

import polars as pl

from ..models.names import words_of
from .log import Log

_ID_WORDS = ("id", "uuid", "guid")
_MIN_DISTINCT = 20


def is_identifier(values: pl.Series, owners: int | None = None) -> bool:
    """`owners` is the number of cases or rows that have a value; by default, the number of values."""
    present = values.drop_nulls()
    distinct = present.n_unique()
    words = words_of(values.name)
    if not isinstance(values.dtype, pl.String | pl.Int64) or distinct < 2:
        return False
    if values.name == "case" or (words and words[-1] in _ID_WORDS):
        return True
    if distinct < _MIN_DISTINCT:
        return False
    owners = len(present) if owners is None else owners
    if values.dtype == pl.String:
        return distinct > owners / 2
    # Serial numbers: all different, and nearly without gaps.
    span = present.to_frame().select(pl.first().max() - pl.first().min()).item()
    return distinct >= owners and span < 2 * distinct


def unlearnable(log: Log) -> dict[str, str]:
    """The attributes that learners leave out unless `use` names them, each with the reason."""
    reasons: dict[str, str] = {}
    for name in log.attributes:
        values = log.events[name]
        filled = values.is_not_null()
        if name == log.resource or _copies(values, log, log.resource):
            reasons[name] = "the resource"
        elif values.dtype.is_temporal():
            reasons[name] = "a timestamp"
        elif _copies(values, log, "activity") or name in log.reading.roles.get("activity", ()):
            reasons[name] = "the activity"
        elif _names_the_variant(values, log):
            reasons[name] = "the case's variant"
        elif _copies(values, log, "case") or is_identifier(
            values, log.events["case"].filter(filled).n_unique()
        ):
            reasons[name] = "an identifier"
    return reasons


def _copies(values: pl.Series, log: Log, other: str | None) -> bool:
    return other is not None and values.dtype == pl.String and values.equals(log.events[other])


def _names_the_variant(values: pl.Series, log: Log) -> bool:
    """Process mining tools number each case's whole trace in their exports."""
    if "variant" not in words_of(values.name):
        return False
    labels = values.gather(log.offsets[:-1]).cast(pl.String).alias("label")
    groups = labels.to_frame().with_columns(trace=log.variants.of_case).group_by("label", "trace").len()
    explained = groups.group_by("label").agg(pl.col("len").max())["len"].sum()
    return labels.str.contains(r"^(Variant )?\d+$").all() and explained >= 0.8 * len(labels)
