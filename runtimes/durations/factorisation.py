"""RCPMF: regression, then a collective matrix factorisation of its residuals."""

from typing import Literal

import numpy as np

from ..arrays import Floats
from ..models.duration_options import Rcpmf
from ..threads import in_parallel
from .arrays import Array, Codes
from .encoding import ACTOR, ACTOR_IN_CONTEXT, CONTEXT, ITEM, PAIR, UNKNOWN, Coded
from .kernels import descend
from .linear import Regression, fit_linear
from .offsets import Offsets
from .training import Estimator, Recipe, Rows, part_of

# For residuals of unit spread.
_RATE = 0.005
_PENALTIES = (0.03, 0.1, 0.3)
_START = 0.1
_OUTLIER = 8


class Factorisation(Estimator):
    kind: Literal["factorisation"] = "factorisation"
    regression: Offsets | Regression
    # A vector for each actor in each context, and for each item. The last of each, for `UNKNOWN`, is 0.
    actors: Array
    items: Array

    def parts(self, tasks: Coded) -> Floats:
        parts = self.regression.parts(tasks)
        actors, items = self.actors[tasks.groups[_actor_group(tasks)]], self.items[tasks.groups[ITEM]]
        parts[part_of(PAIR)] += np.einsum("ij,ij->i", actors, items)
        return parts


def tune_factorisation(rows: Rows, options: Rcpmf, offsets: Recipe[Offsets] | None) -> Recipe[Factorisation]:
    regress = offsets.fit if offsets else fit_linear
    if options.penalty is not None:
        return Recipe(rows, lambda part: _fit(part, regress(part), options, 0))
    fits = [(fit, regress(fit), check.tasks) for fit, check in rows.splits]

    def validate(penalty: float) -> Floats:
        return np.concatenate(
            [_fit(fit, regression, options, penalty).estimate(check) for fit, regression, check in fits]
        )

    checked = in_parallel(validate, _PENALTIES)
    best = int(np.argmin([rows.loss(each) for each in checked]))
    return Recipe(rows, lambda part: _fit(part, regress(part), options, _PENALTIES[best]), checked[best])


def _fit(rows: Rows, regression: Offsets | Regression, options: Rcpmf, unit_penalty: float) -> Factorisation:
    tasks = rows.tasks
    group = _actor_group(tasks)
    residuals = rows.target - regression.estimate(tasks)
    spread = float(residuals.std()) or 1
    if options.rate is None:
        # One wild duration would throw the vectors off for good.
        residuals = np.clip(residuals, -_OUTLIER * spread, _OUTLIER * spread)
    actors, items = factorise(
        (tasks.groups[group], tasks.groups[ITEM]),
        (tasks.encoding.sizes[group], tasks.encoding.sizes[ITEM]),
        residuals,
        options.model_copy(
            update={
                "rate": _RATE / spread if options.rate is None else options.rate,
                "penalty": unit_penalty * spread if options.penalty is None else options.penalty,
            }
        ),
        rows.seed,
    )
    return Factorisation(regression=regression, actors=actors, items=items)


def factorise(
    codes: tuple[Codes, Codes], sizes: tuple[int, int], residuals: Floats, options: Rcpmf, seed: int
) -> tuple[Floats, Floats]:
    """The actors' and the items' vectors. Those that no row has stay 0."""
    random = np.random.default_rng(seed)
    order = random.permutation(np.flatnonzero((codes[0] != UNKNOWN) & (codes[1] != UNKNOWN)))
    actors, items = (each[order] for each in codes)
    start = _START * np.sqrt(residuals.std())
    u, v = (
        random.normal(0, start, (size + 1, options.rank))
        * (np.bincount(seen, minlength=size + 1) > 0)[:, None]
        for seen, size in zip((actors, items), sizes, strict=True)
    )
    descend(
        actors, items, residuals[order], u, v, options.epochs, options.rate or 0.0, options.penalty or 0.0
    )
    return u, v


def _actor_group(tasks: Coded) -> int:
    return ACTOR_IN_CONTEXT if tasks.encoding.sizes[CONTEXT] else ACTOR
