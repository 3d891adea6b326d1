"""Cuts a table's inputs into boxes that do not overlap, which turns most tables into plain unique ones."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..errors import LimitError
from .cells import Box, is_empty, narrowed
from .tables import LISTING, ONE_RULE, Outputs, Rule, Table, TableChain

MAX_ROWS = 20_000


def meet(box: Box, other: Box) -> Box | None:
    """None if no input lies in both."""
    for name, cell in other.items():
        box = narrowed(box, name, cell)
        if is_empty(box[name]):
            return None
    return box


def meets(boxes: Iterable[Box], others: Sequence[Box]) -> Iterator[Box]:
    """The inputs that lie in one of the boxes and in one of the others."""
    return (both for box in boxes for other in others if (both := meet(box, other)) is not None)


def outside(box: Box, others: Iterable[Box]) -> list[Box]:
    """What is left of the box without the others."""
    pieces = [box]
    for other in others:
        pieces = _within_limit([part for piece in pieces for part in _without(piece, other)])
    return pieces


def _without(box: Box, other: Box) -> list[Box]:
    if meet(box, other) is None:
        return [box]
    parts: list[Box] = []
    for name, cell in other.items():
        if part := meet(box, {name: ~cell}):
            parts.append(part)
        box = narrowed(box, name, cell)
    return parts


def disjoint(boxes: list[Box]) -> list[Box]:
    """The same inputs, in as few boxes as simple joins give, none of which overlap."""
    return joined([piece for number, box in enumerate(boxes) for piece in outside(box, boxes[:number])])


def joined(boxes: list[Box]) -> list[Box]:
    """Joins boxes that differ in just one input."""
    while True:
        before = len(boxes)
        for name in dict.fromkeys(name for box in boxes for name in box):
            groups: dict[object, Box] = {}
            for number, box in enumerate(boxes):
                rest = frozenset((key, cell) for key, cell in box.items() if key != name)
                known = groups.setdefault(rest if name in box else number, box)
                groups[rest if name in box else number] = (
                    box if known is box else known | {name: known[name] | box[name]}
                )
            boxes = [
                {key: cell for key, cell in box.items() if not is_empty(~cell)} for box in groups.values()
            ]
        if len(boxes) == before:
            return boxes


def unmatched(table: Table) -> list[Box]:
    return joined(outside({}, [rule.when for rule in table.rules]))


def as_unique(table: Table) -> Table:
    """The same results, from rows of which every input matches exactly one. Not for a policy that lists."""
    assert table.hit not in LISTING
    if table.hit in ONE_RULE:
        boxes = [table.rules[row].when for row in table.ranked]
        regions = [
            (piece, [row])
            for place, row in enumerate(table.ranked)
            for piece in outside(boxes[place], boxes[:place])
        ]
        regions += [(box, list[int]()) for box in unmatched(table)]
    else:
        regions = [(Box(), list[int]())]
        for row, rule in enumerate(table.rules):
            inside = [
                (both, [*rows, row]) for box, rows in regions if (both := meet(box, rule.when)) is not None
            ]
            regions = inside + [(part, rows) for box, rows in regions for part in _without(box, rule.when)]
            _within_limit([box for box, _ in regions])
    rules = [
        Rule(when=box, then=_single(table, rows), number=table.number_of(rows[0]) if len(rows) == 1 else None)
        for box, rows in regions
    ]
    return _with(table, rules=tuple(rules), hit="unique", otherwise=None)


def _single(table: Table, rows: list[int]) -> Outputs:
    result = table.outcome(rows)
    assert not isinstance(result, list)
    return result


def flattened(chain: TableChain) -> Table:
    """One table over the chain's own inputs: a test of another table's output becomes its rows."""
    done: dict[str, Table] = {}
    for table in chain.tables:
        sources = {source: as_unique(done[source]) for source, _ in table.feeds.values()}
        rules = [
            rule.model_copy(update={"when": box, "number": table.number_of(row)})
            for row, rule in enumerate(table.rules)
            for box in _inlined(rule.when, table.feeds, sources)
        ]
        inputs = {name: found for source in sources.values() for name, found in source.inputs.items()}
        inputs |= {name: found for name, found in table.inputs.items() if name not in table.feeds}
        values = {name: each for source in sources.values() for name, each in source.input_values.items()}
        values |= {name: each for name, each in table.input_values.items() if name not in table.feeds}
        done[table.name] = (
            _with(table, rules=tuple(rules), inputs=inputs, input_values=values, feeds={})
            if sources
            else table
        )
    return done[chain.table.name]


def _inlined(box: Box, feeds: dict[str, tuple[str, str]], sources: dict[str, Table]) -> list[Box]:
    boxes = [{name: cell for name, cell in box.items() if name not in feeds}]
    for name, (source, output) in feeds.items():
        if name in box:
            fitting = joined(
                [row.when for row in sources[source].rules if box[name].accepts(row.then[output])]
            )
            boxes = _within_limit(list(meets(boxes, fitting)))
    return boxes


def _with(table: Table, **changes: object) -> Table:
    """`model_copy` would carry over what the table has cached."""
    fields: dict[str, Any] = {name: getattr(table, name) for name in Table.model_fields} | changes
    return Table.model_construct(**fields)


def with_rows(table: Table, rules: Iterable[Rule], hit: str) -> Table:
    return _with(table, rules=tuple(rules), hit=hit, otherwise=None)


def _within_limit(boxes: list[Box]) -> list[Box]:
    if len(boxes) > MAX_ROWS:
        raise LimitError(
            f"spelled out without overlaps, the rules take more than {MAX_ROWS:,} rows",
            "split the table into smaller ones",
        )
    return boxes
