"""Works out the options with which a file's rows can be read, guessing where the file leaves doubt."""

from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import polars as pl

from ...models.conditions import spelled_name, spelled_value
from ...models.expressions import Column, call
from ..files.raw import Raw
from ..reading.lifecycle import is_standard
from ..reading.roles import usual_headers
from ..values.evidence import Evidence, gather_evidence
from ..values.text import as_text
from .roles import Pairing, best_pairing
from .times import Times, times_of

_SAMPLE_ROWS = 50_000
# With fewer rows, the values say nothing, and a narrow table with a time is taken for a log.
_FEW_ROWS = 30
_FEW_COLUMNS = 5
# The signal that makes a log: if a header names the case or the activity, if there are times, or else.
_NAMED, _TIMED, _BARE = 0.02, 0.1, 0.3
_FILLED = 0.95


@dataclass
class Guesses:
    is_log: bool = False
    values: dict[str, Any] = field(default_factory=dict[str, Any])
    # The same options, as a spec has them.
    written: dict[str, str] = field(default_factory=dict[str, str])
    # For those that could be wrong, why they were chosen.
    reasons: dict[str, str] = field(default_factory=dict[str, str])

    def set(self, option: str, value: object, written: str, reason: str | None = None) -> None:
        self.values[option], self.written[option] = value, written
        if reason:
            self.reasons[option] = reason

    def set_column(self, option: str, name: str, reason: str) -> None:
        value = (name,) if option == "activity" else name
        self.set(option, value, "`auto`" if name == "auto" else spelled_name(name), reason)


def guess_options(raw: Raw, guesses: Guesses) -> None:
    if raw.is_xes:
        guesses.is_log = True
        _leave_out_gaps(
            raw,
            {role: found[0] for role in ("activity", "time") if (found := usual_headers(role, raw))},
            guesses,
        )
        return
    evidence = gather_evidence(dict.fromkeys(raw.columns), None, raw.frame)
    named = [*usual_headers("time", raw), *usual_headers("start", raw)]
    times = {
        name: found
        for name in raw.columns
        if (found := times_of(raw.frame[name], evidence[name], is_named_so=name in named))
    }
    time = _time_column(raw, times, named)
    lifecycle = next((name for name in raw.columns if _is_lifecycle(evidence[name])), None)
    labels = [name for name in raw.columns if name not in (*times, lifecycle)]
    if pairing := _pairing(raw, labels, evidence, times.get(time or "")):
        guesses.is_log = True
        roles = {"case": pairing.case, "activity": pairing.activity} | ({"time": time} if time else {})
        _set_roles(raw, roles, lifecycle, times, guesses)
        _leave_out_gaps(raw, roles, guesses)
    # Where any column of dates settles the order of day and month, it does so for all.
    is_settled = any(
        each.by_content.one != each.by_content.other for name, each in evidence.items() if name in times
    )
    if time in times and (pattern := times[time].time_format):
        if "%" in pattern and not is_settled:
            reason = "the dates read both day-first and month-first, and lie closer together this way"
            guesses.set("time_format", pattern, spelled_value(pattern), reason)
        elif "%" not in pattern and guesses.is_log:
            guesses.set("time_format", pattern, pattern, f"the numbers in `{time}` are of that size")
    _settle_decimals(raw, evidence, guesses)


def _time_column(raw: Raw, times: dict[str, Times], named: list[str]) -> str | None:
    """Of several that tell as many rows apart, the latest: it is the end of each activity."""
    if named:
        return named[0]
    filled = {
        name: each.values for name, each in times.items() if each.values.count() >= _FILLED * raw.frame.height
    }
    most = max((each.n_unique() for each in filled.values()), default=0)
    finest = [name for name, each in filled.items() if 2 * each.n_unique() > most]
    return max(finest, key=lambda name: filled[name].to_physical().to_frame().mean().item(), default=None)


def _is_lifecycle(evidence: Evidence) -> bool:
    return {"start", "complete"} <= {each.lower() for each in evidence.labels} and is_standard(
        evidence.labels
    )


