"""Gives each column a type, judged by all of its values."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from ..errors import DataError
from ..models.log_options import ColumnType, FileOptions
from ..models.names import match_name, resolve_columns
from .numbers import narrowed, read_numbers
from .raw import HIDDEN, Raw
from .times import Clock, read_clock

# In a column of numbers, dates or booleans these mean a missing value. In a column of text they are values.
_MISSING = [
    *("na", "n/a", "n.a.", "#n/a", "nan", "nat", "null", "none", "-", "\u2013", "\u2014", "?", "\\n", "<na>"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "inf", "-inf", "infinity", "-infinity"),
]
# Spreadsheets write booleans in their own language.
_BOOLEANS = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "waar"), True),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), False),
}
_DECLARED_BOOLEANS = _BOOLEANS | {"yes": True, "y": True, "1": True, "no": False, "n": False, "0": False}
_NUMBERS = ("number", "decimal_comma")
# A look at the first distinct values rules out most types quickly.
_PROBE = 50


def shown_name(name: str) -> str:
    """The hidden twin of a date column, with what the clock showed. Calendar functions read it."""
    return f"{HIDDEN}shown {name}"


def as_text(values: pl.Series) -> pl.Series:
    """Text without stray spaces, and with one spelling of each accented letter."""
    if values.dtype.is_float():
        values = narrowed(values)
    text = values.cast(pl.String).str.strip_chars().replace("", None)
    return text.str.normalize("NFC") if text.str.contains(r"\p{M}").any() else text


def declared_types(raw: Raw, options: FileOptions, *, is_new: bool) -> dict[str, ColumnType]:
    """The `types` option, by the file's headers. New data for a model need not have every column."""
    names = [name for name in options.types if not is_new or match_name(name, raw.columns)]
    return {
        header: options.types[name]
        for name, header in zip(names, resolve_columns(names, raw.columns), strict=True)
    }


