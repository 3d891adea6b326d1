"""Pieces of work, as the models see them, whether they come from a dataset or a log."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from ..arrays import Floats, Indices, Mask
from ..errors import DataError
from ..models.graphs import reachable
from ..wording import counted

ROLES = ("actor", "item", "context")
MAX_MAGNITUDE = 1e30


@dataclass(frozen=True, eq=False)
class Tasks:
    # Actor, item and context, as text. A role that the model lacks is missing throughout.
    roles: pl.DataFrame
    features: dict[str, pl.Series]
    # Orders the tasks. Infinity, where it is missing, stands for "after all that was learned from".
    time: Floats

    def __len__(self) -> int:
        return len(self.time)

    def select(self, keep: Mask) -> Self:
        if keep.all():
            return self
        features = {name: values.filter(keep) for name, values in self.features.items()}
        return type(self)(self.roles.filter(keep), features, self.time[keep])


def make_tasks(
    size: int, roles: list[pl.Series | None], features: dict[str, pl.Series], time: pl.Series | None = None
) -> Tasks:
    missing = pl.repeat(None, size, dtype=pl.String, eager=True)
    labelled = {
        role: missing if values is None else as_labels(values)
        for role, values in zip(ROLES, roles, strict=True)
    }
    return Tasks(
        pl.DataFrame(labelled),
        features,
        np.nan_to_num(as_numbers(missing if time is None else time), nan=np.inf),
    )


def as_labels(values: pl.Series) -> pl.Series:
    """A number is the same label whether it came as 7, 7.0 or text."""
    text = values.cast(pl.String)
    return text.str.replace(r"^(-?\d+)\.0+$", "${1}") if text.str.ends_with(".0").any() else text


def as_numbers(values: pl.Series) -> Floats:
    """NaN stands for a missing value. Dates become microseconds."""
    return np.clip(values.to_physical().cast(pl.Float64).to_numpy(), -MAX_MAGNITUDE, MAX_MAGNITUDE)


def as_target(values: pl.Series) -> Floats:
    present = values.drop_nulls()
    if values.dtype.is_numeric() or present.is_empty():
        return as_numbers(values)
    others = present.filter(present.cast(pl.String).cast(pl.Float64, strict=False).is_null())
    if 0 < len(others) < len(present):
        raise DataError(
            f'"{others[0]}" in the target `{values.name}` is not a number '
            f"({counted(len(others), 'such value')} in all)",
            "leave the cell empty where the duration is not known",
            option="target",
        )
    raise DataError(
        f"`{values.name}` does not hold numbers, so it cannot be the target",
        "name a column of durations, or derive one, as in `derive: { hours: (ended - began) / 1h }`",
        option="target",
    )


@dataclass(frozen=True, eq=False)
class Examples:
    """Tasks with how long they took."""

    tasks: Tasks
    # NaN where it is not known.
    target: Floats
    # Tasks with the same value, such as those of one case, validate together. None keeps each apart.
    units: Indices | None = None

    def select(self, keep: Mask) -> "Examples":
        return Examples(
            self.tasks.select(keep), self.target[keep], None if self.units is None else self.units[keep]
        )

    def complete(self) -> "Examples":
        return self.select(~np.isnan(self.target))


def tied_to(target: str, derived: Mapping[str, list[str]], *, upstream: bool) -> set[str]:
    """The target and what is derived from it. With `upstream`, the same for all that it is derived from."""
    tied = set(reachable([target], lambda name: derived.get(name, ()) if upstream else ()))
    for name, inputs in derived.items():
        if tied.intersection(inputs):
            tied.add(name)
    return tied


def refuse_target(
    inputs: Mapping[str, Iterable[str | None]], target: str, derived: Mapping[str, list[str]]
) -> None:
    """`inputs` holds the columns that each option names."""
    tied = tied_to(target, derived, upstream=False)
    for option, names in inputs.items():
        if name := next((each for each in names if each in tied), None):
            what = "the target" if name == target else f"derived from the target `{target}`"
            raise DataError(f"`{name}` is {what}, so it cannot be known beforehand", option=option)
