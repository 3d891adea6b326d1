"""The base classes of options and metrics, and the marks that tell the compiler how an option is written."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

Scalar = bool | int | float | str | None


class Frozen(BaseModel):
    # Validators are built on first use, so a command pays only for the models that it touches.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Options(Frozen):
    """A block's options. Each field is one option, with a description for the manual."""

    # For a block whose entries have free keys: the one field, a map, that takes them all.
    body: ClassVar[str | None] = None
    # Fields that are not written as `option: value`, such as a table's rules.
    lines: ClassVar[tuple[str, ...]] = ()


class Variant(Frozen):
    """One of the values of an option, written as a call: `inductive(noise: 0.2)`.

    A subclass has a field `kind`, whose only value is the call's name. Arguments without a name fill
    the other fields in order.
    """

    @classmethod
    def call_name(cls) -> str:
        return cls.model_fields["kind"].default


class Auto(Variant):
    """Caseloom works it out from the data."""

    kind: Literal["auto"] = "auto"


class Metrics(Frozen):
    """A block's metrics. Each field is one metric, with a description for the manual."""

    model_config = ConfigDict(extra="allow")
    # Metrics that exist only if an option asks for them; see `names`.
    on_request: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def names(cls, options: Any) -> list[str]:
        """The metrics that a block with these options has."""
        return [name for name in cls.model_fields if name not in cls.on_request]

    def values(self) -> dict[str, Scalar]:
        return self.model_dump(exclude_unset=True)


@dataclass(frozen=True)
class Mention:
    """Marks text that names something in the data. `check --data` holds it against the files."""

    what: Literal["column", "activity"]


@dataclass(frozen=True)
class Reference:
    """Marks the name of another block, whose result reaches the function as the keyword `argument`.

    With `many`, that argument is a dict of results by block name.
    """

    kinds: tuple[str, ...]
    argument: str
    many: bool = False


@dataclass(frozen=True)
class Label:
    """Marks a name that the user makes up, written bare, in backticks or in quotes."""


def _rising(cuts: tuple[float, ...]) -> tuple[float, ...]:
    if any(low >= high for low, high in pairwise(cuts)):
        raise ValueError("each cut must be larger than the one before it")
    return cuts


ColumnName = Annotated[str, Mention("column")]
ActivityName = Annotated[str, Mention("activity")]
NewName = Annotated[str, Label()]
Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Edges = Annotated[tuple[float, ...], AfterValidator(_rising)]
Duration = Annotated[timedelta, Field(gt=timedelta(0))]


class Arc(Frozen):
    """Two columns, written `tail -> head`."""

    tail: ColumnName
    head: ColumnName
