"""Sorts items into bands by how long they take.

In one model for both, the noise of work that takes days would swamp work that takes minutes.
"""

import numpy as np
import polars as pl

from ..arrays import Floats
from .arrays import Array
from .tasks import Examples

_RATIO = 10
_MIN_ITEM = 30
_MIN_BAND = 100
# Where most rows have a rare item, an item's own mean says little.
_MIN_COVERED = 0.8


def find_bands(examples: Examples) -> list[tuple[str, ...]]:
    """The items of each band but the largest, which takes all other tasks. Empty if one band will do."""
    items = (
        pl.DataFrame({"item": examples.tasks.roles["item"], "size": np.abs(examples.target)})
        .drop_nulls()
        .group_by("item")
        # Sorted, so that the sum does not depend on how the rows were shared among threads.
        .agg(pl.col("size").sort().mean(), rows=pl.len())
        .sort("size", "item")
    )
    common = items.filter(pl.col("rows") >= _MIN_ITEM)
    if common["rows"].sum() < _MIN_COVERED * len(examples.target):
        return []
    cuts = _cuts(common["size"].to_numpy(), common["rows"].to_numpy())
    bands = items.with_columns(band=np.digitize(items["size"].to_numpy(), cuts)).partition_by("band")
    return [tuple(band["item"].sort()) for band in sorted(bands, key=lambda band: -band["rows"].sum())[1:]]


def _cuts(sizes: Floats, rows: Array) -> list[float]:
    """Cuts the rising sizes at the widest gap, and each side again, until no band spans the ratio."""
    if sizes[-1] <= _RATIO * sizes[0]:
        return []
    # Work that takes no time stands apart from all other work.
    gaps = np.diff(np.log(np.maximum(sizes, sizes[-1] * 1e-9)))
    below = np.cumsum(rows)[:-1]
    gaps[np.minimum(below, rows.sum() - below) < _MIN_BAND] = 0
    if not gaps.any():
        return []
    cut = int(gaps.argmax()) + 1
    middle = max(np.sqrt(sizes[cut - 1] * sizes[cut]), sizes[cut] / _RATIO)
    return [*_cuts(sizes[:cut], rows[:cut]), middle, *_cuts(sizes[cut:], rows[cut:])]
