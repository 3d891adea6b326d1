"""The options of a simulated `log`."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ..wording import suggest
from .base import NewName, Options, Seed, Share, Variant
from .cells import ValueType, type_of
from .conditions import spelled_value
from .findings import Finding
from .log_options import Fold, Last, Latest, Random
from .moments import read_moment
from .processes import ProcessModel, Variable

MAX_CASES = 1_000_000
Number = Annotated[float, Field(ge=-1e15, le=1e15)]
MeanTime = Annotated[timedelta, Field(ge=timedelta(seconds=1), le=timedelta(days=3650))]


class Date(Variant):
    """A moment, in UTC unless it has an offset."""

    kind: Literal["date"] = "date"
    text: str = Field(description='Such as "2024-01-31".')

    @property
    def seconds(self) -> int:
        return round(read_moment(self.text).timestamp())

    @model_validator(mode="after")
    def _is_date(self) -> Self:
        try:
            read_moment(self.text)
        except ValueError:
            raise ValueError(f'"{self.text}" is not a date; write one like "2024-01-31"') from None
        return self


Value = bool | Number | str | Date | None


def plain_value(value: Value) -> bool | float | str | None:
    """As a table's cells hold it."""
    return value.seconds if isinstance(value, Date) else value


class Uniform(Variant):
    """Any number, or any date, between two bounds."""

    kind: Literal["uniform"] = "uniform"
    low: Number | Date = Field(description="The lower bound.")
    high: Number | Date = Field(description="The upper bound.")

    @property
    def bounds(self) -> list[float]:
        return [each.seconds if isinstance(each, Date) else each for each in (self.low, self.high)]

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if isinstance(self.low, Date) != isinstance(self.high, Date):
            raise ValueError("`uniform` takes two numbers or two dates")
        if self.bounds[0] > self.bounds[1]:
            raise ValueError("`uniform` takes the lower bound first")
        return self


class Whole(Variant):
    """A whole number between two bounds, both included."""

    kind: Literal["whole"] = "whole"
    low: int = Field(ge=-(10**15), description="The least number.")
    high: int = Field(le=10**15, description="The greatest number.")

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.low > self.high:
            raise ValueError("`whole` takes the lower bound first")
        return self


class Normal(Variant):
    """A number from a normal distribution."""

    kind: Literal["normal"] = "normal"
    mean: Number = Field(description="The mean.")
    deviation: float = Field(gt=0, le=1e15, description="The standard deviation.")


class Chance(Variant):
    """True or false."""

    kind: Literal["chance"] = "chance"
    share: Share = Field(description="How often it is true.")


class OneOf(Variant):
    """One of some values. On drawing `none`, the task leaves the variable as it is."""

    kind: Literal["one_of"] = "one_of"
    values: tuple[Value, ...] = Field(min_length=1, description="The values.")
    weights: tuple[Annotated[float, Field(ge=0, le=1e15)], ...] | None = Field(
        default=None, description="How often each is drawn. By default, equally often."
    )

    @model_validator(mode="after")
    def _has_weights(self) -> Self:
        if self.weights is not None and (len(self.weights) != len(self.values) or not any(self.weights)):
            raise ValueError("`weights` needs one weight for each value, and not all of them 0")
        return self


Draw = Uniform | Whole | Normal | Chance | OneOf


class SimulationOptions(Options):
    cases: int = Field(default=2000, ge=1, le=MAX_CASES, description="How many cases to simulate.")
    seed: Seed = Field(default=0, description="The same seed gives the same log.")
    noise: Share = Field(
        default=0.0,
        description="The share of choices under a written or automated rule that take a branch against it.",
    )
    draw: dict[NewName, Draw] = Field(
        default={},
        description="How each variable is drawn whenever a task sets it. "
        "One that is left out takes its listed values, or values on each side of the rules' tests.",
    )
    arrivals: MeanTime = Field(
        default=timedelta(hours=1), description="The mean time between the starts of two cases."
    )
    duration: MeanTime = Field(default=timedelta(hours=1), description="The mean time that a task takes.")
    durations: dict[NewName, MeanTime] = Field(
        default={}, description="Mean times of their own for some activities."
    )
    holdout: Latest | Last | Random | Fold | None = Field(
        default=Latest(), description="The cases that models are scored on, and not learned from."
    )


_EXAMPLES: dict[ValueType, str] = {
    "number": "uniform(1, 100)",
    "boolean": "chance(30%)",
    "text": 'one_of(["low", "high"])',
    "date": 'uniform(date("2024-01-01"), date("2024-12-31"))',
}


def drawn_variables(variables: Mapping[str, Variable]) -> dict[str, Variable]:
    return {name: each for name, each in variables.items() if each.source == "attribute"}


def misfits(options: SimulationOptions, model: ProcessModel, *, is_written: bool) -> Iterator[Finding]:
    """Holds the options against the process. Only a written process lists all values that it can have."""
    variables = drawn_variables(model.variables)
    for name, draw in options.draw.items():
        path, variable = f"draw.{name}", variables.get(name)
        if variable is None:
            yield Finding(
                "value", f"the process has no variable `{name}` to draw", path, suggest(name, variables)
            )
        elif _types_of(draw) - {variable.type}:
            message = f"`{name}` is of type `{variable.type}`, and this draws values of another"
            yield Finding("value", message, path, f"write something like `{_EXAMPLES[variable.type]}`")
        elif is_written and variable.type == "text" and variable.values and isinstance(draw, OneOf):
            for place, value in enumerate(draw.values):
                if isinstance(value, str) and value not in variable.values:
                    message = f"{spelled_value(value)} is not one of the values of `{name}`"
                    yield Finding("value", message, f"{path}.values.{place}", suggest(value, variable.values))
    for name in options.durations:
        if name not in model.net.activities:
            message = f"the process has no activity `{name}`"
            yield Finding("value", message, f"durations.{name}", suggest(name, model.net.activities))


def _types_of(draw: Draw) -> set[ValueType]:
    match draw:
        case Chance():
            return {"boolean"}
        case Whole() | Normal():
            return {"number"}
        case Uniform():
            return {_type_of(draw.low)}
        case OneOf():
            return {_type_of(value) for value in draw.values if value is not None}


def _type_of(value: Value) -> ValueType:
    return "date" if isinstance(value, Date) else type_of(value)
