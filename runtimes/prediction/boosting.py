"""Gradient-boosted trees, by LightGBM. Each model takes one thread, so results do not depend on the cores."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, Literal

import numpy as np

from ..arrays import Floats, Indices
from ..models.predictor_options import Boosted
from .arrays import Singles
from .lessons import Lessons

# Past this, one set of trees learns from a random part of its samples, and only once.
MAX_SAMPLES = 60_000
# Boosting stops when this many trees gain less than this, in log loss or as a share of the labels' spread.
_PATIENCE, _MIN_GAIN = 15, 3e-4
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
        lightgbm = import_module("lightgbm")
        return lightgbm.Booster(model_str=self.text.tobytes().decode())

    def predict(self, table: Singles) -> Floats:
        """A value, or the logarithm of odds."""
        return self._model.predict(table, raw_score=True, num_threads=1) if len(table) else np.zeros(0)


@dataclass(frozen=True, eq=False)
class Fitted:
    booster: Booster
    # The places of the validation samples, and their scores from trees that had not seen them.
    validation: Indices
    scores: Floats


def boost(
    lessons: Lessons,
    rows: Indices,
    labels: Floats,
    objective: Literal["binary", "l1"],
    options: Boosted,
    *,
    extra: Singles | None = None,
    offsets: Floats | None = None,
    random_splits: bool = False,
    column_share: float = 0.8,
) -> Fitted:
    """Finds the number of trees on the validation cases, and then learns that many from all.

    `extra` holds further columns. The trees' scores are to be added to `offsets`. Each tree sees a
    `column_share` of the columns.
    """
    lightgbm = import_module("lightgbm")
    settings = _SETTINGS | {
        "objective": objective,
        "num_leaves": options.leaves,
        "learning_rate": options.rate,
        "extra_trees": random_splits,
        "feature_fraction": column_share,
        "seed": lessons.seed,
    }

    def table(places: Indices) -> Singles:
        known = lessons.features.table(rows[places])
        return known if extra is None else np.hstack([known, extra[places]])

    def data(places: Indices, reference: Any = None) -> Any:
        return lightgbm.Dataset(
            table(places),
            labels[places],
            reference=reference,
            init_score=None if offsets is None else offsets[places],
            categorical_feature=list(range(lessons.features.categorical)),
            params=settings,
        )

    fit, validation = lessons.split(rows)
    is_plenty = len(fit) > MAX_SAMPLES
    random = np.random.default_rng(lessons.seed)
    fit_data = data(np.sort(random.permutation(fit)[:MAX_SAMPLES]))
    watched = data(np.sort(random.permutation(validation)[: MAX_SAMPLES // 4]), fit_data)
    spread = 1 if objective == "binary" else np.abs(labels - np.median(labels)).mean()
    stop = lightgbm.early_stopping(_PATIENCE, verbose=False, min_delta=float(_MIN_GAIN * spread))
    trial = final = lightgbm.train(settings, fit_data, options.rounds, [watched], callbacks=[stop])
    if not is_plenty:
        rounds = round(max(trial.best_iteration, 1) * len(rows) / len(fit))
        final = lightgbm.train(settings, data(np.arange(len(rows))), min(rounds, options.rounds))
    scores = np.asarray(trial.predict(table(validation), raw_score=True, num_threads=1))
    return Fitted(Booster(np.frombuffer(final.model_to_string().encode(), np.uint8)), validation, scores)
