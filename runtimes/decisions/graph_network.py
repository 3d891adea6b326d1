"""A small graph network on the same samples as a table, to show what the table's brevity costs.

A sample's graph has a node for each of its case's recent activities, and an arc where one directly followed
another. Two rounds of messages run along the arcs, and the result joins the table's variables.
"""
# pyright: basic

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ..logs.states import Indices, States
from .binning import Feature

if TYPE_CHECKING:
    import torch

# How many of a case's latest events make its graph.
_WINDOW = 32
# The nodes that are no activity: padding, the case's start, and an activity that was not learned from.
_NOTHING, _START, _NEW, _FIRST_ACTIVITY = range(4)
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
    """`learned` and `scored` come from `recent_events`. Needs PyTorch."""
    if len(np.unique(classes)) < 2 or not len(scored):
        return np.full(len(scored), np.bincount(classes, minlength=1).argmax())
    import torch

    inputs = [_inputs(each) for each in features]
    known = _Samples(*_distinct(learned), [each.codes for each in features], inputs)
    # An activity that no sample here was learned from has no trained node.
    scored = np.where(np.isin(scored, learned) | (scored < _FIRST_ACTIVITY), scored, _NEW)
    unseen = _Samples(
        *_distinct(scored), [each.codes_of(scored_columns[each.name]) for each in features], inputs
    )
    # On tensors this small one thread is quickest, and its sums do not depend on the cores.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            layers = _layers(
                max(learned.max(), _NEW) + 1, 1 + sum(each.shape[1] for each in inputs), classes.max() + 1
            )
            _train(layers, known, classes, cases)
        with torch.no_grad():
            batches = np.array_split(np.arange(len(scored)), math.ceil(len(scored) / _MAX_CHECKED))
            scores = np.concatenate([_scores(layers, unseen, rows).numpy() for rows in batches])
    finally:
        torch.set_num_threads(threads)
    return np.where(np.bincount(classes) > 0, scores, -np.inf).argmax(axis=1)


def recent_events(states: States, activities: tuple[str, ...]) -> np.ndarray:
    """A row of nodes for each state: its case's latest events, the last one first."""
    numbers = {name: number for number, name in enumerate(activities, _FIRST_ACTIVITY)}
    nodes = np.array([numbers.get(name, _NEW) for name in states.log.activities], np.int32)[states.log.codes]
    positions = states.position[:, None] - np.arange(_WINDOW)
    events = nodes[states.log.offsets[states.case][:, None] + np.maximum(positions - 1, 0)]
    return np.select([positions > 0, positions == 0], [events, _START], _NOTHING).astype(np.int32)


def _distinct(windows: np.ndarray) -> tuple[np.ndarray, Indices]:
    windows = np.ascontiguousarray(windows)
    # Rows sort many times faster as plain bytes.
    whole = windows.view(np.dtype((np.void, windows.strides[0]))).ravel()
    _, firsts, window = np.unique(whole, return_index=True, return_inverse=True)
    return windows[firsts], window


def _inputs(feature: Feature) -> np.ndarray:
    """A row for each bin. An ordered feature gives its rank among the training samples."""
    counts = np.bincount(feature.codes, minlength=feature.size)
    if feature.is_ordered:
        present = counts[:-1]
        ranks = np.append((present.cumsum() - present / 2) / present.sum() - 0.5, 0) * 4
        flagged = np.flatnonzero(counts) if feature.size <= _FEW_LEVELS else np.array([feature.size - 1])
        return np.column_stack([ranks, np.arange(feature.size)[:, None] == flagged])
    return np.arange(feature.size)[:, None] == np.flatnonzero(counts)


