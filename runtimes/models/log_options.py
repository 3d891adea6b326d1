"""The options and metrics of `log` and `dataset`."""

import zoneinfo
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from .base import ActivityName, Auto, ColumnName, Frozen, Metrics, NewName, Options, Seed, Variant
from .expressions import (
    CaseCondition,
    CaseExpression,
    EventCondition,
    EventExpression,
    RowCondition,
    RowExpression,
)

ColumnType = Literal["text", "number", "decimal_comma", "boolean", "date"]
HeldOutShare = Annotated[float, Field(gt=0, lt=1, description="The share to hold out.")]


def _zone(name: str) -> str:
    if name != "UTC" and name not in zoneinfo.available_timezones():
        raise ValueError(f'`{name}` is not a time zone; write one like "Europe/Rome"')
    return name


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f'`{name}` is not an encoding; write one like "cp1252" or "utf-16"') from None
    return name


def _separator(text: str) -> str:
    if len(text.encode()) != 1 or text in '"\r\n':
        raise ValueError('a separator is one ASCII character, such as ";" or "\\t"')
    return text


def _time_format(text: str) -> str:
    if "%" not in text and text not in ("seconds", "milliseconds", "excel"):
        raise ValueError(
            'write a strftime pattern such as "%d/%m/%Y %H:%M", or seconds, milliseconds or excel'
        )
    return text


class Latest(Variant):
    """Holds out the cases that started last."""

    kind: Literal["latest"] = "latest"
    share: HeldOutShare = 0.2


class LatestBy(Variant):
    """Holds out the rows with the largest values of a column."""

    kind: Literal["latest"] = "latest"
    share: HeldOutShare = 0.2
    by: ColumnName = Field(description="The column to order by.")


class Last(Variant):
    """Holds out what comes last in the file."""

    kind: Literal["last"] = "last"
    share: HeldOutShare = 0.2


class Random(Variant):
    """Holds out a random part."""

    kind: Literal["random"] = "random"
    share: HeldOutShare = 0.2
    seed: Seed = 0


class Fold(Variant):
    """Holds out one of several equal, shuffled parts."""

    kind: Literal["fold"] = "fold"
    number: int = Field(ge=1, description="Which part, counting from 1.")
    of: int = Field(default=5, ge=2, le=1000, description="How many parts there are.")
    seed: Seed = 0

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if self.number > self.of:
            raise ValueError(f"there is no fold {self.number} of {self.of}")
        return self


class Start(Variant):
    """Before the case's first event."""

    kind: Literal["start"] = "start"


class After(Variant):
    """When one of the activities first completes."""

    kind: Literal["after"] = "after"
    activities: tuple[ActivityName, ...] = Field(min_length=1)


class Before(Variant):
    """Just before the first of the activities."""

    kind: Literal["before"] = "before"
    activities: tuple[ActivityName, ...] = Field(min_length=1)


class End(Variant):
    """When the case is over."""

    kind: Literal["end"] = "end"


class AllFinished(Variant):
    """Every case is over."""

    kind: Literal["all"] = "all"


class FileOptions(Options):
    time_format: (
        Annotated[Literal["seconds", "milliseconds", "excel"] | str, AfterValidator(_time_format)] | None
    ) = Field(
        default=None,
        description="How times are written: a strftime pattern, `seconds` or `milliseconds` since 1970, "
        "or `excel` for a spreadsheet's serial days.",
    )
    zone: Annotated[str, AfterValidator(_zone)] | None = Field(
        default=None, description="The zone of times without an offset, and of calendar functions."
    )
    separator: Annotated[str, AfterValidator(_separator)] | None = Field(
        default=None, description="The character between a text file's fields."
    )
    encoding: Annotated[str, AfterValidator(_encoding)] = Field(
        default="utf-8", description="A text file's encoding."
    )
    sheet: str | None = Field(default=None, description="The sheet of a workbook that has several.")
    types: dict[ColumnName, ColumnType] = Field(
        default={}, description="Columns' types, where the values leave doubt. `number` has a decimal point."
    )


class LogOptions(FileOptions):
    case: Auto | ColumnName = Field(default=Auto(), description="The column of case ids.")
    activity: Auto | Annotated[tuple[ColumnName, ...], Field(min_length=1)] = Field(
        default=Auto(), description="The column of activities, or several, which are joined with `+`."
    )
    time: Auto | ColumnName | None = Field(
        default=Auto(), description="The column of completion times. `none` keeps file order."
    )
    start: Auto | ColumnName | None = Field(default=Auto(), description="The column of start times.")
    resource: Auto | ColumnName | None = Field(default=Auto(), description="The column of who did the work.")
    lifecycle: Auto | ColumnName | None = Field(
        default=Auto(), description="The column that tells start events from complete events."
    )
    events: EventCondition | None = Field(default=None, description="Keeps the events for which this holds.")
    cases: CaseCondition | None = Field(default=None, description="Keeps the cases for which this holds.")
    finished: Auto | AllFinished | CaseCondition = Field(default=Auto(), description="Which cases are over.")
    rename: dict[ActivityName, Annotated[str, Field(min_length=1)]] = Field(
        default={}, description="New names for activities. All other options use the new names."
    )
    derive: dict[NewName, EventExpression] = Field(
        default={}, description="New columns. Each may use those before it."
    )
    known: dict[ColumnName, After | End] = Field(
        default={}, description="When an attribute that was filled in afterwards really became known."
    )
    private: tuple[ColumnName, ...] = Field(
        default=(), description="Columns that reach no model, export or report."
    )
    holdout: Latest | Last | Random | Fold | None = Field(
        default=Latest(), description="The cases that models are scored on, and not learned from."
    )


class LogReading(Frozen):
    """How a log was read. A model keeps it, to read new data the same way."""

    options: LogOptions
    # The file's own headers for the case, activity, time and so on, as found or given.
    roles: dict[str, tuple[str, ...]] = Field(default={})
    types: dict[str, ColumnType] = Field(default={})
    case_attributes: tuple[str, ...] = ()
    day_first: bool | None = None
    # Under `finished: auto`: for each last activity, the idle seconds below which a case is open.
    open_below: dict[str, float] = Field(default={})


class LogMetrics(Metrics):
    cases: int = Field(description="Cases, open ones included.")
    open_cases: int = Field(description="Cases that are not over.")
    events: int = Field(description="Activity instances.")
    activities: int = Field(description="Distinct activities.")
    variants: int = Field(description="Distinct sequences of activities.")


class RowOptions(Options):
    where: RowCondition | None = Field(default=None, description="Keeps the rows for which this holds.")
    private: tuple[ColumnName, ...] = Field(
        default=(), description="Columns that reach no model, export or report."
    )


class DatasetOptions(RowOptions, FileOptions):
    derive: dict[NewName, RowExpression] = Field(
        default={}, description="New columns. Each may use those before it."
    )
    holdout: Random | LatestBy | Last | Fold | None = Field(
        default=Random(), description="The rows that models are scored on, and not learned from."
    )


class CaseTableOptions(RowOptions):
    at: Start | After | Before | End = Field(description="The moment at which each case's row is taken.")
    derive: dict[NewName, CaseExpression] = Field(
        default={}, description="New columns. Functions such as `has` see the whole case."
    )


class DatasetReading(Frozen):
    """How a dataset was read. A model keeps it, to read new rows the same way."""

    options: DatasetOptions
    types: dict[str, ColumnType] = Field(default={})
    day_first: bool | None = None


class DatasetMetrics(Metrics):
    rows: int = Field(description="Rows, held-out ones included.")
    columns: int = Field(description="Columns, derived ones included.")
