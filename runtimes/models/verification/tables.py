"""Finds a table's overlaps, its gaps, and rules that can never fire."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ...errors import LimitError
from ..conditions import spelled_inputs
from ..findings import Finding
from ..tables import Table, TableChain
from .space import Space

MAX_OF_A_KIND = 20


def verify_table(chain: TableChain, rules: int | None = None) -> list[Finding]:
    """Checks the chain's last table. `rules` is how many were written, since one may have left no row."""
    table = _with_fed_values(chain)
    space, found = Space(table), list[Finding]()
    try:
        for findings in (_overlaps(space), _impossible(space, rules or 0), _hidden(space), _gap(space)):
            found += islice(findings, MAX_OF_A_KIND)
    except LimitError as failure:
        message = f"`{table.name}` is not fully verified: {failure.message}"
        found.append(Finding("unverified", message, hint="split it into smaller tables"))
    return found


def _with_fed_values(chain: TableChain) -> Table:
    """An input that another table feeds has only the values that that table's rules give."""
    table, by_name = chain.table, {each.name: each for each in chain.tables}
    values = dict(table.input_values)
    for name, (source, output) in table.feeds.items():
        other = by_name[source]
        if other.hit not in ("sum", "count"):
            given = [*(rule.then for rule in other.rules), other.otherwise or {}]
            values[name] = tuple(
                dict.fromkeys(each[output] for each in given if each.get(output) is not None)
            )
    return table.model_copy(update={"input_values": values})


def _place(table: Table, row: int) -> str:
    return f"rules.{table.number_of(row) - 1}"


def _overlaps(space: Space) -> Iterator[Finding]:
    table, seen = space.table, set[tuple[int, int]]()
    for first, second, values in space.overlaps() if table.hit in ("unique", "any") else ():
        pair = table.number_of(first), table.number_of(second)
        if table.breaks_policy([first, second]) and pair not in seen:
            seen.add(pair)
            message = f"rules {pair[0]} and {pair[1]} both match {spelled_inputs(values, table.inputs)}"
            hint = "narrow one of them, or let the first win with `hit: first`"
            yield Finding(
                "overlap", message, _place(table, second), hint, ((_place(table, first), "and this"),)
            )


def _impossible(space: Space, rules: int) -> Iterator[Finding]:
    table = space.table
    possible = {table.number_of(row) for row in range(len(table.rules)) if space.example(row) is not None}
    numbers = {*range(1, rules + 1), *table.numbers}
    for number in sorted(numbers - possible):
        yield Finding("dead", f"rule {number} can never fire: no input meets it", f"rules.{number - 1}")


def _hidden(space: Space) -> Iterator[Finding]:
    table = space.table
    if table.hit not in ("first", "priority"):
        return
    rows = [row for row in table.ranked if space.example(row) is not None]
    left = Counter(map(table.number_of, rows))
    for row, rival in space.hidden(rows):
        left[table.number_of(row)] -= 1
        if not left[table.number_of(row)]:
            example = spelled_inputs(space.example(row) or {}, table.inputs)
            message = f"rule {table.number_of(row)} can never fire: wherever it matches, another rule wins"
            hint = f"as for {example}"
            yield Finding(
                "dead", message, _place(table, row), hint, ((_place(table, rival), "such as this"),)
            )


def _gap(space: Space) -> Iterator[Finding]:
    table = space.table
    needs_a_hit = table.hit in ("unique", "first", "any", "priority") and not table.otherwise
    if needs_a_hit and (values := space.gap()) is not None:
        message = f"no rule of `{table.name}` matches {spelled_inputs(values, table.inputs)}"
        yield Finding("gap", message, hint="add a rule, or `otherwise`")
