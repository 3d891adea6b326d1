"""Learns the tables at one choice, in each of the three table modes."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ..logs.states import Indices, States
from ..models.cells import Values
from ..models.choices import START, Choice
from ..models.process_options import DecisionOptions
from ..models.processes import Decision
from .binning import Feature, Mask
from .enrichment import Enrichment
from .samples import Samples
from .tabulation import Draft, binned, learn_leaves, tabulate
from .trees import Leaf


@dataclass(frozen=True, eq=False)
class Lesson:
    """The samples of one table."""

    # The predecessor that the table serves, if it serves just one.
    predecessor: str | None
    features: list[Feature]
    classes: Indices
    folds: Indices


def lessons_at(
    samples: Samples, enrichment: Enrichment, folds: Indices, options: DecisionOptions
) -> list[Lesson]:
    variables = enrichment.variables
    columns = enrichment.at(samples.case, samples.position, variables)
    groups = _by_predecessor(samples, enrichment) if options.tables != "merged" else {}
    if options.tables == "shared":
        columns = {
            name: values
            for name, values in columns.items()
            if all(values.filter(rows).is_not_null().any() for rows in groups.values())
        }
    if options.tables != "per_predecessor" or not groups:
        return [
            Lesson(
                None, binned(columns, variables) if len(samples) else [], samples.branch, folds[samples.case]
            )
        ]
    return [
        Lesson(
            name,
            binned({key: values.filter(rows) for key, values in columns.items()}, variables),
            samples.branch[rows],
            folds[samples.case[rows]],
        )
        for name, rows in groups.items()
    ]


def predecessors_of(samples: Samples, enrichment: Enrichment) -> pl.Series:
    log = enrichment.log
    return States(log, samples.case, samples.position).last_activity().fill_null(start_name(enrichment))


def start_name(enrichment: Enrichment) -> str:
    return next(
        (str(each.initial) for each in enrichment.variables.values() if each.source == "predecessor"), START
    )


def _by_predecessor(samples: Samples, enrichment: Enrichment) -> dict[str, Mask]:
    predecessors = predecessors_of(samples, enrichment)
    return {name: (predecessors == name).to_numpy() for name in predecessors.unique().sort()}


def learn_decision(
    choice: Choice, lessons: list[Lesson], enrichment: Enrichment, options: DecisionOptions
) -> Decision:
    variables, branches = enrichment.variables, list(choice.branches)
    key = next((name for name, each in variables.items() if each.source == "predecessor"), "")
    drafts: list[Draft] = []
    for lesson in lessons:
        leaves = learn_leaves(lesson.features, lesson.classes, len(branches), lesson.folds, options.max_rules)
        only = lesson.predecessor
        is_manual = not choice.is_free or any(
            each in options.manual for each in (choice.predecessors if only is None else (only,))
        )
        if only is None:
            drafts.append(Draft(choice.name, leaves, {}, is_manual))
        else:
            drafts.append(Draft(f"{choice.name}, from {only}", leaves, {key: Values((only,))}, is_manual))
    if lessons[0].predecessor is None:
        return Decision(tables=tuple(tabulate(drafts, branches, variables, options)))
    if len(drafts) == 1 and len(choice.predecessors) == 1:
        return Decision(
            tables=tuple(
                tabulate([replace(drafts[0], name=choice.name, scope={})], branches, variables, options)
            )
        )
    others = Values(tuple(lesson.predecessor or "" for lesson in lessons), negated=True, missing=True)
    pooled = Leaf({}, np.sum([leaf.counts for draft in drafts for leaf in draft.leaves], axis=0), 0)
    (fallback,) = tabulate(
        [Draft(f"{choice.name}, from elsewhere", [pooled], {key: others}, True)], branches, variables, options
    )
    return Decision(tables=tuple(tabulate(drafts, branches, variables, options)), fallback=fallback)
