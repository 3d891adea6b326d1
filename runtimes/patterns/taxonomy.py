"""A tree of values and groups, written out or read from a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ..errors import DataError, LimitError
from ..logs.files.raw import FILE, LINE
from ..logs.files.sources import Source, read_raw
from ..logs.reports import write_report
from ..logs.values.lookalikes import lookalike_notes
from ..logs.values.text import as_text
from ..models.names import resolve_columns
from ..models.taxonomies import (
    MAX_DEPTH,
    TaxonomyFileOptions,
    TaxonomyMetrics,
    WrittenTaxonomyOptions,
    flaws_of,
)
from ..results import Result

Parents = dict[str, str | None]


@dataclass(frozen=True, kw_only=True, eq=False)
class Taxonomy(Result):
    parents: Parents
    # A group that holds everything else. It says nothing about a value, so it has no level.
    root: str | None

    def save(self, folder: Path) -> None:
        columns = {"child": list(self.parents), "parent": list(self.parents.values())}
        write_report(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)), folder / "taxonomy.csv")


def lineage(value: str, parents: Parents, root: str | None) -> list[str]:
    """The groups that hold a value, from the top down, and then the value."""
    path: list[str] = []
    node: str | None = value
    while node is not None and node != root:
        if len(path) == MAX_DEPTH:
            raise LimitError(f"`{value}` is more than {MAX_DEPTH} levels deep in the taxonomy")
        path.append(node)
        node = parents.get(node)
    return path[::-1]


def make_taxonomy(options: WrittenTaxonomyOptions) -> Taxonomy:
    links = [(child, group) for group, children in options.groups.items() for child in children]
    links += [(group, None) for group in options.groups]
    children, parents = (as_text(pl.Series(side, dtype=pl.String)) for side in zip(*links, strict=True))
    if children.has_nulls():
        raise DataError("a value in a taxonomy cannot be blank")
    return _tree(zip(children, parents, strict=True))


def read_taxonomy(source: Source, options: TaxonomyFileOptions | None = None) -> Taxonomy:
    """`source` is a table with a row for each child and its parent: a path, or a Polars or pandas frame."""
    options = options or TaxonomyFileOptions()
    raw = read_raw(source, options)
    names = resolve_columns([options.child, options.parent], raw.columns)
    children, parents = (as_text(raw.frame[name]) for name in names)
    if children.is_empty():
        raise DataError(f"`{raw.files[0]}` has no rows")
    if children.has_nulls():
        file, line = raw.frame.select(FILE, LINE).filter(children.is_null()).row(0)
        raise DataError(f"{raw.files[file]}:{line}: the row has no `{names[0]}`")
    return _tree(zip(children, parents, strict=True), raw.notes)


def _tree(rows: Iterable[tuple[str, str | None]], notes: Iterable[str] = ()) -> Taxonomy:
    rows = list(rows)
    links = [(child, parent) for child, parent in rows if parent is not None]
    for flaw in flaws_of(links):
        raise DataError(flaw.message, None if flaw.is_cycle else "a value may be directly in one group only")
    parent_of = dict(links)
    parents = {name: parent_of.get(name) for name in sorted({name for row in rows for name in row if name})}
    tops = [name for name, parent in parents.items() if parent is None]
    root = tops[0] if len(tops) == 1 else None
    depth = max(len(lineage(name, parents, root)) for name in parents)
    metrics = TaxonomyMetrics(nodes=len(parents), depth=depth)
    # A slip in a group's name makes a second group, which nothing else would show.
    notes = [*notes, *lookalike_notes("parent", frozenset(parent_of.values()))]
    return Taxonomy(metrics=metrics, notes=tuple(notes), parents=parents, root=root)
