"""A random forest on the same samples as a table, to show what the table's brevity costs."""

from collections.abc import Mapping
from importlib import import_module

import numpy as np
import polars as pl

from ..arrays import Indices
from .binning import Feature


def forest_predictions(
    features: list[Feature], classes: Indices, scored: Mapping[str, pl.Series], size: int
) -> Indices:
    if not features or not size:
        return np.full(size, np.bincount(classes, minlength=1).argmax())
    learned = np.column_stack([part for each in features for part in _encoded(each, each.codes)])
    unseen = np.column_stack(
        [part for each in features for part in _encoded(each, each.codes_of(scored[each.name]))]
    )
    forest = import_module("sklearn.ensemble").RandomForestClassifier(
        n_estimators=100, min_samples_leaf=2, random_state=0, n_jobs=-1
    )
    forest.fit(learned, classes)
    # With several threads, the trees' votes are added in no fixed order.
    return np.asarray(forest.set_params(n_jobs=1).predict(unseen), np.int64)


def _encoded(feature: Feature, codes: np.ndarray) -> list[np.ndarray]:
    if feature.is_ordered:
        return [np.where(codes == feature.size - 1, -1, codes).astype(np.float32)]
    return [(codes == number).astype(np.float32) for number in np.unique(feature.codes)]
