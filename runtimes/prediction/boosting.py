# pyright: basic
"""Gradient-boosted trees, by LightGBM. Each model takes one thread, so results do not depend on the cores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..models.predictor_options import Boosted
from .arrays import Doubles, Floats, Indices
from .lessons import Lessons

_PATIENCE = 15
_SETTINGS = {
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
    "max_bin": 127,
    "min_data_in_leaf": 15,
    "lambda_l2": 5,
    "cat_smooth": 20,
    "cat_l2": 30,
    "max_cat_threshold": 16,
    "min_data_per_group": 30,
}


@dataclass(frozen=True, eq=False)
class Booster:
    # LightGBM's text format, as bytes.
    text: np.ndarray

    @cached_property
    def _model(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.text.tobytes().decode())

    def predict(self, table: Floats) -> Doubles:
        """A value, or the logarithm of odds."""
        return self._model.predict(table, raw_score=True, num_threads=1) if len(table) else np.zeros(0)


@dataclass(frozen=True, eq=False)
class Fitted:
    booster: Booster
    # The places of the validation samples, and their scores from trees that had not seen them.
    validation: Indices
    scores: Doubles


def boost(
    lessons: Lessons,
    rows: Indices,
    labels: Doubles,
    objective: Literal["binary", "l1"],
    options: Boosted,
    *,
    extra: Floats | None = None,
    offsets: Doubles | None = None,
    random_splits: bool = False,
    column_share: float = 0.8,
) -> Fitted:
    """Finds the number of trees on the validation cases, and then learns that many from all.

    `extra` holds further columns. The trees' scores are to be added to `offsets`. Each tree sees a
    `column_share` of the columns.
    """
    import lightgbm

    table = lessons.table[rows] if extra is None else np.hstack([lessons.table[rows], extra])
    settings = _SETTINGS | {
        "objective": objective,
        "num_leaves": options.leaves,
        "learning_rate": options.rate,
        "extra_trees": random_splits,
        "feature_fraction": column_share,
        "seed": lessons.seed,
    }

    def data(places: Indices, reference: Any = None) -> Any:
        return lightgbm.Dataset(
            table[places],
            labels[places],
            reference=reference,
            init_score=None if offsets is None else offsets[places],
            categorical_feature=list(range(lessons.features.categorical)),
            params=settings,
        )

    fit, validation = lessons.split(rows)
    fit_data = data(fit)
    stop = lightgbm.early_stopping(_PATIENCE, verbose=False)
    trial = lightgbm.train(settings, fit_data, options.rounds, [data(validation, fit_data)], callbacks=[stop])
    rounds = round(max(trial.best_iteration, 1) * len(rows) / len(fit))
    final = lightgbm.train(settings, data(np.arange(len(rows))), min(rounds, options.rounds))
    scores = np.asarray(trial.predict(table[validation], raw_score=True, num_threads=1))
    return Fitted(Booster(np.frombuffer(final.model_to_string().encode(), np.uint8)), validation, scores)
