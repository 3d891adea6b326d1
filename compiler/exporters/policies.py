"""Rewrites a table for the hit policies that an engine has, with a row for every input."""

from collections.abc import Collection

from ...runtimes.errors import ExportError
from ...runtimes.models.regions import as_unique, unmatched, with_rows
from ...runtimes.models.tables import LISTING, ONE_RULE, HitPolicy, Rule, Table


def portable(table: Table, policies: Collection[HitPolicy], engine: str) -> Table:
    """Engines ignore default outputs, and some keep an old value when no row matches."""
    rules = [table.rules[row].model_copy(update={"number": table.number_of(row)}) for row in table.ranked]
    if table.hit in ONE_RULE:
        last = Rule(when={}, then=table.otherwise or dict.fromkeys(table.outputs))
        return with_rows(table, [*rules, last], "first") if "first" in policies else as_unique(table)
    if table.hit == "count" and "sum" in policies:
        # Some engines count distinct outputs, and others hits. All can add up ones.
        ones = [*(rule.model_copy(update={"then": dict.fromkeys(table.outputs, 1)}) for rule in rules)]
        return with_rows(table, [*ones, Rule(when={}, then=dict.fromkeys(table.outputs, 0))], "sum")
    if table.hit not in LISTING and "sum" not in policies:
        return as_unique(table)
    alike: tuple[HitPolicy, ...] = ("sum",) if table.hit == "sum" else ("rule_order", "collect")
    hit = next((each for each in (table.hit, *alike) if each in policies), None)
    if hit is None:
        raise ExportError(f"{engine} cannot run the hit policy `{table.hit}` of `{table.name}`")
    rest = [Rule(when=box, then=table.otherwise) for box in unmatched(table)] if table.otherwise else []
    return with_rows(table, [*rules, *rest], hit)
