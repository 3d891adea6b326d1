"""Trees on the plain columns, and trees that correct the factorisation."""

from collections.abc import Callable
from typing import Literal, TypeVar

import numpy as np

from ..arrays import Floats, Mask
from ..models.duration_options import Boosted
from ..threads import in_parallel
from .encoding import ACTOR, CATEGORIES, CONTEXT, ITEM, PAIR, Coded
from .factorisation import Factorisation
from .training import BASE, FEATURES, PARTS, Estimator, Recipe, Rows, part_of
from .trees import Inputs, Trees, grow_trees

_STACKED = Boosted(trees=200)


class Boosting(Estimator):
    kind: Literal["boosting"] = "boosting"
    base: float
    trees: Trees

    def parts(self, tasks: Coded) -> Floats:
        parts = self.trees.parts(_plain_inputs(tasks))
        parts[BASE] += self.base
        return parts


class Stack(Estimator):
    kind: Literal["stack"] = "stack"
    factorisation: Factorisation
    trees: Trees

    def parts(self, tasks: Coded) -> Floats:
        below = self.factorisation.parts(tasks)
        return below + self.trees.parts(_stacked_inputs(tasks, below))


T = TypeVar("T", Boosting, Stack)


def tune_boosting(rows: Rows, options: Boosted) -> Recipe[Boosting]:
    def fit(part: Rows, options: Boosted, check: Rows | None) -> Boosting:
        base = float(part.target.mean())
        checking = (_plain_inputs(check.tasks), check.target - base) if check else None
        trees = grow_trees(_plain_inputs(part.tasks), part.target - base, options, part.seed, checking)
        return Boosting(base=base, trees=trees)

    return _with_best_length(rows, options, fit)


def tune_stack(rows: Rows, factorisation: Recipe[Factorisation]) -> Recipe[Stack]:
    def lesson(part: Rows, below: Floats) -> tuple[Inputs, Floats]:
        return _stacked_inputs(part.tasks, below), part.target - below.sum(axis=0)

    def fit(part: Rows, options: Boosted, check: Rows | None) -> Stack:
        whole = factorisation.fit(part)
        checking = lesson(check, whole.parts(check.tasks)) if check else None
        trees = grow_trees(*lesson(part, _out_of_fold(part, factorisation)), options, part.seed, checking)
        return Stack(factorisation=whole, trees=trees)

    return _with_best_length(rows, _STACKED, fit)


def _with_best_length(
    rows: Rows, options: Boosted, fit: Callable[[Rows, Boosted, Rows | None], T]
) -> Recipe[T]:
    stopped = in_parallel(lambda split: fit(split[0], options, split[1]), rows.splits)
    checked = [each.estimate(check.tasks) for each, (_, check) in zip(stopped, rows.splits, strict=True)]
    length = round(sum(len(each.trees.roots) for each in stopped) / len(stopped))
    best = options.model_copy(update={"trees": length})
    return Recipe(rows, lambda part: fit(part, best, None), np.concatenate(checked))


def _out_of_fold(rows: Rows, factorisation: Recipe[Factorisation]) -> Floats:
    """Each row's parts by a factorisation that has not seen it, since that is how new rows look."""
    below = np.zeros((len(PARTS), len(rows)))

    def fill(inside: Mask) -> None:
        others = rows if inside.all() else rows.select(~inside)
        below[:, inside] = factorisation.fit(others).parts(rows.tasks.select(inside))

    in_parallel(fill, [rows.folds == fold for fold in np.unique(rows.folds)])
    return below


def _plain_inputs(tasks: Coded) -> Inputs:
    groups = [ACTOR, ITEM, CONTEXT, *range(CATEGORIES, len(tasks.groups))]
    return Inputs(
        np.concatenate([tasks.groups[groups], tasks.numbers]).T.astype(np.float64, order="C"),
        list(range(len(groups))),
        [*map(part_of, groups), *[FEATURES] * len(tasks.numbers)],
    )


def _stacked_inputs(tasks: Coded, below: Floats) -> Inputs:
    plain = _plain_inputs(tasks)
    of_roles = below[FEATURES + 1 :].sum(axis=0)
    return Inputs(
        np.ascontiguousarray(np.column_stack([plain.values, below[FEATURES:].T, of_roles])),
        plain.categorical,
        [*plain.credit, *range(FEATURES, len(PARTS)), part_of(PAIR)],
    )
