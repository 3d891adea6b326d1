"""Chooses the cases or rows that models are scored on."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..models.log_options import Fold, Last, Latest, LatestBy, Random

Holdout = Latest | LatestBy | Last | Random | Fold | None


def ranks(*keys: pl.Series) -> NDArray[np.int64]:
    """Each item's place when sorted by the keys. Missing values come first, and ties keep their order."""
    frame = pl.DataFrame({str(number): key for number, key in enumerate(keys)}).with_row_index()
    order = frame.sort(frame.columns[1:], maintain_order=True)["index"].to_numpy()
    placed = np.empty(len(order), np.int64)
    placed[order] = np.arange(len(order))
    return placed


def shuffled_ranks(ids: pl.Series, seed: int) -> NDArray[np.int64]:
    """A random order that depends on the ids, and not on their order in the file."""
    return np.random.default_rng(seed).permutation(len(ids))[ranks(ids)]


def held_out_mask(holdout: Holdout, ids: pl.Series, by: pl.Series | None) -> NDArray[np.bool_]:
    """`by` orders the items for `latest`; without it, they are in file order. One item always trains."""
    count = len(ids)
    if holdout is None or count < 2:
        return np.zeros(count, np.bool_)
    if isinstance(holdout, Fold):
        return shuffled_ranks(ids, holdout.seed) % holdout.of == holdout.number - 1
    if isinstance(holdout, Random):
        order = shuffled_ranks(ids, holdout.seed)
    else:
        order = np.arange(count) if by is None or isinstance(holdout, Last) else ranks(by, ids)
    return order >= count - min(max(round(count * holdout.share), 1), count - 1)
