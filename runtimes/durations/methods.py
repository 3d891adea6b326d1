"""Gives each `model` its learner. `auto` blends several, by their validation rows."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..arrays import Floats
from ..models.base import Auto
from ..models.duration_options import Boosted, Knn, Linear, Method, Rcpmf, Svr
from ..threads import in_parallel
from .boosting import Boosting, Stack, tune_boosting, tune_stack
from .distances import Neighbours, SupportVectors, fit_neighbours, fit_support_vectors
from .encoding import Coded
from .factorisation import Factorisation, tune_factorisation
from .history import History, fit_history
from .linear import Regression, fit_linear
from .offsets import Offsets, tune_offsets
from .training import Estimator, Recipe, Rows

Member = Regression | Factorisation | Boosting | Stack


class Blend(Estimator):
    kind: Literal["blend"] = "blend"
    members: tuple[tuple[float, Annotated[Member, Field(discriminator="kind")]], ...]

    def parts(self, tasks: Coded) -> Floats:
        return np.sum([weight * member.parts(tasks) for weight, member in self.members], axis=0)


Learned = Blend | Member | History | Neighbours | SupportVectors


@dataclass(frozen=True, eq=False)
class Learner:
    """Learns each model once, though `auto` and `compare` may both need it."""

    rows: Rows
    _recipes: dict[Method, Recipe[Learned]] = field(default_factory=dict[Method, Recipe[Learned]])

    def recipe(self, method: Method) -> Recipe[Learned]:
        if method not in self._recipes:
            self._recipes[method] = self._tuned(method)
        return self._recipes[method]

    @cached_property
    def _offsets(self) -> Recipe[Offsets]:
        return tune_offsets(self.rows)

    @cached_property
    def _factorisation(self) -> Recipe[Factorisation]:
        return tune_factorisation(self.rows, Rcpmf(), self._offsets)

    @cached_property
    def _boosting(self) -> Recipe[Boosting]:
        return tune_boosting(self.rows, Boosted())

    def _tuned(self, method: Method) -> Recipe[Learned]:
        rows = self.rows
        match method:
            case Auto():
                return self._blend()
            case Rcpmf() if method == Rcpmf():
                return self._factorisation
            case Rcpmf():
                return tune_factorisation(rows, method, self._offsets if method.offsets else None)
            case Boosted():
                return self._boosting if method == Boosted() else tune_boosting(rows, method)
            case Linear():
                return Recipe(rows, fit_linear)
            case Knn():
                return Recipe(rows, lambda part: fit_neighbours(part, method))
            case Svr():
                return Recipe(rows, lambda part: fit_support_vectors(part, method))
            case _:
                return Recipe(rows, lambda part: fit_history(part, method))

    def _blend(self) -> Recipe[Blend]:
        rows = self.rows
        trees = in_parallel(
            lambda tune: tune(), (lambda: self._boosting, lambda: tune_stack(rows, self._factorisation))
        )
        recipes: list[Recipe[Member]] = [Recipe(rows, fit_linear), self._factorisation, *trees]
        checked = np.array([each.checked for each in recipes])
        weights = convex_weights(checked - rows.checked_target)
        chosen = [(float(weight), each) for weight, each in zip(weights, recipes, strict=True) if weight]

        def fit(part: Rows) -> Blend:
            members = in_parallel(lambda each: each[1].fit(part), chosen)
            return Blend(members=tuple(zip((weight for weight, _ in chosen), members, strict=True)))

        return Recipe(rows, fit, weights @ checked)


def convex_weights(errors: Floats) -> Floats:
    """The weights, none negative and with sum 1, that blend the rows of `errors` to the least squares."""
    products = errors @ errors.T
    products /= products.max() or 1
    candidates: list[Floats] = []
    for size in range(1, len(errors) + 1):
        for chosen in map(list, combinations(range(len(errors)), size)):
            weights = np.zeros(len(errors))
            weights[chosen] = np.linalg.solve(
                products[np.ix_(chosen, chosen)] + 1e-9 * np.eye(size), np.ones(size)
            )
            if weights.min() >= 0:
                candidates.append(weights / weights.sum())
    return min(candidates, key=lambda weights: weights @ products @ weights)
