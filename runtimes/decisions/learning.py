"""Learns the tables at one choice, in each of the three table modes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Indices, Mask
from ..models.cells import Values
from ..models.choices import Choice
from ..models.process_options import DecisionOptions
from ..models.processes import Decision, Variable
from .binning import Feature, bin_column
from .observations import Observations
from .tabulation import Draft, tabulate
from .trees import Leaf, Learner


@dataclass(frozen=True, eq=False)
class Lesson:
    """The samples of one table."""

    # The predecessor that the table serves, if it serves just one.
    predecessor: str | None
    seen: Observations
    features: list[Feature]

    @classmethod
    def of(cls, seen: Observations, variables: Mapping[str, Variable], only: str | None = None) -> "Lesson":
        found = (
            bin_column(values, variables[name].type, is_prefix=variables[name].source == "prefix")
            for name, values in seen.columns.items()
            if len(seen)
        )
        return cls(only, seen, [feature for feature in found if feature])

    def serves(self, others: Observations) -> Mask:
        if self.predecessor is None:
            return np.ones(len(others), np.bool_)
        return (others.facts["predecessor"] == self.predecessor).to_numpy()

    def leaves(self, branches: int, max_rules: int) -> list[Leaf]:
        """Prefixes are the hardest to read, so a table does without them if it is then as good."""
        if not len(self.seen):
            return [Leaf({}, np.zeros(branches, np.int64), 0)]
        classes, folds = self.seen.branch, self.seen.facts["fold"].to_numpy()
        tree = Learner(self.features, classes, branches, folds).learn(max_rules)
        plain = [each for each in self.features if not each.is_prefix]
        if {name for leaf in tree.leaves for name in leaf.when} <= {each.name for each in plain}:
            return tree.leaves
        other = Learner(plain, classes, branches, folds).learn(max_rules, tree.bar)
        return other.leaves if other.score <= tree.bar else tree.leaves


def lessons_at(seen: Observations, variables: Mapping[str, Variable], tables: str) -> list[Lesson]:
    if tables == "merged" or not len(seen):
        return [Lesson.of(seen, variables)]
    predecessors = seen.facts["predecessor"]
    groups = {name: (predecessors == name).to_numpy() for name in predecessors.unique().sort()}
    if tables == "per_predecessor":
        return [Lesson.of(seen.select(rows), variables, name) for name, rows in groups.items()]
    shared = {
        name: values
        for name, values in seen.columns.items()
        if all(values.is_not_null().filter(rows).any() for rows in groups.values())
    }
    return [Lesson.of(replace(seen, columns=shared), variables)]


def draft_tables(
    choice: Choice, lessons: list[Lesson], variables: Mapping[str, Variable], options: DecisionOptions
) -> list[Draft]:
    key = next((name for name, each in variables.items() if each.source == "predecessor"), "")
    drafts: list[Draft] = []
    for lesson in lessons:
        leaves, only = lesson.leaves(len(choice.branches), options.max_rules), lesson.predecessor
        is_manual = not choice.is_free or any(
            each in options.manual for each in (choice.predecessors if only is None else (only,))
        )
        if only is None or len(lessons) == len(choice.predecessors) == 1:
            is_manual |= any(each in options.manual for each in choice.predecessors)
            drafts.append(Draft(choice.name, leaves, {}, is_manual))
        else:
            drafts.append(Draft(f"{choice.name}, from {only}", leaves, {key: Values((only,))}, is_manual))
    return drafts


def recounted(drafts: list[Draft], counts: Indices) -> list[Draft]:
    """`counts` has a row for each leaf of the drafts in turn."""
    rows = iter(counts)
    return [
        replace(draft, leaves=[replace(leaf, counts=next(rows)) for leaf in draft.leaves]) for draft in drafts
    ]


def decision_of(
    choice: Choice, drafts: list[Draft], variables: Mapping[str, Variable], options: DecisionOptions
) -> Decision:
    branches = list(choice.branches)
    tables = tuple(tabulate(drafts, branches, variables, options))
    if not drafts[0].scope:
        return Decision(tables=tables)
    ((key, served),) = drafts[0].scope.items()
    for draft in drafts[1:]:
        served |= draft.scope[key]
    pooled = Leaf({}, np.sum([leaf.counts for draft in drafts for leaf in draft.leaves], axis=0), 0)
    elsewhere = Draft(f"{choice.name}, from elsewhere", [pooled], {key: ~served}, is_manual=True)
    return Decision(tables=tables, fallback=tabulate([elsewhere], branches, variables, options)[0])
