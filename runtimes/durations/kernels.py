"""The hot loops."""

import numpy as np

from ..arrays import Floats
from ..compiled import cached
from .arrays import Array, Codes


@cached
def shrink_means(codes: Codes, residuals: Floats, offsets: Floats, weights: Floats, sums: Floats) -> None:
    """Refits one grouping's offsets in place. The last level, which the code -1 picks, has weight 0."""
    for row in range(len(codes)):
        residuals[row] += offsets[codes[row]]
        sums[codes[row]] += residuals[row]
    for level in range(len(offsets)):
        offsets[level] = sums[level] * weights[level]
        sums[level] = 0
    for row in range(len(codes)):
        residuals[row] -= offsets[codes[row]]


@cached
def descend(
    actors: Codes,
    items: Codes,
    residuals: Floats,
    u: Floats,
    v: Floats,
    epochs: int,
    rate: float,
    penalty: float,
) -> None:
    """Stochastic gradient descent on the vectors `u` and `v`, in place."""
    kept = max(1 - rate * penalty, 0)
    for _ in range(epochs):
        for row in range(len(residuals)):
            actor, item = np.uint32(actors[row]), np.uint32(items[row])
            error, length = residuals[row], 0.0
            for k in range(u.shape[1]):
                error -= u[actor, k] * v[item, k]
                length += u[actor, k] ** 2 + v[item, k] ** 2
            # A step that would overshoot its own row is cut short. One outlier could diverge otherwise.
            step = rate * error if rate * length <= 1 else error / length
            for k in range(u.shape[1]):
                of_actor, of_item = u[actor, k], v[item, k]
                u[actor, k] = kept * of_actor + step * of_item
                v[item, k] = kept * of_item + step * of_actor


@cached
def walk_trees(
    inputs: Floats, roots: Codes, nodes: Codes, values: Floats, sets: Array, credit: Codes, parts: Floats
) -> None:
    """Adds each step's change of value to the part that its input counts towards. See `trees.Trees`.

    An unknown category goes both ways, as the training rows did. LightGBM would take it for a rare one.
    """
    later_nodes, later_weights = np.empty(len(nodes), np.int32), np.empty(len(nodes))
    for root in roots:
        for row in range(len(inputs)):
            node, weight, waiting = root, 1.0, 0
            while True:
                column = nodes[node, 0]
                if column < 0:
                    if not waiting:
                        break
                    waiting -= 1
                    node, weight = later_nodes[waiting], later_weights[waiting]
                    continue
                given = inputs[row, column]
                if not nodes[node, 5]:
                    goes_left = nodes[node, 3] == 1 if np.isnan(given) else given <= values[node, 1]
                elif given >= 0:
                    word, bit = np.int64(given) >> 5, np.int64(given) & 31
                    goes_left = word < nodes[node, 5] and (sets[nodes[node, 4] + word] >> bit) & 1 == 1
                else:
                    right = nodes[node, 2]
                    aside = weight * values[right, 2] / values[node, 2]
                    parts[row, credit[column]] += aside * (values[right, 0] - values[node, 0])
                    later_nodes[waiting], later_weights[waiting] = right, aside
                    goes_left, weight, waiting = True, weight - aside, waiting + 1
                child = nodes[node, 2 - goes_left]
                parts[row, credit[column]] += weight * (values[child, 0] - values[node, 0])
                node = child
