"""Compiles expression trees to Polars."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import cast

import polars as pl

from ..errors import DataError
from ..models.evaluation import OPERATORS
from ..models.expression_types import TypeMismatchError, infer, require
from ..models.expressions import (
    CALENDAR,
    Call,
    Column,
    Constant,
    Expression,
    Type,
    columns_of,
    rewrite,
    text_argument,
)
from ..models.moments import read_moment
from ..models.names import resolve_columns
from .columns import is_pattern, shown_name, visible
from .values import times
from .values.cells import DTYPES, type_of
from .values.numbers import narrowed
from .values.times import NAIVE, in_seconds

_SEASONS = {month: ("winter", "spring", "summer", "autumn")[month % 12 // 3] for month in range(1, 13)}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_BEARING_GAPS = ("and", "or", "if", "coalesce", "is null")


@dataclass(frozen=True)
class Evaluator:
    """Evaluates expressions on a frame: a dataset's rows, or a log's events in case order."""

    zone: str | None = None
    # Other names for columns: a log's own header for its time, for example.
    aliases: Mapping[str, str] = field(default_factory=dict[str, str])
    # The log's last time, for `idle()`, if the frame does not hold the whole log.
    now: datetime | None = None

    def resolve(self, expression: Expression, frame: pl.DataFrame) -> Expression:
        """The expression, with its columns named as in the frame."""
        names = {name: name for name in visible(frame.columns)}
        names |= {alias: name for alias, name in self.aliases.items() if name in names and alias not in names}
        used = columns_of(expression)
        found = dict(zip(used, resolve_columns(used, names), strict=True))
        return rewrite(
            expression,
            lambda node: Column(column=names[found[node.column]]) if isinstance(node, Column) else None,
        )

    def column(self, name: str, frame: pl.DataFrame) -> str:
        """A column's name as the frame has it."""
        return columns_of(self.resolve(Column(column=name), frame))[0]

    def evaluate(
        self,
        expression: Expression,
        frame: pl.DataFrame,
        option: str | None = None,
        wanted: Type | None = None,
    ) -> pl.Series:
        """`option` is where the expression was written, for errors."""
        expression = self.resolve(expression, frame)
        # A column with no values is read as text, but has no type to go wrong.
        types: dict[str, Type | None] = {
            name: None if frame[name].dtype == pl.String and not frame[name].count() else type_of(frame[name])
            for name in columns_of(expression)
        }
        try:
            require(expression, wanted, types)
        except TypeMismatchError as mismatch:
            raise DataError(mismatch.message, mismatch.hint, option=option) from None
        compiled = _Compiler(self, frame.columns, types, option).compile(expression)
        values = frame.with_columns(compiled.alias("\x00value"))["\x00value"]
        return (
            values.cast(pl.Boolean if wanted == "boolean" else pl.String)
            if values.dtype == pl.Null
            else values
        )

    def holds(self, expression: Expression, frame: pl.DataFrame, option: str | None = None) -> pl.Series:
        return self.evaluate(expression, frame, option, "boolean").fill_null(False)

    def derive(self, frame: pl.DataFrame, name: str, expression: Expression) -> pl.DataFrame:
        option = f"derive.{name}"
        if name in frame.columns:
            raise DataError(
                f"there is already a column `{name}`", "give the new column a name of its own", option=option
            )
        if is_pattern(name):
            raise DataError(f"a column cannot be named `{name}`", option=option)
        values = self.evaluate(expression, frame, option)
        if values.dtype == pl.Duration:
            values = in_seconds(values)
        frame = frame.with_columns((narrowed(values) if values.dtype.is_numeric() else values).alias(name))
        if values.dtype == pl.Datetime:
            types: dict[str, Type | None] = {name: type_of(frame[name]) for name in visible(frame.columns)}
            compiler = _Compiler(self, frame.columns, types, option, shown=True)
            frame = frame.with_columns(
                compiler.compile(self.resolve(expression, frame)).alias(shown_name(name))
            )
        return frame


