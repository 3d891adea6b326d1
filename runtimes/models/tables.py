"""Decision tables, whether mined, written or imported."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from .base import Frozen, Scalar
from .cells import Box, ValueType

HitPolicy = Literal[
    "unique",
    "first",
    "any",
    "priority",
    "rule_order",
    "output_order",
    "collect",
    "sum",
    "min",
    "max",
    "count",
]
# Under these policies one rule wins, and under the next every hit is listed. The rest add the hits up.
ONE_RULE: tuple[HitPolicy, ...] = ("unique", "first", "any", "priority", "min", "max")
LISTING: tuple[HitPolicy, ...] = ("rule_order", "output_order", "collect")
AGGREGATES: tuple[HitPolicy, ...] = ("sum", "min", "max", "count")

Outputs = dict[str, Scalar]


class Rule(Frozen):
    when: Box
    then: Outputs
    # A written rule with `or` is several rows that do not overlap. They share its number.
    number: int | None = None
    # For a mined rule, the training samples under it.
    samples: int | None = None
    # At a choice, the branches that a person may not take under this rule.
    barred: tuple[str, ...] = ()

    def accepts(self, values: Mapping[str, Scalar]) -> bool:
        return all(cell.accepts(values.get(name)) for name, cell in self.when.items())

    def allows(self, branch: str) -> bool:
        """At a choice: whether the rule takes the branch, or lets a person take it."""
        return self.then["next"] == branch if self.then["automated"] else branch not in self.barred


class Table(Frozen):
    name: str
    inputs: dict[str, ValueType]
    outputs: dict[str, ValueType]
    rules: tuple[Rule, ...]
    hit: HitPolicy = "unique"
    otherwise: Outputs | None = None
    # For inputs and outputs with a list of values. An output's list is in order of priority.
    input_values: dict[str, tuple[Scalar, ...]] = {}
    output_values: dict[str, tuple[Scalar, ...]] = {}
    # Inputs that are another table's output: that table's name, and the output's.
    feeds: dict[str, tuple[str, str]] = {}

    @cached_property
    def ranked(self) -> list[int]:
        """The rows in the order in which they win, or are listed."""
        return sorted(range(len(self.rules)), key=lambda row: self._rank(self.rules[row].then))

    def _rank(self, then: Outputs) -> list[Any]:
        if self.hit in ("min", "max"):
            (value,) = then.values()
            assert not isinstance(value, str)
            return [value is None, (value or 0) * (1 if self.hit == "min" else -1)]
        listed = self.output_values if self.hit in ("priority", "output_order") else {}
        return [(*listed[name], value).index(value) for name, value in then.items() if name in listed]

    def rule_for(self, values: Mapping[str, Scalar]) -> Rule:
        """For a table in which every input matches exactly one rule, as at a choice."""
        return next(rule for rule in self.rules if rule.accepts(values))

    def evaluate(self, values: Mapping[str, Scalar]) -> Outputs | list[Outputs]:
        return self.outcome([row for row in self.ranked if self.rules[row].accepts(values)])

    def outcome(self, rows: Sequence[int]) -> Outputs | list[Outputs]:
        """What the table says when these rows match, given in ranked order."""
        hits = [self.rules[row].then for row in rows] or ([self.otherwise] if self.otherwise else [])
        if self.hit in LISTING:
            return hits
        if self.hit == "count":
            return dict.fromkeys(self.outputs, len(hits))
        if not hits or self.breaks_policy(rows):
            return dict.fromkeys(self.outputs)
        return (
            {name: _total([hit[name] for hit in hits]) for name in hits[0]} if self.hit == "sum" else hits[0]
        )

    def breaks_policy(self, rows: Sequence[int]) -> bool:
        if self.hit == "any":
            return any(self.rules[row].then != self.rules[rows[0]].then for row in rows)
        return self.hit == "unique" and len(rows) > 1

    def number_of(self, row: int) -> int:
        return self.rules[row].number or row + 1

    @property
    def numbers(self) -> set[int]:
        """Those of the rules as they were written."""
        return set(map(self.number_of, range(len(self.rules))))


def _total(values: list[Scalar]) -> float:
    """In decimals, as DMN adds: 0.1 and 0.2 make 0.3."""
    return float(sum(Decimal(repr(value or 0)) for value in values))


class TableChain(Frozen):
    """A table, last, after those whose outputs it reads."""

    tables: tuple[Table, ...]

    @property
    def table(self) -> Table:
        return self.tables[-1]

    @property
    def inputs(self) -> dict[str, ValueType]:
        """What the caller supplies."""
        return {
            name: found
            for each in self.tables
            for name, found in each.inputs.items()
            if name not in each.feeds
        }

    def steps(self) -> list["TableChain"]:
        """For each table, the chain that ends with it."""
        return [TableChain(tables=self.tables[: count + 1]) for count in range(len(self.tables))]

    def inputs_of_last(self, values: Mapping[str, Scalar]) -> dict[str, Scalar]:
        """The values, with what the earlier tables make of them."""
        results: dict[str, Any] = {}
        inputs: dict[str, Scalar] = {}
        for each in self.tables:
            inputs = {
                **values,
                **{name: results[table][output] for name, (table, output) in each.feeds.items()},
            }
            results[each.name] = None if each is self.table else each.evaluate(inputs)
        return inputs

    def evaluate(self, values: Mapping[str, Scalar]) -> Outputs | list[Outputs]:
        return self.table.evaluate(self.inputs_of_last(values))


# What the table at a choice says.
ROUTING_OUTPUTS: dict[str, ValueType] = {
    "next": "text",
    "accuracy": "number",
    "frequency": "number",
    "anomaly": "number",
    "automated": "boolean",
}


def routing(branch: str, *, accuracy: float, frequency: float, automated: bool) -> Outputs:
    total = accuracy + frequency
    anomaly = 1 - 2 * accuracy * frequency / total if total else 1.0
    figures = {"accuracy": accuracy, "frequency": frequency, "anomaly": anomaly}
    return {
        "next": branch,
        **{name: round(value, 4) for name, value in figures.items()},
        "automated": automated,
    }


def stated_routing(branch: str | None) -> Outputs:
    """A rule that someone wrote has no figures. With no branch, a person decides."""
    return dict.fromkeys(ROUTING_OUTPUTS) | {"next": branch, "automated": branch is not None}
