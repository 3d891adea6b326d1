"""The array types, and the small array functions, that the runtimes share."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
# A model's stored parameters, by name.
Arrays = dict[str, NDArray[Any]]
Element = TypeVar("Element", bound=np.generic)

NOWHERE = -1


def find(keys: Indices, wanted: Indices) -> Indices:
    """Each wanted value's place among the sorted keys, or `NOWHERE`."""
    if not len(keys):
        return np.full(wanted.shape, NOWHERE)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, places, NOWHERE)


def spelled(codes: NDArray[np.integer[Any]]) -> str:
    """Activities as a string, a character each, which is what edit distances are quick on."""
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def distinct_rows(rows: NDArray[Element]) -> tuple[NDArray[Element], Indices]:
    """The distinct rows, and each row's place among them. They sort many times faster as plain bytes."""
    rows = np.ascontiguousarray(rows)
    whole = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize))).ravel()
    _, firsts, places = np.unique(whole, return_index=True, return_inverse=True)
    return rows[firsts], places


def nodes_along(
    offsets: Indices, codes: NDArray[np.integer[Any]], onward: Callable[[Any, Any], Indices]
) -> Indices:
    """Each event's node in a tree of traces with the root 0, or `NOWHERE` once its case has left the tree.

    `onward` takes nodes with an activity's code for each.
    """
    nodes = np.full(len(codes), NOWHERE)
    rows, ends = offsets[:-1], offsets[1:]
    current = np.zeros(len(rows), np.int64)
    while len(rows):
        current = nodes[rows] = onward(current, codes[rows])
        goes_on = (current != NOWHERE) & (rows + 1 < ends)
        rows, ends, current = rows[goes_on] + 1, ends[goes_on], current[goes_on]
    return nodes
