"""Turns leaves into rules, and settles which rules may route cases by themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..models.cells import Box, ValueType
from ..models.process_options import RuleOptions
from ..models.processes import Variable
from ..models.tables import ROUTING_OUTPUTS, Rule, Table, routing
from .trees import Leaf

MIN_AUTOMATED_SAMPLES = 30


@dataclass(frozen=True, eq=False)
class Draft:
    """A table whose rules are not yet marked as automated."""

    name: str
    leaves: list[Leaf]
    # What all of its rules share: the predecessor, for a table that serves just one.
    scope: Box
    is_manual: bool = False


def tabulate(
    drafts: Sequence[Draft], branches: Sequence[str], variables: Mapping[str, Variable], options: RuleOptions
) -> list[Table]:
    """One choice's tables. No branch is lost: a person decides wherever one that no rule names was seen."""
    leaves = [leaf for draft in drafts for leaf in draft.leaves]
    unnamed = np.ones(len(branches), np.bool_)
    unnamed[[leaf.counts.argmax() for leaf in leaves if leaf.counts.any()]] = False
    never_seen = (np.sum([leaf.counts for leaf in leaves], axis=0) == 0).any()

    def rule(leaf: Leaf, draft: Draft) -> Rule:
        samples, right = int(leaf.counts.sum()), int(leaf.counts.max())
        is_sure = (
            samples >= MIN_AUTOMATED_SAMPLES
            and min(right / samples, leaf.accuracy_unseen) >= options.automate
        )
        return Rule(
            when=draft.scope | leaf.when,
            then=routing(
                branches[int(leaf.counts.argmax())],
                accuracy=right / max(samples, 1),
                frequency=samples / max(sum(int(each.counts.sum()) for each in draft.leaves), 1),
                automated=is_sure and not (draft.is_manual or never_seen or leaf.counts[unnamed].any()),
            ),
            samples=samples,
        )

    tables: list[Table] = []
    for draft in drafts:
        rules = tuple(rule(leaf, draft) for leaf in draft.leaves)
        inputs: dict[str, ValueType] = {name: variables[name].type for each in rules for name in each.when}
        tables.append(Table(name=draft.name, inputs=inputs, outputs=ROUTING_OUTPUTS, rules=rules))
    return tables
