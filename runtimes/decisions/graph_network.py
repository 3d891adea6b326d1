"""A small graph network on the same samples as a table, to show what the table's brevity costs.

Two rounds of messages run along the arcs of a sample's graph, and the result joins the table's variables.
"""
# pyright: reportUnknownMemberType=false

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from ..arrays import Indices, distinct_rows
from ..neural import seeded
from .binning import Feature
from .graph_inputs import FIRST_ACTIVITY, NEW, NOTHING, graphs_of

_WIDTH = 32
_ROUNDS = 2
_BATCH = 256
_MAX_STEPS = 400
_PATIENCE = 80
_SPARSITY = 0.3
_MAX_CHECKED = 2000
_FEW_LEVELS = 12


@dataclass(frozen=True, eq=False)
class _Samples:
    # The distinct rows of latest events, the last one first, and each sample's row.
    windows: np.ndarray
    window: Indices
    # Each feature's bin for each sample, and the inputs that each bin stands for.
    codes: list[np.ndarray]
    inputs: list[np.ndarray]

    def variables(self, rows: Indices) -> np.ndarray:
        columns = [inputs[codes[rows]] for codes, inputs in zip(self.codes, self.inputs, strict=True)]
        return np.hstack([np.ones((len(rows), 1)), *columns], dtype=np.float32)


def graph_predictions(
    features: list[Feature],
    classes: Indices,
    cases: Indices,
    learned: np.ndarray,
    scored: np.ndarray,
    scored_columns: Mapping[str, pl.Series],
) -> Indices:
    """`learned` and `scored` come from `recent_events`."""
    if len(np.unique(classes)) < 2 or not len(scored):
        return np.full(len(scored), np.bincount(classes, minlength=1).argmax())
    inputs = [_inputs(each) for each in features]
    known = _Samples(*distinct_rows(learned), [each.codes for each in features], inputs)
    # An activity that no sample here was learned from has no trained node.
    scored = np.where(np.isin(scored, learned) | (scored < FIRST_ACTIVITY), scored, NEW)
    unseen = _Samples(
        *distinct_rows(scored), [each.codes_of(scored_columns[each.name]) for each in features], inputs
    )
    with seeded(0):
        layers = _layers(
            max(learned.max(), NEW) + 1, 1 + sum(each.shape[1] for each in inputs), classes.max() + 1
        )
        _train(layers, known, classes, cases)
        with torch.no_grad():
            batches = np.array_split(np.arange(len(scored)), math.ceil(len(scored) / _MAX_CHECKED))
            scores = np.concatenate([_scores(layers, unseen, rows).numpy() for rows in batches])
    return np.where(np.bincount(classes) > 0, scores, -np.inf).argmax(axis=1)


def _inputs(feature: Feature) -> np.ndarray:
    """A row for each bin. An ordered feature gives its rank among the training samples."""
    counts = np.bincount(feature.codes, minlength=feature.size)
    if feature.is_ordered:
        present = counts[:-1]
        ranks = np.append((present.cumsum() - present / 2) / present.sum() - 0.5, 0) * 4
        flagged = np.flatnonzero(counts) if feature.size <= _FEW_LEVELS else np.array([feature.size - 1])
        return np.column_stack([ranks, np.arange(feature.size)[:, None] == flagged])
    return np.arange(feature.size)[:, None] == np.flatnonzero(counts)


def _layers(nodes: int, variables: int, classes: int) -> nn.ModuleDict:
    return nn.ModuleDict(
        {
            "nodes": nn.Embedding(nodes, _WIDTH, padding_idx=NEW),
            "facts": nn.Linear(2, _WIDTH),
            **{f"round {number}": nn.Linear(3 * _WIDTH, _WIDTH) for number in range(_ROUNDS)},
            "variables": nn.Linear(variables, 2 * _WIDTH),
            "head": nn.Sequential(
                nn.Linear(4 * _WIDTH, 2 * _WIDTH), nn.ReLU(), nn.Linear(2 * _WIDTH, classes)
            ),
        }
    )


def _scores(layers: nn.ModuleDict, samples: _Samples, rows: Indices) -> Tensor:
    distinct, graph = np.unique(samples.window[rows], return_inverse=True)
    nodes, facts, arcs = (torch.from_numpy(each) for each in graphs_of(samples.windows[distinct]))
    hidden, is_real = layers["nodes"](nodes) + layers["facts"](facts), (nodes != NOTHING)[:, :, None]
    for number in range(_ROUNDS):
        messages = torch.cat([hidden, arcs @ hidden, arcs.mT @ hidden], dim=2)
        hidden = layers[f"round {number}"](messages).relu() * is_real
    summary = torch.cat([hidden[:, 0], hidden.amax(dim=1)], dim=1)[graph]
    variables = layers["variables"](torch.from_numpy(samples.variables(rows))).relu()
    return layers["head"](torch.cat([summary, variables], dim=1))


def _train(layers: nn.ModuleDict, samples: _Samples, classes: Indices, cases: Indices) -> None:
    """Keeps the weights that suit a sixth of the cases best, and learns from the others."""
    random, answers = np.random.default_rng(0), torch.tensor(classes, dtype=torch.int64)
    distinct, case = np.unique(cases, return_inverse=True)
    is_checked = (random.permutation(len(distinct)) < len(distinct) // 6)[case]
    fitted = np.flatnonzero(~is_checked)
    checked = random.permutation(np.flatnonzero(is_checked))[:_MAX_CHECKED] if is_checked.any() else fitted

    def loss(rows: Indices) -> Tensor:
        return torch.nn.functional.cross_entropy(_scores(layers, samples, rows), answers[rows])

    optimiser = torch.optim.AdamW(layers.parameters(), lr=0.01, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, _MAX_STEPS)
    best, best_step, weights = math.inf, 0, layers.state_dict()
    for step in range(1, _MAX_STEPS + 1):
        optimiser.zero_grad()
        rows = random.choice(fitted, min(_BATCH, len(fitted)), replace=False)
        # Few variables matter to a choice. A group lasso keeps the others' noise from being learned.
        lengths = cast(Tensor, layers.get_parameter("variables.weight").norm(dim=0))
        lasso = lengths.sum() * _SPARSITY / math.sqrt(len(fitted))
        (loss(rows) + lasso).backward()
        optimiser.step()
        schedule.step()
        if step % (5 if len(checked) < _BATCH else 20) == 0:
            with torch.no_grad():
                if (found := loss(checked).item()) < best - 1e-3:
                    best, best_step, weights = found, step, copy.deepcopy(layers.state_dict())
            if step - best_step >= _PATIENCE:
                break
    layers.load_state_dict(weights)
