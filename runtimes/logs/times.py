"""Reads a column of times: one format for the whole column, with offsets converted."""

import re
from dataclasses import dataclass
from datetime import date

import polars as pl

_CLOCK = (
    r"^(?P<day>.+?)(?:(?:T|,? +(?:at )?)(?P<hour>\d{1,2}):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,:](?P<part>\d+))?)?"
    r"\s*(?P<half>[AaPp])?(?:\.?[Mm]\.?)?\s*(?P<zone>Z|UTC|GMT)?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?)?$"
)
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_MICROSECONDS = {"seconds": 1e6, "milliseconds": 1e3}
NAIVE = pl.Datetime("us")
UTC = pl.Datetime("us", "UTC")


@dataclass(frozen=True)
class Clock:
    """Times as written: what the clock showed, and its offset from UTC if that was given."""

    shown: pl.Series
    offset: pl.Series | None = None
    # Whether the day comes before the month, if the values tell. `ambiguous` if they read both ways.
    day_first: bool | None = None
    ambiguous: bool = False

    def instants(self, zone: str | None, later: pl.Series | None = None) -> pl.Series:
        """In UTC. `later` picks the second of two equal times on the night that clocks go back."""
        local = _localise(self.shown, zone, later)
        if self.offset is None:
            return local
        return (self.shown - self.offset).dt.replace_time_zone("UTC").fill_null(local)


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


def read_clock(values: pl.Series, time_format: str | None, day_first: bool | None) -> Clock:
    """A value that cannot be read gives null. `day_first` settles dates that read both ways."""
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        values = values.dt.cast_time_unit("us")
        shown = values.dt.replace_time_zone(None)
        return Clock(shown, shown - values.dt.convert_time_zone("UTC").dt.replace_time_zone(None))
    if isinstance(values.dtype, pl.Datetime | pl.Date):
        return Clock(values.cast(NAIVE))
    if time_format in _MICROSECONDS:
        number = values.cast(pl.String).str.replace(",", ".").cast(pl.Float64, strict=False)
        micros = (number * _MICROSECONDS[time_format]).round().cast(pl.Int64, strict=False)
        # Past the year 9999, the unit is wrong.
        shown = micros.set(micros.abs().fill_null(0) > 2.5e17, None).cast(NAIVE)
        return Clock(shown, shown - shown)
    text = values.cast(pl.String)
    return _by_pattern(text, time_format) if time_format else _by_content(text, day_first)


def _by_pattern(text: pl.Series, pattern: str) -> Clock:
    # Python's `%f` is a fraction of a second, but Polars reads it as nanoseconds.
    pattern = pattern.replace(".%f", "%.f")
    offset = re.search(r"\s*%[:#]?z$", pattern)
    try:
        times = text.str.to_datetime(pattern.replace("%z", "%#z"), time_unit="us", strict=False)
        if not offset:
            return read_clock(times, None, None)
        bare = text.str.replace(r"\s*(Z|[+-]\d\d:?(\d\d)?)$", "")
        shown = bare.str.to_datetime(pattern[: offset.start()], time_unit="us", strict=False)
    except pl.exceptions.PolarsError:
        return Clock(text.clear(len(text)).cast(NAIVE))
    return Clock(shown, shown - times.dt.replace_time_zone(None))


def _by_content(text: pl.Series, day_first: bool | None) -> Clock:
    distinct = text.drop_nulls().unique()
    parts = distinct.str.extract_groups(_CLOCK).struct.unnest()
    written: list[str] = parts["day"].drop_nulls().unique().to_list()
    by_day, by_month = ({each: _date(each, first) for each in written} for first in (True, False))
    day_misses, month_misses = (list(days.values()).count(None) for days in (by_day, by_month))
    told = None if day_misses == month_misses else day_misses < month_misses
    days = by_month if (day_first if told is None else told) is False else by_day

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64, strict=False).fill_null(0)

    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * (half == "p"))
    micros = pl.col("part").str.pad_end(6, "0").str.head(6).cast(pl.Int64, strict=False).fill_null(0)
    since = pl.duration(hours=hour, minutes=number("minute"), seconds=number("second"), microseconds=micros)
    is_valid = (since <= pl.duration(days=1)) & (number("minute") < 60) & (number("second") <= 60)
    minutes = (number("zone_hour") * 60 + number("zone_minute")) * pl.when(pl.col("sign") == "-").then(
        -1
    ).otherwise(1)
    read = parts.select(
        text=distinct,
        shown=pl.when(is_valid).then(
            pl.col("day").replace_strict(days, default=None, return_dtype=pl.Date).cast(NAIVE) + since
        ),
        offset=pl.when(pl.col("zone").is_not_null() | pl.col("sign").is_not_null()).then(
            pl.duration(minutes=minutes)
        ),
    )
    rows = text.alias("text").to_frame().join(read, on="text", how="left", maintain_order="left")
    offset = rows["offset"] if read["offset"].null_count() < read.height else None
    return Clock(
        rows["shown"], offset, told, ambiguous=told is None and day_first is None and by_day != by_month
    )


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
