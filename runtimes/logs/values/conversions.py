"""Turns a column as the file has it into values of its type."""

from dataclasses import dataclass

import polars as pl

from ...models.log_options import ColumnType
from ..columns import shown_name
from .numbers import narrowed, read_numbers
from .text import as_text, by_distinct, is_present
from .times import Clock, after_clocks_went_back, is_time, read_clock

# Spreadsheets write booleans in their own language.
BOOLEANS = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "waar"), True),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), False),
}
DECLARED_BOOLEANS = BOOLEANS | {"yes": True, "y": True, "1": True, "no": False, "n": False, "0": False}
NUMBERS = ("number", "decimal_comma")


@dataclass(frozen=True)
class Conversion:
    """Each value is read by itself, and one that cannot be read is missing."""

    type: ColumnType
    time_format: str | None = None
    day_first: bool = True
    # Whether some time has an offset from UTC.
    shifted: bool = False

    def columns(
        self, values: pl.Series, name: str, zone: str | None, case: pl.Series | None = None
    ) -> list[pl.Series]:
        """The column, and for dates their hidden twin. `case` helps in the hour that clocks repeat."""
        if self.type != "date":
            return [self._read(values).alias(name)]
        clock = self._clock(values)
        later = None if case is None else after_clocks_went_back(case, clock, zone)
        instants = clock.instants(zone, later).alias(name)
        shown = instants.dt.convert_time_zone(zone).dt.replace_time_zone(None) if zone else clock.shown
        return [instants, shown.alias(shown_name(name))] if zone or self.shifted else [instants]

    def unread(self, values: pl.Series) -> pl.Series:
        read = self._clock(values).shown if self.type == "date" else self._read(values)
        return read.is_null() & is_present(as_text(values))

    def _clock(self, values: pl.Series) -> Clock:
        return read_clock(values if is_time(values) else as_text(values), self.time_format, self.day_first)

    def _read(self, values: pl.Series) -> pl.Series:
        if self.type == "text":
            return as_text(values)
        if self.type == "boolean":
            return values if values.dtype == pl.Boolean else by_distinct(as_text(values), _booleans)
        return narrowed(
            values if values.dtype.is_numeric() else by_distinct(values.cast(pl.String), self._numbers)
        )

    def _numbers(self, text: pl.Series) -> pl.Series:
        return read_numbers(as_text(text), decimal_comma=self.type == "decimal_comma", declared=True)


def _booleans(text: pl.Series) -> pl.Series:
    return text.str.to_lowercase().replace_strict(DECLARED_BOOLEANS, default=None, return_dtype=pl.Boolean)