@dataclass(frozen=True)
class _Compiler:
    evaluator: Evaluator
    columns: list[str]
    types: Mapping[str, Type | None]
    option: str | None
    # Inside a calendar function, a date is what the clock showed.
    shown: bool = False

    def compile(self, node: Expression) -> pl.Expr:
        found = infer(node, self.types)
        needed = node.args if isinstance(node, Call) and node.call not in _BEARING_GAPS else ()
        # Only a column with no values leaves a type open.
        if found is None or not all(infer(each, self.types) for each in needed):
            return pl.repeat(
                pl.lit(None, NAIVE if found == "date" and self.shown else DTYPES[found]), pl.len()
            )
        match node:
            case Constant():
                is_number = isinstance(node.value, int | float) and not isinstance(node.value, bool)
                return pl.lit(node.value, pl.Float64 if is_number else None)
            case Column():
                return self._column(node.column, self.types[node.column])
            case Call(call="date"):
                return self._date(read_moment(text_argument(node), self.evaluator.zone))
            case Call() if node.call in CALENDAR:
                return _calendar(node.call, replace(self, shown=True).compile(node.args[0]).cast(NAIVE))
            case Call(call="concat"):
                return pl.concat_str([self._text(argument) for argument in node.args])
            case Call():
                args = [self.compile(argument) for argument in node.args]
                result = _on_values(node.call, args, found)
                return self._on_case(node.call, args).over("case") if result is None else result

    def _column(self, name: str, column_type: Type | None) -> pl.Expr:
        if column_type == "date" and self.shown:
            return (
                pl.col(shown_name(name))
                if shown_name(name) in self.columns
                else pl.col(name).dt.replace_time_zone(None)
            )
        # Integers would wrap around.
        return pl.col(name).cast(pl.Float64) if column_type == "number" else pl.col(name)

    def _date(self, moment: datetime) -> pl.Expr:
        if self.shown:
            return pl.lit(moment.replace(tzinfo=None))
        return pl.lit((moment - _EPOCH) // timedelta(microseconds=1), pl.Int64).cast(times.UTC)

    def _text(self, node: Expression) -> pl.Expr:
        text = self.compile(node)
        found = infer(node, self.types)
        if found in ("date", "duration"):
            return text.dt.to_string("iso")
        return text.cast(pl.String).str.strip_suffix(".0") if found == "number" else text.cast(pl.String)

    def _on_case(self, name: str, args: list[pl.Expr]) -> pl.Expr:
        activity = pl.col("activity")
        if name in ("started", "idle") and "time" not in self.columns:
            raise DataError(f"`{name}()` needs a log with times", option=self.option)
        match name:
            case "latest":
                return args[0].forward_fill()
            case "first":
                return pl.when(args[0].is_not_null().cum_sum() > 0).then(args[0].drop_nulls().first())
            case "count":
                return (activity == args[0]).cum_sum().cast(pl.Float64)
            case "has":
                return (activity == args[0]).any()
            case "starts_with":
                return activity.first() == args[0]
            case "ends_with":
                return activity.last() == args[0]
            case "length":
                return pl.len().cast(pl.Float64)
            case "started":
                given = [name for name in ("start", "time") if name in self.columns]
                return pl.coalesce(self._column(name, "date") for name in given).min()
            case _:
                return pl.lit(self.evaluator.now) - pl.col("time").max()


def _calendar(name: str, time: pl.Expr) -> pl.Expr:
    if name == "season":
        return time.dt.month().replace_strict(_SEASONS, default=None, return_dtype=pl.String)
    return cast(pl.Expr, getattr(time.dt, name)()).cast(pl.Float64)


def _on_values(name: str, args: list[pl.Expr], result: Type | None) -> pl.Expr | None:
    """None for a function that looks at the case."""
    match name:
        case _ if name in OPERATORS:
            return OPERATORS[name](*args)
        case "/":
            quotient = args[0] / args[1]
            return (
                quotient
                if result == "duration"
                else pl.when(quotient.cast(pl.Float64).is_finite()).then(quotient)
            )
        case "in":
            # Unlike `any_horizontal`, a sum is missing if any item is.
            return pl.sum_horizontal((args[0] == item for item in args[1:]), ignore_nulls=False) > 0
        case "is null":
            return args[0].is_null()
        case "and" | "or":
            return (pl.all_horizontal if name == "and" else pl.any_horizontal)(
                each.cast(pl.Boolean) for each in args
            )
        case "not":
            return ~args[0].cast(pl.Boolean)
        case "abs":
            return args[0].abs() if result == "duration" else args[0].cast(pl.Float64).abs()
        case "sqrt":
            return pl.when(args[0] >= 0).then(args[0].cast(pl.Float64).sqrt())
        case "log":
            return pl.when(args[0] > 0).then(args[0].cast(pl.Float64).log())
        case "coalesce":
            return pl.coalesce(args)
        case "if":
            return pl.when(args[0].cast(pl.Boolean)).then(args[1]).otherwise(args[2])
        case "seconds":
            return pl.duration(microseconds=(args[0] * 1e6).round().cast(pl.Int64))
        case _:
            return None
