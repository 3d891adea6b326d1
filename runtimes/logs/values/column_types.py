"""Gives each column a type, judged by all of its values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from ...errors import DataError
from ...models.log_options import ColumnType, DatasetOptions, FileOptions, LogOptions
from ...models.names import match_name, resolve_columns, shortened
from ...wording import listing
from ..files.raw import Raw
from ..reading.parts import Found, Parts, find, total
from .conversions import DECLARED_BOOLEANS, NUMBERS, Conversion
from .evidence import Evidence, gather_evidence
from .lookalikes import lookalike_notes
from .numbers import read_numbers
from .text import as_text, is_present

_TEXT = Conversion("text")
# Up to this share of stray values among numbers is worth a note.
_STRAY = 0.1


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
    parts: Parts
    options: LogOptions | DatasetOptions
    day_first: bool | None = None
    conversions: dict[str, Conversion] = field(default_factory=dict[str, Conversion])
    # How the file spells false and true, for each column of booleans.
    spellings: dict[str, dict[bool, str]] = field(default_factory=dict[str, dict[bool, str]])
    _decimal_commas: set[bool] = field(default_factory=set[bool])

    def settle(
        self, names: Sequence[str], declared: Mapping[str, ColumnType], earlier: Mapping[str, ColumnType]
    ) -> None:
        """`earlier` holds the types that a model was built on. New data may spell its numbers another way."""
        wanted: dict[str, ColumnType | None] = {
            name: declared.get(name) or earlier.get(match_name(name, earlier) or name) for name in names
        }
        evidence = total(self.parts.ask(partial(gather_evidence, wanted, self.options.time_format)))
        settled: dict[str, Conversion] = {name: _TEXT for name in names if name not in evidence}
        for is_last_try in (False, True):
            for name, found in evidence.items():
                if name not in settled and (
                    conversion := self._choose(name, found, wanted[name], name in declared, is_last_try)
                ):
                    settled[name] = conversion
        self.conversions = {name: settled[name] for name in names}

    def _choose(
        self, name: str, found: Evidence, wanted: ColumnType | None, is_declared: bool, is_last_try: bool
    ) -> Conversion | None:
        """None if the column is in doubt, and should be tried again after the others."""
        if self.raw.frame[name].dtype.is_numeric() and wanted in (None, *NUMBERS):
            return _TEXT if found.huge and not wanted else Conversion("number")
        if not wanted and not found.filled:
            return _TEXT
        if wanted == "boolean" or (not wanted and found.booleans == found.filled):
            self.spellings[name] = {DECLARED_BOOLEANS[word.lower()]: word for word in sorted(found.spellings)}
            return self._require(name, Conversion("boolean"), found.booleans == found.filled)
        if wanted in NUMBERS or (not wanted and max(found.numbers.one, found.numbers.other) == found.filled):
            return self._numbers(name, found, wanted, is_declared, is_last_try)
        dates = (found.by_pattern.one, found.by_content.one, found.by_content.other)
        if wanted or found.filled in dates:
            return self._dates(name, found, bool(wanted), is_last_try)
        numbers = max(found.numbers.one, found.numbers.other)
        if numbers > 1 and found.filled - numbers <= max(1, _STRAY * found.filled):
            stray = self._find(name, partial(_not_numbers, found.numbers.other > found.numbers.one))
            self._note(name, f'it holds "{stray.value}" among its numbers ({stray.place})')
        elif not self._is_private(name):
            self.raw.notes += lookalike_notes(name, found.labels)
        return _TEXT

    def _numbers(
        self, name: str, found: Evidence, wanted: ColumnType | None, is_declared: bool, is_last_try: bool
    ) -> Conversion | None:
        if len(found.currencies) > 1:
            cause = f"it mixes the currencies {listing(sorted(found.currencies))}"
            if wanted:
                raise DataError(f"`{name}` is not a column of numbers: {cause}", option="types")
            self._note(name, cause)
            return _TEXT
        point, comma = found.numbers.one, found.numbers.other
        if is_declared:
            is_comma = wanted == "decimal_comma"
        elif point == comma and found.numbers.differing:
            if not is_last_try:
                return None
            is_comma = self._settle_decimals(name, wanted)
        else:
            is_comma = comma > point or (comma == point and wanted == "decimal_comma")
        if found.numbers.marked and point != comma:
            self._decimal_commas.add(is_comma)
        conversion = Conversion("decimal_comma" if is_comma else "number")
        return self._require(name, conversion, (comma if is_comma else point) == found.filled)

    def _settle_decimals(self, name: str, earlier: ColumnType | None) -> bool:
        if len(self._decimal_commas) == 1:
            return True in self._decimal_commas
        if earlier:
            return earlier == "decimal_comma"
        example = find(
            self.parts, self.raw, name, partial(_holding, "," if self.raw.decimal_point else "[.,]")
        )
        if example is None:
            return False
        raise DataError(
            f'{example.place}: "{example.value}" in `{name}` reads both as a decimal and as thousands',
            f"add `types: {{ `{name}`: number }}` for a decimal point, or `decimal_comma`",
            option="types",
        )

    def _dates(self, name: str, found: Evidence, is_wanted: bool, is_last_try: bool) -> Conversion | None:
        read, matching = found.by_content, found.by_pattern.one
        is_readable = max(read.one, read.other) == found.filled
        if self.options.time_format and (
            matching == found.filled or not is_readable or (is_wanted and matching)
        ):
            shifted = bool(found.by_pattern.marked or (not matching and read.marked))
            conversion = Conversion("date", self.options.time_format, shifted=shifted)
            return self._require(name, conversion, matching == found.filled)
        day_first = self.day_first if read.one == read.other else read.one > read.other
        if day_first is None and read.differing and is_readable:
            if not is_last_try:
                return None
            if not is_wanted:
                self._note(name, "its dates read both day-first and month-first; `time_format` settles it")
                return _TEXT
            example = self._find(name, partial(_holding, r"\d"))
            raise DataError(
                f'{example.place}: the dates in `{name}`, such as "{example.value}", '
                "read both day-first and month-first",
                'say which with `time_format`, as in `time_format: "%d/%m/%Y %H:%M"`',
            )
        self.day_first = day_first if self.day_first is None else self.day_first
        conversion = Conversion("date", None, day_first is not False, bool(read.marked))
        return self._require(name, conversion, is_readable)

    def _require(self, name: str, conversion: Conversion, reads_all: bool) -> Conversion:
        if reads_all:
            return conversion
        unread = self._find(name, conversion.unread)
        what = {"date": "a time", "boolean": "true or false"}.get(conversion.type, "a number")
        others = f", nor are {unread.count - 1:,} more" if unread.count > 1 else ""
        message = f'{unread.place}: "{unread.value}" in `{name}` is not {what}{others}'
        if conversion.type == "date":
            hint = (
                "`time_format` takes a strftime pattern, `seconds`, `milliseconds` or `excel` (serial days)"
            )
            raise DataError(message, hint, option="time_format")
        raise DataError(message, "mend the value, or set `types`", option="types")

    def _find(self, name: str, marks: Callable[[pl.Series], pl.Series]) -> Found:
        found = find(self.parts, self.raw, name, marks)
        assert found
        return replace(found, value=shortened(found.value, 60))

    def _note(self, name: str, cause: str) -> None:
        if not self._is_private(name):
            self.raw.notes.append(f"`{name}` is read as text, because {cause}")

    def _is_private(self, name: str) -> bool:
        """Notes reach the report, so they never quote a private column."""
        return any(match_name(each, [name]) for each in self.options.private)


def _holding(pattern: str, values: pl.Series) -> pl.Series:
    text = as_text(values)
    return text.str.contains(pattern) & is_present(text)


def _not_numbers(decimal_comma: bool, values: pl.Series) -> pl.Series:
    text = as_text(values)
    return read_numbers(text, decimal_comma=decimal_comma).is_null() & is_present(text)
