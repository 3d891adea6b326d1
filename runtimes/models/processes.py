"""A process: a labelled Petri net, with tables at its choices and the variables that they read."""

from functools import cached_property
from typing import Literal

from .base import Frozen, Scalar
from .cells import ValueType
from .choices import Choice, find_choices
from .diagrams import Diagram
from .expressions import Expression
from .nets import Net
from .tables import ROUTING_OUTPUTS, Rule, Table

# The node of a case whose trace has left the tree of frequent prefixes. The empty prefix is node 0.
OUTSIDE = -1


class Variable(Frozen):
    type: ValueType
    source: Literal["attribute", "derived", "count", "predecessor", "prefix", "duration", "elapsed"] = (
        "attribute"
    )
    # The activity that a count counts.
    activity: str | None = None
    expression: Expression | None = None
    initial: Scalar = None
    # Who supplies the value: the start of the case, and these activities, some of them only at times.
    at_start: bool = False
    set_by: tuple[str, ...] = ()
    not_always_by: tuple[str, ...] = ()
    # The values to offer in a form, if there are few.
    values: tuple[str, ...] = ()

    @property
    def is_supplied(self) -> bool:
        """Otherwise the process keeps it up to date by itself."""
        return self.source in ("attribute", "duration", "elapsed")


class VariablesNote(Frozen):
    """Stands in an exported net or diagram, to say what the names in its conditions mean."""

    # Each variable's name in the file.
    names: dict[str, str] = {}
    variables: dict[str, Variable] = {}
    prefixes: dict[int, tuple[int, str]] = {}


class Decision(Frozen):
    """The tables at one choice: one, or one for each predecessor and a `fallback` for any other."""

    tables: tuple[Table, ...]
    fallback: Table | None = None

    @property
    def parts(self) -> tuple[Table, ...]:
        return (*self.tables, self.fallback) if self.fallback else self.tables

    @cached_property
    def table(self) -> Table:
        """All of them as one, for an engine."""
        return Table(
            name=self.tables[0].name,
            inputs={name: found for part in self.parts for name, found in part.inputs.items()},
            outputs=ROUTING_OUTPUTS,
            rules=tuple(rule for part in self.parts for rule in part.rules),
        )

    @property
    def can_automate(self) -> bool:
        return any(rule.then["automated"] for rule in self.table.rules)

    @property
    def can_ask(self) -> bool:
        return not all(rule.then["automated"] for rule in self.table.rules)

    def left_to_people(self) -> "Decision":
        """The same rules, as advice only."""

        def advisory(table: Table) -> Table:
            rules = (
                rule.model_copy(update={"then": rule.then | {"automated": False}}) for rule in table.rules
            )
            return table.model_copy(update={"rules": tuple(rules)})

        return Decision(tables=tuple(map(advisory, self.tables)), fallback=self.fallback)


class ProcessModel(Frozen):
    net: Net
    # By the choice's id. At a choice that has none, a person decides with no advice.
    decisions: dict[str, Decision] = {}
    variables: dict[str, Variable] = {}
    # The tree of frequent prefixes: each node's parent, and the activity that leads from there.
    prefixes: dict[int, tuple[int, str]] = {}
    # The user's own drawing, if the process came from one. Its ids are those of the net's transitions.
    diagram: Diagram | None = None

    @cached_property
    def choices(self) -> list[Choice]:
        return find_choices(self.net)

    @cached_property
    def choice_at(self) -> dict[str, Choice]:
        return {place: choice for choice in self.choices for place in choice.places}

    @cached_property
    def branches_of(self) -> dict[str, list[tuple[int, int, tuple[str, ...]]]]:
        """The choices that each transition is a branch of: their number, its own, and their places."""
        found: dict[str, list[tuple[int, int, tuple[str, ...]]]] = {key: [] for key in self.net.by_id}
        for number, choice in enumerate(self.choices):
            for branch, transition in enumerate(choice.branches.values()):
                found[transition].append((number, branch, choice.places))
        return found

    def prefix(self, node: int) -> list[str]:
        activities: list[str] = []
        while node:
            node, activity = self.prefixes[node]
            activities.append(activity)
        return activities[::-1]


def permitted(choice: Choice, rule: Rule | None) -> list[str]:
    """The branches that do not break the rule."""
    return [branch for branch in choice.branches if not rule or rule.allows(branch)]
