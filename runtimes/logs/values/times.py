"""Reads a column of times: one format for the whole column, with offsets converted."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial

import polars as pl

from .text import Column, by_distinct

_MINUTES = r":[0-5][0-9](?::(?:[0-5][0-9]|60)(?:[.,:][0-9]+)?)?"
_ISO = r"[12][0-9]{{3}}-[0-9]{{2}}-[0-9]{{2}}{}[0-9]{{2}}:[0-5][0-9]:[0-5][0-9](?:\.[0-9]{{1,9}})?{}"
_HOUR = (
    r"^(?P<day>[^:]+?)(?:(?:T|,? +(?:at )?)(?P<hour>[0-9]{1,2}):00\s*(?:(?P<half>[AaPp])(?:\.? ?[Mm]\.?)?)?"
    r"\s*(?P<zone>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<zone_hour>[01]?[0-9]):?(?P<zone_minute>[0-5][0-9])?)?)?$"
)
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_MICROSECONDS = {"seconds": 1e6, "milliseconds": 1e3}
_EXCEL_DAYS_TO_1970 = 25_569
NAIVE = pl.Datetime("us")
UTC = pl.Datetime("us", "UTC")


@dataclass(frozen=True)
class Clock:
    """Times as written: what the clock showed, and its offset from UTC if that was given."""

    shown: pl.Series
    offset: pl.Series | None = None
    is_utc: bool = False

    def shifted(self) -> pl.Series:
        """Marks the times that have an offset from UTC."""
        return (
            self.shown.clear(len(self.shown)).is_not_null()
            if self.offset is None
            else self.offset.to_physical().fill_null(0) != 0
        )

    def instants(self, zone: str | None, later: pl.Series | None = None) -> pl.Series:
        """In UTC. `later` picks the second of two equal times on the night that clocks go back."""
        local = _localise(self.shown, None if self.is_utc else zone, later)
        if self.offset is None:
            return local
        return (self.shown - self.offset).dt.replace_time_zone("UTC").fill_null(local)


def after_clocks_went_back(case: pl.Series, clock: Clock, zone: str | None) -> pl.Series | None:
    """In a case that is otherwise in order, a time that steps back within the repeated hour is the second."""
    if not zone:
        return None
    instants = clock.instants(zone)
    repeated = instants != clock.instants(zone, pl.repeat(True, len(case), eager=True))
    if not repeated.any():
        return None
    rows = pl.DataFrame({"case": case, "time": instants, "repeated": repeated})
    steps_back = pl.col("time") < pl.col("time").shift()
    within = pl.col("repeated") & pl.col("repeated").shift() & (pl.col("time").diff() > pl.duration(hours=-1))
    has_turned = (steps_back & within).fill_null(False).cum_sum() > 0
    in_order = ~(steps_back & ~within).fill_null(False).any() & (steps_back.sum() == 1)
    return rows.select((pl.col("repeated") & has_turned & in_order).over("case").fill_null(False)).to_series()


def _localise(shown: pl.Series, zone: str | None, later: pl.Series | None) -> pl.Series:
    if zone in (None, "UTC"):
        return shown.dt.replace_time_zone("UTC")
    which = (
        pl.lit("earliest")
        if later is None
        else pl.when(later).then(pl.lit("latest")).otherwise(pl.lit("earliest"))
    )

    def at(times: pl.Expr) -> pl.Expr:
        return times.dt.replace_time_zone(zone, ambiguous=which, non_existent="null").dt.convert_time_zone(
            "UTC"
        )

    # A time in the hour that was skipped comes from a clock that was not yet put forward.
    time, day = pl.first(), pl.duration(days=1)
    return shown.to_frame().select(pl.coalesce(at(time), at(time - day) + day)).to_series()


def in_seconds(durations: Column) -> Column:
    return durations.dt.total_microseconds() / 1e6


def is_time(values: pl.Series) -> bool:
    return isinstance(values.dtype, pl.Datetime | pl.Date)


def read_clock(values: pl.Series, time_format: str | None = None, day_first: bool = True) -> Clock:
    """Takes times or text. A value that cannot be read gives null."""
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        values = values.dt.cast_time_unit("us")
        shown = values.dt.replace_time_zone(None)
        if values.dtype == UTC:
            return Clock(shown, is_utc=True)
        return Clock(shown, shown - values.dt.convert_time_zone("UTC").dt.replace_time_zone(None))
    if is_time(values):
        return Clock(values.cast(NAIVE))
    if time_format in _MICROSECONDS:
        number = values.str.replace(",", ".").cast(pl.Float64, strict=False)
        return Clock(_since_1970(number * _MICROSECONDS[time_format]), is_utc=True)
    if time_format == "excel":
        days = values.str.replace(",", ".").cast(pl.Float64, strict=False) - _EXCEL_DAYS_TO_1970
        # A float of days is exact only to some microseconds.
        return Clock(_since_1970((days * 86_400_000).round() * 1000))
    if time_format:
        return _by_pattern(values, time_format)
    if plain := plain_iso(values):
        return plain
    read = by_distinct(values, partial(_by_content, day_first=day_first)).struct.unnest()
    return Clock(read["shown"], read["offset"] if read["offset"].count() else None)


def plain_iso(text: pl.Series) -> Clock | None:
    """Most exports spell every time one ISO 8601 way, which Polars reads several times faster."""
    first = re.fullmatch(_ISO.format("([T ])", "(Z?)"), str(text.drop_nulls().first()))
    if not first or not text.str.contains(f"^{_ISO.format(*first.groups())}$").all():
        return None
    between, zone = first.groups()
    fraction = "%.f" if text.str.contains(".", literal=True).any() else ""
    pattern = f"%Y-%m-%d{between}%H:%M:%S{fraction}{zone}"
    shown = text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    if shown.null_count() > text.null_count():
        return None
    shown = shown.dt.replace_time_zone(None)
    return Clock(shown, shown - shown if zone else None)


def _since_1970(micros: pl.Series) -> pl.Series:
    """Outside the years 69 to 9892, the unit is wrong."""
    is_wrong = ~micros.is_between(-6e16, 2.5e17).fill_null(False)
    return micros.set(is_wrong, None).round().cast(pl.Int64).cast(NAIVE)


def to_the_hour(text: pl.Series) -> pl.Series:
    """Without minutes and seconds, a log has few distinct times, and each needs to be parsed only once."""
    return text.str.replace(_MINUTES, ":00")


def _by_pattern(text: pl.Series, pattern: str) -> Clock:
    # Python's `%f` is a fraction of a second, but Polars reads it as nanoseconds.
    pattern = pattern.replace(".%f", "%.f")
    offset = re.search(r"\s*%[:#]?z$", pattern)
    try:
        times = text.str.to_datetime(pattern.replace("%z", "%#z"), time_unit="us", strict=False)
        if not offset:
            return read_clock(times)
        bare = text.str.replace(r"\s*(Z|[+-]\d\d:?(\d\d)?)$", "")
        shown = bare.str.to_datetime(pattern[: offset.start()], time_unit="us", strict=False)
    except pl.exceptions.PolarsError:
        return Clock(text.clear(len(text)).cast(NAIVE))
    return Clock(shown, shown - times.dt.replace_time_zone(None))


def _by_content(text: pl.Series, day_first: bool) -> pl.Series:
    hours = to_the_hour(text)
    distinct = hours.unique().drop_nulls()
    read = _read_hours(distinct, day_first).select(
        pl.all().gather(hours.cast(pl.Enum(distinct)).to_physical())
    )
    rest = pl.lit(text.str.extract(_MINUTES, 0))
    minutes, seconds = (
        rest.str.slice(offset, 2).cast(pl.Int64, strict=False).fill_null(0) for offset in (1, 4)
    )
    micros = rest.str.slice(7, 6).str.pad_end(6, "0").cast(pl.Int64, strict=False).fill_null(0)
    since = ((minutes * 60 + seconds) * 1_000_000 + micros).cast(pl.Duration("us"))
    return read.with_columns(pl.col("shown") + since).to_struct()


def _read_hours(text: pl.Series, day_first: bool) -> pl.DataFrame:
    parts = text.str.extract_groups(_HOUR).struct.unnest()
    written = parts["day"].drop_nulls().unique()
    days = pl.Series([_date(each, day_first) for each in written], dtype=pl.Date)

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * (half == "p"))
    is_valid = (number("hour") <= 24) & ((number("hour") <= 12) | half.ne_missing("a"))
    day = pl.lit(days.gather(parts["day"].cast(pl.Enum(written)).to_physical())).cast(NAIVE)
    sign = pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    offset = pl.duration(minutes=(number("zone_hour") * 60 + number("zone_minute")) * sign)
    return parts.select(
        shown=pl.when(is_valid).then(day + pl.duration(hours=hour)),
        offset=pl.when(pl.col("zone").is_not_null() | pl.col("sign").is_not_null()).then(offset),
    )


@lru_cache(maxsize=1 << 15)
def _date(text: str, day_first: bool) -> date | None:
    text = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +", "", text.lower())
    if found := re.fullmatch(
        r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d{4})(\d\d)(\d\d)|(\d{4})年(\d\d?)月(\d\d?)日", text
    ):
        year, month, day = (part for part in found.groups() if part)
    elif found := re.fullmatch(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)", text):
        day, month, year = found.groups() if day_first else (found[2], found[1], found[3])
    elif found := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?([a-z]+)\.?,?[-/ ]?(\d{4}|\d\d)", text):
        day, month, year = found.groups()
    elif found := re.fullmatch(r"([a-z]+)\.? +(\d\d?)(?:st|nd|rd|th)?,? +(\d{4})", text):
        month, day, year = found.groups()
    else:
        return None
    # Two-digit years follow strptime: 69 to 99 are in the 1900s.
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    try:
        return date(century + int(year), _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None