def _pairing(
    raw: Raw, labels: list[str], evidence: dict[str, Evidence], time: Times | None
) -> Pairing | None:
    """None for a flat table."""
    case, activity = (next(iter(usual_headers(role, raw)), None) for role in ("case", "activity"))
    is_small = raw.frame.height < _FEW_ROWS
    if case and activity:
        return Pairing(case, activity, 1) if is_small or raw.frame[case].is_duplicated().any() else None
    columns = [
        _labels(raw.frame[name].head(_SAMPLE_ROWS))
        for name in raw.columns
        if name in (case, activity)
        or (name in labels and not _has_fractions(raw.frame[name], evidence[name]))
    ]
    rows = pl.DataFrame(columns)
    if time and columns:
        rows = rows.sort(pl.lit(time.values.head(_SAMPLE_ROWS)), maintain_order=True)
    best = best_pairing(rows, case, activity)
    if is_small:
        return best if time and len(raw.columns) <= _FEW_COLUMNS else None
    return (
        best if best and best.signal >= (_NAMED if case or activity else _TIMED if time else _BARE) else None
    )


def _has_fractions(values: pl.Series, evidence: Evidence) -> bool:
    if values.dtype.is_float():
        return (values != values.round()).any()
    return (
        evidence.numbers.marked > 0 and max(evidence.numbers.one, evidence.numbers.other) == evidence.filled
    )


def _labels(values: pl.Series) -> pl.Series:
    text = as_text(values).alias(values.name)
    numbers = text.cast(pl.Int64, strict=False)
    return numbers if numbers.count() == text.count() else text


def _set_roles(
    raw: Raw, roles: dict[str, str], lifecycle: str | None, times: dict[str, Times], guesses: Guesses
) -> None:
    reasons = {
        "case": "the rows that share its value begin and end like cases",
        "activity": "it best tells a case's first and last rows from the others",
        "time": "of the columns of times, it fits best",
    }
    for role, name in roles.items():
        usual = usual_headers(role, raw) or (usual_headers("start", raw) if role == "time" else [])
        if usual != [name]:
            guesses.set_column(
                role, name, "it is the first of several such headers" if usual else reasons[role]
            )
    if "time" not in roles:
        guesses.set("time", None, "none", "no column holds a time for each row")
    elif "time" in guesses.values:
        end = times[roles["time"]].values if roles["time"] in times else None
        starts = [
            name
            for name, each in times.items()
            if end is not None and name != roles["time"] and _starts(each.values, end)
        ]
        if starts and not usual_headers("start", raw):
            guesses.set_column("start", starts[0], f"its times are never after those in `{roles['time']}`")
    if lifecycle and not usual_headers("lifecycle", raw) and lifecycle not in roles.values():
        guesses.set_column("lifecycle", lifecycle, "it holds `start` and `complete`")


def _starts(values: pl.Series, end: pl.Series) -> bool:
    """A case's own date is never after its events either, but it repeats."""
    return (values <= end).all() and 2 * values.n_unique() > end.n_unique()


def _leave_out_gaps(raw: Raw, roles: dict[str, str], guesses: Guesses) -> None:
    if lacking := [role for role, name in roles.items() if as_text(raw.frame[name]).has_nulls()]:
        tests = [call("not", call("is null", Column(column=role))) for role in lacking]
        guesses.set(
            "events",
            reduce(lambda one, other: call("and", one, other), tests),
            " and ".join(f"{role} is not null" for role in lacking),
            f"some rows have no {' or no '.join(lacking)}",
        )


def _settle_decimals(raw: Raw, evidence: dict[str, Evidence], guesses: Guesses) -> None:
    """For columns whose numbers all look like `1,234`, unless the file's other columns settle it."""
    numeric = {
        name: each.numbers
        for name, each in evidence.items()
        if each.filled and max(each.numbers.one, each.numbers.other) == each.filled
    }
    shown = {each.other > each.one for each in numeric.values() if each.marked and each.one != each.other}
    doubtful = [
        name
        for name, each in numeric.items()
        if each.one == each.other
        and each.differing
        and (not raw.decimal_point or as_text(raw.frame[name]).str.contains(",").any())
    ]
    if doubtful and len(shown) != 1:
        kind = "number" if raw.decimal_point else "decimal_comma"
        guesses.set(
            "types",
            dict.fromkeys(doubtful, kind),
            "{ " + ", ".join(f"{spelled_name(name)}: {kind}" for name in doubtful) + " }",
            "the numbers read both as decimals and as thousands",
        )
