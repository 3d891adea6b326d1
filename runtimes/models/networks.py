"""A Bayesian network as it is stored."""

from typing import Literal

from .base import Frozen
from .log_options import DatasetReading


class Variable(Frozen):
    name: str
    # A boolean's are false, then true. Numbers rise.
    states: tuple[str, ...]
    type: Literal["text", "boolean", "number"] = "text"
    # For binned numbers, the upper edge of each state but the last.
    cuts: tuple[float, ...] = ()
    tier: str | None = None


class Family(Frozen):
    parents: tuple[int, ...]
    # The variable's own state varies fastest, then the last parent's.
    table: list[float]


class StoredNetwork(Frozen):
    variables: tuple[Variable, ...]
    families: tuple[Family, ...]
    # How the rows that it was learned from were read. An imported network has none.
    reading: DatasetReading | None = None