def _graphs(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each graph's nodes, the latest first; how often and how lately each occurred; and its arcs' counts."""
    windows = windows[:, : (windows != _NOTHING).sum(axis=1).max()]
    latest = (windows[:, :, None] == windows[:, None, :]).argmax(axis=2)
    is_latest = (latest == np.arange(windows.shape[1])) & (windows != _NOTHING)
    node_of = np.take_along_axis(is_latest.cumsum(axis=1) - 1, latest, axis=1)
    size = node_of.max() + 1
    nodes, facts = np.full((len(windows), size), _NOTHING), np.zeros((len(windows), size, 2), np.float32)
    graph, age = np.nonzero(is_latest)
    nodes[graph, node_of[graph, age]], facts[graph, node_of[graph, age], 1] = (
        windows[graph, age],
        1 / (1 + age),
    )
    graph, age = np.nonzero(windows != _NOTHING)
    np.add.at(facts[:, :, 0], (graph, node_of[graph, age]), 1)
    arcs, graph, age = np.zeros((len(windows), size, size), np.float32), graph[age > 0], age[age > 0]
    np.add.at(arcs, (graph, node_of[graph, age], node_of[graph, age - 1]), 1)
    return nodes, np.log1p(facts), np.log1p(arcs)


def _layers(nodes: int, variables: int, classes: int) -> "torch.nn.ModuleDict":
    from torch import nn

    return nn.ModuleDict(
        {
            "nodes": nn.Embedding(nodes, _WIDTH, padding_idx=_NEW),
            "facts": nn.Linear(2, _WIDTH),
            **{f"round {number}": nn.Linear(3 * _WIDTH, _WIDTH) for number in range(_ROUNDS)},
            "variables": nn.Linear(variables, 2 * _WIDTH),
            "head": nn.Sequential(
                nn.Linear(4 * _WIDTH, 2 * _WIDTH), nn.ReLU(), nn.Linear(2 * _WIDTH, classes)
            ),
        }
    )


def _scores(layers: "torch.nn.ModuleDict", samples: _Samples, rows: Indices) -> "torch.Tensor":
    import torch

    distinct, graph = np.unique(samples.window[rows], return_inverse=True)
    nodes, facts, arcs = map(torch.from_numpy, _graphs(samples.windows[distinct]))
    hidden, is_real = layers["nodes"](nodes) + layers["facts"](facts), (nodes != _NOTHING)[:, :, None]
    for number in range(_ROUNDS):
        messages = torch.cat([hidden, arcs @ hidden, arcs.mT @ hidden], dim=2)
        hidden = layers[f"round {number}"](messages).relu() * is_real
    summary = torch.cat([hidden[:, 0], hidden.amax(dim=1)], dim=1)[graph]
    variables = layers["variables"](torch.from_numpy(samples.variables(rows))).relu()
    return layers["head"](torch.cat([summary, variables], dim=1))


def _train(layers: "torch.nn.ModuleDict", samples: _Samples, classes: Indices, cases: Indices) -> None:
    """Keeps the weights that suit a sixth of the cases best, and learns from the others."""
    import torch

    random, answers = np.random.default_rng(0), torch.tensor(classes, dtype=torch.int64)
    distinct, case = np.unique(cases, return_inverse=True)
    is_checked = (random.permutation(len(distinct)) < len(distinct) // 6)[case]
    fitted = np.flatnonzero(~is_checked)
    checked = random.permutation(np.flatnonzero(is_checked))[:_MAX_CHECKED] if is_checked.any() else fitted

    def loss(rows: Indices) -> "torch.Tensor":
        return torch.nn.functional.cross_entropy(_scores(layers, samples, rows), answers[rows])

    optimiser = torch.optim.AdamW(layers.parameters(), lr=0.01, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, _MAX_STEPS)
    best, best_step, weights = math.inf, 0, layers.state_dict()
    for step in range(1, _MAX_STEPS + 1):
        optimiser.zero_grad()
        rows = random.choice(fitted, min(_BATCH, len(fitted)), replace=False)
        # Few variables matter to a choice. A group lasso keeps the others' noise from being learned.
        lasso = (
            layers.get_parameter("variables.weight").norm(dim=0).sum() * _SPARSITY / math.sqrt(len(fitted))
        )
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
