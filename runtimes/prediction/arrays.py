"""The array types, and the small array functions, that the predictors share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Mask = NDArray[np.bool_]
# A learner's stored parameters, by name.
Arrays = dict[str, NDArray[Any]]

DAY = 86_400.0
NOWHERE = -1


def find(keys: Indices, wanted: Indices) -> Indices:
    """Each wanted value's place among the sorted keys, or `NOWHERE`."""
    if not len(keys):
        return np.full(wanted.shape, NOWHERE)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, places, NOWHERE)


def softmax(scores: Floats) -> Floats:
    return normalised(np.exp(scores - scores.max(axis=1, keepdims=True)))


def normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=1, keepdims=True)


def one_hot(codes: Indices, sizes: Indices) -> Floats:
    """Side by side for the columns of `codes`. A code outside its column's size sets nothing."""
    width = int(sizes.sum())
    places = np.where((codes >= 0) & (codes < sizes), codes + np.cumsum(sizes) - sizes, width)
    flags = np.zeros((len(codes), width + 1), np.float32)
    flags[np.arange(len(codes))[:, None], places] = 1
    return flags[:, :width]


def chunks(rows: Indices, size: int) -> list[Indices]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]


def spelled(codes: NDArray[np.integer[Any]]) -> str:
    """Activities as a string, a character each, which is what edit distances are quick on."""
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
