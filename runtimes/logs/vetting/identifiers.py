"""Tells columns that only name things, or that give a case's course away, from those worth learning from."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import polars as pl

from ...models.names import words_of
from ..cases import Cases
from ..log import Log

_ID_WORDS = ("id", "uuid", "guid")
_MIN_DISTINCT = 20
_EXPLAINED = 0.8


def is_identifier(values: pl.Series, owners: int | None = None) -> bool:
    """`owners` is the number of cases or rows that have a value; by default, the number of values."""
    if not isinstance(values.dtype, pl.String | pl.Int64):
        return False
    distinct = values.unique().drop_nulls()
    owners = values.count() if owners is None else owners
    return _names_things(values.name, len(distinct), owners, _span(distinct))


def _span(distinct: pl.Series) -> int | None:
    """None unless the values are integers."""
    return (
        distinct.to_frame().select(pl.first().max() - pl.first().min()).item()
        if distinct.dtype == pl.Int64
        else None
    )


def _names_things(name: str, distinct: int, owners: int, span: int | None) -> bool:
    words = words_of(name)
    if name == "case" or (words and words[-1] in _ID_WORDS):
        return distinct > 1
    if distinct < _MIN_DISTINCT:
        return False
    # Serial numbers are all different, and nearly without gaps.
    return distinct > owners / 2 if span is None else distinct >= owners and span < 2 * distinct


@dataclass(frozen=True)
class _Seen:
    """What one part shows of an attribute."""

    # The columns whose values it repeats.
    copies: set[str]
    # Its distinct integers, or the hashes of its distinct texts.
    distinct: pl.Series
    owners: int
    # How many cases have each label and trace, if its name and values suggest that it numbers the variants.
    labels: Counter[tuple[str | None, str]] | None


def unlearnable(log: Cases) -> dict[str, str]:
    """The attributes that learners leave out unless `use` names them, each with the reason."""
    parts = log.map(partial(_look, log.attributes))
    reasons = {name: _reason(log, name, [part[name] for part in parts]) for name in log.attributes}
    return {name: reason for name, reason in reasons.items() if reason}


def _reason(log: Cases, name: str, parts: list[_Seen]) -> str | None:
    copies = parts[0].copies.intersection(*(part.copies for part in parts))
    if name == log.resource or log.resource in copies:
        return "the resource"
    if log.schema[name].is_temporal():
        return "a timestamp"
    if "activity" in copies or name in log.reading.roles.get("activity", ()):
        return "the activity"
    if _names_the_variant(parts):
        return "the case's variant"
    distinct = pl.concat(part.distinct for part in parts).unique()
    owners = sum(part.owners for part in parts)
    return (
        "an identifier"
        if "case" in copies or _names_things(name, len(distinct), owners, _span(distinct))
        else None
    )


def _look(names: list[str], part: Log) -> dict[str, _Seen]:
    return {name: _seen(part.events[name], part) for name in names}


def _seen(values: pl.Series, part: Log) -> _Seen:
    labels = _labels(values, part)
    if not isinstance(values.dtype, pl.String | pl.Int64):
        return _Seen(set(), pl.Series(dtype=pl.UInt64), 0, labels)
    is_text = values.dtype == pl.String
    others = ("case", "activity", *filter(None, [part.resource])) if is_text else ()
    distinct = values.unique().drop_nulls()
    return _Seen(
        {other for other in others if values.equals(part.events[other])},
        distinct.hash() if is_text else distinct,
        pl.Series(part.case_of_event).filter(values.is_not_null()).n_unique(),
        labels,
    )


def _labels(values: pl.Series, part: Log) -> Counter[tuple[str | None, str]] | None:
    if "variant" not in words_of(values.name):
        return None
    labels = values.gather(part.offsets[:-1]).cast(pl.String)
    if not labels.str.contains(r"^(Variant )?\d+$").all():
        return None
    of_case: list[int] = part.variants.of_case.tolist()
    traces = (part.variants.traces[variant] for variant in of_case)
    return Counter(zip(labels, traces, strict=True))


def _names_the_variant(parts: list[_Seen]) -> bool:
    """Process mining tools number each case's whole trace in their exports."""
    counts = Counter[tuple[str | None, str]]()
    for part in parts:
        if part.labels is None:
            return False
        counts.update(part.labels)
    commonest = {label: count for (label, _), count in reversed(counts.most_common())}
    return sum(commonest.values()) >= _EXPLAINED * counts.total()
