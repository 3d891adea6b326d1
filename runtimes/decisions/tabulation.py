"""Learns one table from samples, and settles which rules may route cases by themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..logs.states import Indices
from ..models.cells import Box
from ..models.process_options import RuleOptions
from ..models.processes import Variable
from ..models.tables import ROUTING_OUTPUTS, Rule, Table, routing
from .binning import Feature, bin_column
from .trees import Leaf, Learner

MIN_AUTOMATED_SAMPLES = 30


@dataclass(frozen=True, eq=False)
class Draft:
    """A table whose rules are not yet marked as automated."""

    name: str
    leaves: list[Leaf]
    # What all of its rules share: the predecessor, for a table that serves just one.
    scope: Box
    is_manual: bool = False


def binned(columns: Mapping[str, pl.Series], variables: Mapping[str, Variable]) -> list[Feature]:
    found = (
        bin_column(values, variables[name].type, is_prefix=variables[name].source == "prefix")
        for name, values in columns.items()
    )
    return [feature for feature in found if feature]


def learn_leaves(
    features: list[Feature], classes: Indices, class_count: int, folds: Indices, max_rules: int
) -> list[Leaf]:
    if not len(classes):
        return [Leaf({}, np.zeros(class_count, np.int64), 0)]
    return Learner(features, classes, class_count, folds).learn(max_rules)


def tabulate(
    drafts: Sequence[Draft], branches: Sequence[str], variables: Mapping[str, Variable], options: RuleOptions
) -> list[Table]:
    """The tables of one choice. No branch is lost: a person decides wherever one that no rule names was seen."""
    leaves = [leaf for draft in drafts for leaf in draft.leaves]
    unnamed = np.ones(len(branches), np.bool_)
    unnamed[[leaf.counts.argmax() for leaf in leaves if leaf.counts.any()]] = False
    never_seen = (np.sum([leaf.counts for leaf in leaves], axis=0) == 0).any()

    def rule(leaf: Leaf, draft: Draft) -> Rule:
        samples, right = int(leaf.counts.sum()), int(leaf.counts.max())
        is_sure = (
            samples >= MIN_AUTOMATED_SAMPLES and min(right, leaf.right_unseen) / samples >= options.automate
        )
        return Rule(
            when=draft.scope | leaf.when,
            then=routing(
                branches[leaf.counts.argmax()],
                accuracy=right / max(samples, 1),
                frequency=samples / max(sum(int(each.counts.sum()) for each in draft.leaves), 1),
                automated=is_sure and not (draft.is_manual or never_seen or leaf.counts[unnamed].any()),
            ),
            samples=samples,
        )

    tables: list[Table] = []
    for draft in drafts:
        rules = tuple(rule(leaf, draft) for leaf in draft.leaves)
        inputs = {name: variables[name].type for each in rules for name in each.when}
        tables.append(Table(name=draft.name, inputs=inputs, outputs=ROUTING_OUTPUTS, rules=rules))
    return tables
