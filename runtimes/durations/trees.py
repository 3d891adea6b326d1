"""Boosted trees. LightGBM grows them. They are kept as arrays, which also tell each estimate's parts."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np

from ..arrays import Floats, Mask
from ..models.duration_options import Boosted
from ..threads import in_parallel
from .arrays import Array, Eager
from .kernels import walk_trees
from .training import BASE, PARTS

_PATIENCE = 25
_BLOCK = 2048
# Threads cost more than they save on fewer cells than this.
_THREADED = 5_000_000
_CATEGORICAL, _MISSING_LEFT, _KNOWS_MISSING = 1, 2, 8


@dataclass(frozen=True, eq=False)
class Inputs:
    # A row for each task. A category is its code, which is negative if unknown.
    values: Floats
    categorical: list[int]
    # The part that each column counts towards.
    credit: list[int]


class Trees(Eager):
    roots: Array
    # A row for each node: its input (-1 for a leaf), its two children, whether a missing value goes left,
    # and for a category the first word and the number of words in `sets`.
    nodes: Array
    # A row for each node: its value, its threshold and its training rows.
    values: Array
    # Bits for the categories that go left.
    sets: Array

    def parts(self, inputs: Inputs) -> Floats:
        parts = np.zeros((len(inputs.values), len(PARTS)))
        parts[:, BASE] = self.values[self.roots, 0].sum()
        trees = (self.roots, self.nodes, self.values, self.sets, np.array(inputs.credit, np.int32))
        in_parallel(
            lambda at: walk_trees(inputs.values[at : at + _BLOCK], *trees, parts[at : at + _BLOCK]),
            range(0, len(parts), _BLOCK),
        )
        return parts.T


def grow_trees(
    inputs: Inputs,
    target: Floats,
    options: Boosted,
    seed: int,
    check: tuple[Inputs, Floats] | None = None,
) -> Trees:
    """With rows to `check` on, it keeps as many trees as suit them best."""
    lightgbm = import_module("lightgbm")
    # LightGBM holds the target in single precision.
    spread = target.std() or 1.0
    parameters = {
        "objective": "l2",
        "boost_from_average": False,
        "num_leaves": options.leaves or min(max(len(target) // 750, 31), 127),
        "learning_rate": options.rate,
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 0 if inputs.values.size > _THREADED else 1,
        "verbosity": -1,
    }
    learned = lightgbm.Dataset(inputs.values, target / spread, categorical_feature=inputs.categorical)
    checked: list[object] = []
    if check:
        fair = _familiar(check[0])
        checked.append(learned.create_valid(check[0].values[fair], check[1][fair] / spread))
    booster = lightgbm.train(
        parameters,
        learned,
        options.trees,
        valid_sets=checked,
        callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False)] if check else [],
        keep_training_booster=True,
    )
    return read_trees(booster.model_to_string(), spread)


def _familiar(inputs: Inputs) -> Mask:
    """Leaves out rows with an unknown category, where enough remain: LightGBM would misjudge them."""
    keep = np.ones(len(inputs.values), np.bool_)
    for column in inputs.categorical:
        if (fewer := keep & (inputs.values[:, column] >= 0)).mean() > 0.5:
            keep = fewer
    return keep


def read_trees(text: str, unit: float = 1) -> Trees:
    """From LightGBM's text format."""
    roots, nodes, values, sets = [0], list[Array](), list[Floats](), list[float]()
    for block in text.split("end of trees")[0].split("\nTree=")[1:]:
        lines = dict(line.split("=") for line in block.splitlines() if "=" in line)
        tree: dict[str, Floats] = {
            key: np.array(numbers.split(), np.float64) for key, numbers in lines.items()
        }
        own_nodes, own_values = _read_tree(tree, roots[-1], len(sets))
        nodes.append(own_nodes)
        values.append(own_values * [unit, 1, 1])
        sets.extend(tree.get("cat_threshold", ()))
        roots.append(roots[-1] + len(own_nodes))
    return Trees(
        roots=np.array(roots[:-1], np.int32),
        nodes=np.concatenate(nodes),
        values=np.concatenate(values),
        sets=np.array(sets, np.uint32),
    )


def _read_tree(tree: dict[str, Floats], first_node: int, first_word: int) -> tuple[Array, Floats]:
    """The splits come first, then the leaves. LightGBM numbers leaf `n` as `~n`."""
    splits, kinds, thresholds = (
        len(tree["split_feature"]),
        tree["decision_type"].astype(int),
        tree["threshold"],
    )
    nodes, values = np.zeros((2 * splits + 1, 6), np.int32), np.zeros((2 * splits + 1, 3))
    nodes[:, 0] = np.append(tree["split_feature"], [-1] * (splits + 1))
    for side, children in enumerate((tree["left_child"], tree["right_child"]), 1):
        nodes[:splits, side] = first_node + np.where(children < 0, splits - 1 - children, children)
    nodes[:splits, 3] = np.where(kinds & _KNOWS_MISSING, kinds & _MISSING_LEFT > 0, thresholds >= 0)
    if len(categorical := np.flatnonzero(kinds & _CATEGORICAL)):
        bounds, numbers = tree["cat_boundaries"], thresholds[categorical].astype(int)
        nodes[categorical, 4] = first_word + bounds[numbers]
        nodes[categorical, 5] = np.diff(bounds)[numbers]
    values[:, 0] = np.append(tree["internal_value"][:splits], tree["leaf_value"])
    values[:splits, 1] = thresholds
    values[:, 2] = np.append(tree["internal_count"][:splits], tree["leaf_count"])
    return nodes, values