@dataclass
class Typing:
    """Types a file's columns. What one column shows of dates or decimals settles doubt about another."""

    raw: Raw
    options: FileOptions
    day_first: bool | None = None
    types: dict[str, ColumnType] = field(default_factory=dict[str, ColumnType])
    # How the file spells false and true, for each column of booleans.
    spellings: dict[str, dict[bool, str]] = field(default_factory=dict[str, dict[bool, str]])
    columns: dict[str, pl.Series] = field(default_factory=dict[str, pl.Series])
    _decimal_commas: set[bool] = field(default_factory=set[bool])

    def read_times(self, names: list[str]) -> dict[str, Clock]:
        """Columns that must be times."""
        clocks = {name: self._clock(name, self.options.time_format) for name in names}
        self.day_first = next(
            (c.day_first for c in clocks.values() if c.day_first is not None), self.day_first
        )
        for name, clock in clocks.items():
            clocks[name] = (
                self._clock(name, None) if clock.ambiguous and self.day_first is not None else clock
            )
            self._require_times(name, clocks[name])
        return clocks

    def read_attributes(
        self, names: list[str], declared: Mapping[str, ColumnType], earlier: Mapping[str, ColumnType]
    ) -> None:
        """`earlier` holds the types that a model was built on. New data may spell its numbers another way."""
        expected: dict[str, ColumnType] = {
            name: earlier[known] for name in names if (known := match_name(name, earlier))
        }
        fixed: dict[str, ColumnType] = {
            name: found for name, found in expected.items() if found not in _NUMBERS
        }
        fixed |= declared
        doubtful = [name for name in names if not self._read(name, fixed.get(name), settle=False)]
        for name in doubtful:
            self._read(name, expected.get(name), settle=True)
        for name, found in expected.items():
            if found in _NUMBERS and self.types[name] not in _NUMBERS:
                self._read(name, found, settle=True)

    def set_times(self, name: str, clock: Clock, later: pl.Series | None = None) -> None:
        self.columns[name] = clock.instants(self.options.zone, later)
        if self.options.zone:
            self.columns[shown_name(name)] = (
                self.columns[name].dt.convert_time_zone(self.options.zone).dt.replace_time_zone(None)
            )
        elif clock.offset is not None and (clock.offset.to_physical() != 0).any():
            self.columns[shown_name(name)] = clock.shown

    def _values(self, name: str) -> pl.Series:
        """A column's values, without those that stand for a missing one."""
        values = self.raw.frame[name]
        if isinstance(values.dtype, pl.Date | pl.Datetime):
            return values
        text = as_text(values)
        distinct = text.drop_nulls().unique()
        missing = distinct.filter(distinct.str.to_lowercase().is_in(_MISSING))
        return text.set(text.is_in(missing.implode()).fill_null(False), None) if len(missing) else text

    def _clock(self, name: str, time_format: str | None) -> Clock:
        return read_clock(self._values(name), time_format, self.day_first)

    def _require_times(self, name: str, clock: Clock) -> None:
        self._require_read(name, clock.shown, "a time", "time_format")
        if clock.ambiguous:
            example = self.raw.frame.filter(self._values(name).is_not_null()).head(1)
            message = (
                f'{self.raw.place(example)}: the dates in `{name}`, such as "{example[name][0]}", '
                "read both day-first and month-first"
            )
            raise DataError(message, 'say which with `time_format`, as in `time_format: "%d/%m/%Y %H:%M"`')

    def _require_read(self, name: str, read: pl.Series, what: str, option: str) -> None:
        if read.null_count() == self.raw.frame[name].null_count():
            return
        unread = self.raw.frame.filter(read.is_null() & self._values(name).is_not_null())
        if unread.height:
            others = f", nor are {unread.height - 1:,} more" if unread.height > 1 else ""
            message = f'{self.raw.place(unread)}: "{unread[name][0]}" in `{name}` is not {what}{others}'
            hint = "`time_format` takes a strftime pattern, `seconds` or `milliseconds`, for the whole column"
            raise DataError(
                message, hint if what == "a time" else "mend the value, or set `types`", option=option
            )

    def _read(self, name: str, declared: ColumnType | None, *, settle: bool) -> bool:
        """False if the column is in doubt, and should be read again after the others."""
        values = self.raw.frame[name]
        if values.dtype == pl.Duration:
            values = values.dt.total_microseconds() / 1e6
        if values.dtype.is_numeric() and declared in (None, *_NUMBERS):
            is_code = values.dtype.is_integer() and (values.cast(pl.Float64).abs() >= 2**53).any()
            return (
                self._set(name, "text", as_text(values))
                if is_code
                else self._set(name, "number", narrowed(values))
            )
        if declared == "text":
            return self._set(name, "text", as_text(values))
        values = self._values(name)
        distinct = values.drop_nulls().unique(maintain_order=True)
        if declared:
            return self._read_declared(name, declared, values, distinct)
        if distinct.is_empty():
            return self._set(name, "text", as_text(self.raw.frame[name]))
        if distinct.dtype == pl.String:
            if distinct.str.to_lowercase().is_in(list(_BOOLEANS)).all():
                return self._read_declared(name, "boolean", values, distinct)
            if (read := self._try_numbers(name, values, distinct, settle=settle)) is not None:
                return read
        if (read := self._try_dates(name, values, distinct, settle=settle)) is not None:
            return read
        return self._set(name, "text", as_text(self.raw.frame[name]))

    def _read_declared(self, name: str, declared: ColumnType, values: pl.Series, distinct: pl.Series) -> bool:
        if declared == "date":
            clock = self._clock(name, self.options.time_format)
            clock = self._clock(name, None) if clock.shown.null_count() == len(values) else clock
            self._require_times(name, clock)
            return self._set_date(name, clock)
        values, distinct = values.cast(pl.String), distinct.cast(pl.String)
        if declared == "boolean":
            read = distinct.str.to_lowercase().replace_strict(
                _DECLARED_BOOLEANS, default=None, return_dtype=pl.Boolean
            )
            self.spellings[name] = dict(sorted(zip(read.fill_null(False), distinct, strict=True)))
        else:
            read = narrowed(read_numbers(distinct, decimal_comma=declared == "decimal_comma", declared=True))
        column = _spread(values, distinct, read)
        self._require_read(name, column, "true or false" if declared == "boolean" else "a number", "types")
        return self._set(name, declared, column)

    def _try_numbers(self, name: str, values: pl.Series, distinct: pl.Series, *, settle: bool) -> bool | None:
        if not distinct.head(_PROBE).str.contains("[0-9]").any():
            return None
        point, comma = (read_numbers(distinct, decimal_comma=each) for each in (False, True))
        if point.has_nulls() and comma.has_nulls():
            best = min(point, comma, key=pl.Series.null_count)
            if best.null_count() <= len(distinct) // 10:
                stray = distinct.filter(best.is_null())[0]
                self.raw.notes.append(
                    f'`{name}` is read as text, because it holds "{stray}" among its numbers'
                )
            return None
        is_comma = point.has_nulls()
        if not is_comma and not comma.has_nulls() and (point != comma).any():
            if not settle:
                return False
            is_comma = self._settle_decimals(name, distinct.filter(point != comma)[0])
        elif distinct.str.contains("[.,]").any():
            self._decimal_commas.add(is_comma)
        read = _spread(values, distinct, narrowed(comma if is_comma else point))
        return self._set(name, "decimal_comma" if is_comma else "number", read)

    def _settle_decimals(self, name: str, example: str) -> bool:
        if len(self._decimal_commas) == 1:
            return True in self._decimal_commas
        if self.raw.decimal_point and "," not in example:
            return False
        place = self.raw.place(self.raw.frame.filter(self._values(name) == example))
        raise DataError(
            f'{place}: "{example}" in `{name}` reads both as a decimal and as thousands',
            f"add `types: {{ `{name}`: number }}` for a decimal point, or `decimal_comma`",
            option="types",
        )

    def _try_dates(self, name: str, values: pl.Series, distinct: pl.Series, *, settle: bool) -> bool | None:
        pattern = self.options.time_format
        for time_format in (pattern, None) if pattern and "%" in pattern else (None,):
            if read_clock(distinct.head(_PROBE), time_format, self.day_first).shown.has_nulls():
                continue
            clock = read_clock(values, time_format, self.day_first)
            if clock.shown.null_count() > values.null_count():
                continue
            if not clock.ambiguous:
                return self._set_date(name, clock)
            if not settle:
                return False
            self.raw.notes.append(
                f"`{name}` is read as text, because its dates read both day-first and month-first; "
                "`time_format` settles it"
            )
        return None

    def _set_date(self, name: str, clock: Clock) -> bool:
        self.day_first = clock.day_first if self.day_first is None else self.day_first
        self.set_times(name, clock)
        self.types[name] = "date"
        return True

    def _set(self, name: str, column_type: ColumnType, values: pl.Series) -> bool:
        self.types[name] = column_type
        self.columns[name] = values
        return True


def _spread(values: pl.Series, distinct: pl.Series, read: pl.Series) -> pl.Series:
    return values.replace_strict(distinct, read, default=None, return_dtype=read.dtype)
