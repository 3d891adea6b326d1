"""Grows a CART tree best split first, and keeps as much of it as cross-validation supports."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..arrays import Indices, Mask
from ..models.cells import Box, Cell, narrowed
from .binning import Feature
from .splits import Histogram, Split, SplitFinder

FOLDS = 5
STANDARD_ERRORS = 2
_CLEARLY = 3


@dataclass(frozen=True, eq=False)
class Leaf:
    when: Box
    # The samples of each class, and the share of them that the trees that had not seen them got right.
    counts: Indices
    accuracy_unseen: float


@dataclass(frozen=True, eq=False)
class Tree:
    leaves: list[Leaf]
    # Its cross-validated Brier score, and the worst score that would count as just as good as the best.
    score: float
    bar: float


@dataclass(eq=False)
class _Node:
    # The rows that the tree learns from, and those that it is tested on.
    rows: Indices
    tested: Indices
    histogram: Histogram
    totals: NDArray[np.float64]
    path: tuple[tuple[str, Cell], ...]
    split: Split | None


class Learner:
    """Equal samples are one row with a weight."""

    def __init__(self, features: list[Feature], classes: Indices, class_count: int, folds: Indices) -> None:
        self.features, self.class_count = features, class_count
        self.finder = SplitFinder(features)
        columns = [classes, folds, *(feature.codes for feature in features)]
        frame = pl.DataFrame({str(number): column for number, column in enumerate(columns)})
        distinct = frame.group_by(pl.all(), maintain_order=True).len().to_numpy(order="c").astype(np.int64)
        self.classes, self.folds, self.weights = (
            distinct[:, 0],
            distinct[:, 1],
            distinct[:, -1].astype(np.float64),
        )
        self.codes = distinct[:, 2:-1].astype(np.int32)
        self._cells = (self.codes + self.finder.starts) * class_count + self.classes[:, None]

    def learn(self, max_leaves: int, bar: float | None = None) -> Tree:
        """The smallest tree with a Brier score within `bar`: by default, two standard errors of the best."""
        losses = np.zeros((max_leaves, len(self.weights)))
        hits = np.zeros(losses.shape, np.bool_)
        for fold in np.unique(self.folds) if np.ptp(self.folds) else ():
            is_tested = self.folds == fold
            for size, (_, fresh) in enumerate(self._grow(~is_tested, is_tested, max_leaves)):
                for node in fresh:
                    shares, classes = node.totals / node.totals.sum(), self.classes[node.tested]
                    losses[size:, node.tested] = 1 - 2 * shares[classes] + (shares**2).sum()
                    hits[size:, node.tested] = classes == shares.argmax()
        total = self.weights.sum()
        scores = (losses * self.weights).sum(axis=1) / total
        best = scores.argmin()
        error = np.sqrt(((losses[best] - scores[best]) ** 2 * self.weights).sum()) / total
        bar = float(scores[best] + STANDARD_ERRORS * error + 1e-12) if bar is None else bar
        is_as_good = scores <= bar
        if not is_as_good[0]:
            # The choice is not pure chance. Then splits also stay that are right clearly more often.
            wins, defeats = (each @ self.weights for each in (hits[best] & ~hits, ~hits[best] & hits))
            is_as_good &= wins - defeats <= _CLEARLY * np.sqrt(wins + defeats)
        size = int(is_as_good.argmax())
        everything = np.ones(len(self.weights), np.bool_)
        *_, (nodes, _) = self._grow(everything, ~everything, size + 1)
        leaves = [
            Leaf(
                _box(node.path),
                node.totals.astype(np.int64),
                float(self.weights[node.rows][hits[size, node.rows]].sum() / node.totals.sum()),
            )
            for node in nodes
        ]
        return Tree(leaves, float(scores[size]), bar)

    def _grow(
        self, learned: Mask, tested: Mask, max_leaves: int
    ) -> Iterator[tuple[list[_Node], list[_Node]]]:
        """The leaves at each size, and which of them are new."""
        rows = np.flatnonzero(learned)
        leaves = [
            self._node(rows, np.flatnonzero(tested), self._histogram(rows), (), is_last=max_leaves == 1)
        ]
        yield leaves, leaves
        while len(leaves) < max_leaves:
            merits = [-np.inf if node.split is None else node.split.merit for node in leaves]
            position = int(np.argmax(merits))
            if leaves[position].split is None:
                return
            children = self._children(leaves[position], is_last=len(leaves) + 1 == max_leaves)
            leaves = [*leaves[:position], *children, *leaves[position + 1 :]]
            yield leaves, children

    def _children(self, node: _Node, *, is_last: bool) -> list[_Node]:
        assert node.split
        feature, codes = self.features[node.split.feature], self.codes[:, node.split.feature]
        bins, cell = feature.divide(
            node.split.left, node.split.right, left_is_larger=node.split.left_is_larger
        )
        goes_left, tested_left = bins[codes[node.rows]], bins[codes[node.tested]]
        left, right = node.rows[goes_left], node.rows[~goes_left]
        # Only the smaller side is counted. The other is what remains.
        smaller = self._histogram(min(left, right, key=len))
        histograms = (smaller, node.histogram - smaller)[:: 1 if len(left) <= len(right) else -1]
        return [
            self._node(
                left,
                node.tested[tested_left],
                histograms[0],
                (*node.path, (feature.name, cell)),
                is_last=is_last,
            ),
            self._node(
                right,
                node.tested[~tested_left],
                histograms[1],
                (*node.path, (feature.name, ~cell)),
                is_last=is_last,
            ),
        ]

    def _node(
        self,
        rows: Indices,
        tested: Indices,
        histogram: Histogram,
        path: tuple[tuple[str, Cell], ...],
        *,
        is_last: bool,
    ) -> _Node:
        totals = np.bincount(self.classes[rows], self.weights[rows], self.class_count).astype(np.float64)
        return _Node(
            rows, tested, histogram, totals, path, None if is_last else self.finder.best(histogram, totals)
        )

    def _histogram(self, rows: Indices) -> Histogram:
        weights = np.repeat(self.weights[rows], len(self.features))
        size = int(self.finder.sizes.sum()) * self.class_count
        return (
            np.bincount(self._cells[rows].ravel(), weights, size)
            .astype(np.float64)
            .reshape(-1, self.class_count)
        )


def _box(path: tuple[tuple[str, Cell], ...]) -> Box:
    box: Box = {}
    for name, cell in path:
        box = narrowed(box, name, cell)
    return box
