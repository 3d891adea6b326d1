"""Finds a table's columns of times, and guesses a `time_format` where the values leave doubt."""

from dataclasses import dataclass
from itertools import product

import polars as pl

from ...models.names import words_of
from ..values.evidence import Evidence
from ..values.text import as_text, is_present
from ..values.times import is_time, read_clock

_TIME_WORDS = {"time", "timestamp", "ts", "date", "datetime", "epoch", "at", "when", "start", "end"}
# The numbers that stand for the years from about 1990 to 2050.
_RANGES = {"seconds": (6.3e8, 2.5e9), "milliseconds": (6.3e11, 2.5e12), "excel": (32_800, 54_800)}
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p", ", %H:%M", ", %H:%M:%S")
_PROBE = 50


@dataclass(frozen=True)
class Times:
    values: pl.Series
    # What must be said for the column to be read.
    time_format: str | None = None


def times_of(values: pl.Series, evidence: Evidence, *, is_named_so: bool) -> Times | None:
    """`is_named_so` says that the header is a usual one for times."""
    dates = evidence.by_content
    if evidence.filled and max(dates.one, dates.other) == evidence.filled:
        if dates.one == dates.other and dates.differing:
            return _likelier_order(as_text(values))
        return Times(
            read_clock(values if is_time(values) else as_text(values), None, dates.one >= dates.other).shown
        )
    if not (is_named_so or _TIME_WORDS & set(words_of(values.name))):
        return _since_1970(values) if _is_spread_like_time(values) else None
    return _since_1970(values)


def _likelier_order(text: pl.Series) -> Times | None:
    """Day-first or month-first, whichever puts the times closer together."""
    probe = text.filter(is_present(text)).head(_PROBE)
    found: list[Times] = []
    for one, other in ("dm", "md"):
        # `%Y` would also take a year of two digits.
        patterns = (
            f"%{one}{mark}%{other}{mark}%{year}{clock}{zone}"
            for zone, year, mark, clock in product(("", "%z", " %z"), "yY", "/.-", _CLOCKS)
        )
        readable = (each for each in patterns if _reads_all(probe, each) and _reads_all(text, each))
        if pattern := next(readable, None):
            found.append(Times(read_clock(text, pattern).shown, pattern))
    return min(found, key=lambda each: each.values.to_physical().to_frame().std().item() or 0, default=None)


def _reads_all(text: pl.Series, pattern: str) -> bool:
    return read_clock(text, pattern).shown.count() == is_present(text).sum()


def _numbers(values: pl.Series) -> pl.Series:
    return as_text(values).str.replace(",", ".").cast(pl.Float64, strict=False)


def _since_1970(values: pl.Series) -> Times | None:
    numbers = _numbers(values)
    if not numbers.count() or numbers.count() < is_present(as_text(values)).sum():
        return None
    unit = next((unit for unit, bounds in _RANGES.items() if numbers.is_between(*bounds).all()), None)
    return Times(read_clock(as_text(values), unit).shown, unit) if unit else None


def _is_spread_like_time(values: pl.Series) -> bool:
    """Ids repeat or come without gaps, and amounts can look like a spreadsheet's days."""
    numbers = _numbers(values).drop_nulls().sort()
    if len(numbers) < 2 or numbers[0] < _RANGES["seconds"][0]:
        return False
    return numbers.n_unique() > len(numbers) / 2 and numbers[-1] - numbers[0] > 10 * len(numbers)
