"""The options of `taxonomy`, and what makes a set of groups a tree."""

from collections.abc import Iterable, Iterator
from typing import Annotated, NamedTuple

from pydantic import Field

from .base import ColumnName, Metrics, NewName, Options
from .graphs import find_cycle
from .log_options import FileOptions

MAX_DEPTH = 100
Value = Annotated[NewName, Field(min_length=1)]


class WrittenTaxonomyOptions(Options):
    body = "groups"

    groups: dict[Value, tuple[Value, ...]] = Field(
        min_length=1, description="Each group, with the values and groups directly in it."
    )


class TaxonomyFileOptions(FileOptions):
    child: ColumnName = Field(default="child", description="The column of values and groups.")
    parent: ColumnName = Field(
        default="parent", description="The column of the group that each is in. It is empty for a top group."
    )


class TaxonomyMetrics(Metrics):
    nodes: int = Field(description="Values and groups.")
    depth: int = Field(description="The deepest level.")


class Flaw(NamedTuple):
    """Why putting `child` in `parent` keeps a taxonomy from being a tree."""

    child: str
    parent: str
    message: str
    is_cycle: bool


def flaws_of(links: Iterable[tuple[str, str]]) -> Iterator[Flaw]:
    """Each link is a child and its parent."""
    parents: dict[str, list[str]] = {}
    for child, parent in dict.fromkeys(links):
        parents.setdefault(child, []).append(parent)
    if cycle := find_cycle(parents)[::-1]:
        path = " is in ".join(f"`{name}`" for name in cycle)
        yield Flaw(cycle[0], cycle[1], f"the taxonomy has a cycle: {path}", is_cycle=True)
    for child, (first, *others) in parents.items():
        for other in others:
            yield Flaw(child, other, f"`{child}` is in both `{first}` and `{other}`", is_cycle=False)
