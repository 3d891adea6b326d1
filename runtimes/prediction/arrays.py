"""The array types, and the small array functions, that the predictors share."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices

Singles = NDArray[np.float32]

DAY = 86_400.0


def softmax(scores: Singles) -> Singles:
    return normalised(np.exp(scores - scores.max(axis=1, keepdims=True)))


def normalised(weights: Singles) -> Singles:
    return weights / weights.sum(axis=1, keepdims=True)


def one_hot(codes: Indices, sizes: Indices) -> Singles:
    """Side by side for the columns of `codes`. A code outside its column's size sets nothing."""
    width = int(sizes.sum())
    places = np.where((codes >= 0) & (codes < sizes), codes + np.cumsum(sizes) - sizes, width)
    flags = np.zeros((len(codes), width + 1), np.float32)
    flags[np.arange(len(codes))[:, None], places] = 1
    return flags[:, :width]


def chunks(rows: Indices, size: int) -> list[Indices]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]
