"""Trains the LSTM of Tax et al. (2017) with PyTorch.

One pass over a trace gives the loss of all its prefixes, and a batch holds traces of about one length.
"""
# pyright: reportUnknownMemberType=false

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from ..arrays import NOWHERE, Indices
from ..errors import ModelError
from ..models.predictor_options import Lstm
from ..neural import seeded
from ..progress import report
from .features import EVENT_NUMBERS
from .lessons import Lessons
from .lstm import Recurrent, event_inputs
from .spreading import learn_spread

# An epoch has about this many batches, each within these numbers of events.
_BATCHES = 200
_BATCH_EVENTS = (64, 1024)
_AVERAGED_STEPS = 100


class Model(nn.Module):
    def __init__(self, inputs: int, classes: int, options: Lstm) -> None:
        super().__init__()
        self.shared = nn.LSTM(inputs, options.units, batch_first=True)
        self.activity = nn.LSTM(options.units, options.units, batch_first=True)
        self.time = nn.LSTM(options.units, options.units, batch_first=True)
        self.next = nn.Linear(options.units, classes)
        self.wait = nn.Linear(options.units, 1)
        self.dropout = nn.Dropout(options.dropout)

    def forward(self, events: Tensor) -> tuple[Tensor, Tensor]:
        shared = self.dropout(self.shared(events)[0])
        return self.next(self.activity(shared)[0]), self.wait(self.time(shared)[0])[..., 0]


def summed_loss(outputs: tuple[Tensor, Tensor], labels: Tensor, real_waits: Tensor) -> Tensor:
    """Cross-entropy plus the absolute error of the time, over the events that have a label."""
    scores, waits = outputs
    entropy = nn.functional.cross_entropy(
        scores.flatten(0, -2), labels.flatten(), ignore_index=NOWHERE, reduction="sum"
    )
    return entropy + ((waits - real_waits).abs() * (labels != NOWHERE)).sum()


class Traces:
    """The training log as tensors."""

    def __init__(self, lessons: Lessons) -> None:
        self.lessons, features, outcomes = lessons, lessons.features, lessons.outcomes
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.columns = len(EVENT_NUMBERS) + len(features.vocabulary.numbers)
        self.spread = learn_spread(features, self.columns)
        self.width = features.vocabulary.end + self.spread.width
        waits = np.nan_to_num(np.where(outcomes.goes_on, outcomes.wait, 0))
        self.time_unit = float(waits.mean()) or 1.0
        self.waits = (waits / self.time_unit).astype(np.float32)

    def tensors(self, rows: Indices) -> tuple[Tensor, Tensor, Tensor]:
        """The inputs, labels and waits of a grid of rows, in which `NOWHERE` pads."""
        features, flat = self.lessons.features, rows.ravel()
        numbers, end = features.numbers[flat, : self.columns], features.vocabulary.end
        inputs = event_inputs(self.spread, features.codes[flat], numbers, features.categories[flat], end)
        inputs[flat == NOWHERE] = 0
        labels = np.where(rows == NOWHERE, NOWHERE, self.lessons.outcomes.next[rows])
        parts = inputs.reshape(*rows.shape, -1), labels, self.waits[rows]
        events, following, waits = (torch.from_numpy(each).to(self.device) for each in parts)
        return events, following, waits

    def batches(self, rows: Indices, events: int, random: np.random.Generator) -> list[Indices]:
        """Grids of the cases that `rows` belong to."""
        firsts, lengths = np.unique(self.lessons.features.first_rows[rows], return_counts=True)
        # With traces of exactly one length, a batch would teach that all cases end at that point.
        order = np.argsort(lengths * random.lognormal(0, 0.5, len(lengths)))
        cuts = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // events)) + 1
        grids: list[Indices] = []
        for cases in np.split(order, cuts):
            steps = np.arange(int(lengths[cases].max()))
            grids.append(np.where(steps < lengths[cases, None], firsts[cases, None] + steps, NOWHERE))
        return [grids[number] for number in random.permutation(len(grids))]


def _adam(weights: list[Tensor], rate: float) -> Callable[[Tensor], None]:
    """Takes a loss and makes a step. The class `Adam` would spend seconds on importing PyTorch's compiler."""
    means, squares = ([torch.zeros_like(each) for each in weights] for _ in range(2))
    steps = [torch.zeros((), device=each.device) for each in weights]
    settings: dict[str, Any] = {"lr": rate, "beta1": 0.9, "beta2": 0.99, "eps": 1e-8, "weight_decay": 0.0}

    def step(loss: Tensor) -> None:
        slopes = list(torch.autograd.grad(loss, weights))
        # The fused step divides by `grad_scale`, which here clips the gradient's norm to 1.
        norm = nn.utils.get_total_norm(slopes, foreach=True).clamp(min=1)
        with torch.no_grad():
            state = (weights, slopes, means, squares, list[Tensor](), steps)
            adam(*state, fused=True, grad_scale=norm, amsgrad=False, maximize=False, **settings)

    return step


@dataclass(frozen=True)
class Epoch:
    validation_loss: float
    model: nn.Module


def epochs(traces: Traces, options: Lstm) -> Iterator[Epoch]:
    """After each epoch, the running average of the weights, which is steadier than the last ones."""
    lessons, random = traces.lessons, np.random.default_rng(traces.lessons.seed)
    model = Model(traces.width, lessons.classes, options).to(traces.device)
    # PyTorch's first weights suit dense inputs. Ours are mostly zeros, and would start too faint.
    for layer, gain in ((model.shared, 5), (model.activity, 2), (model.time, 2)):
        layer.get_parameter("weight_ih_l0").data.mul_(gain)
    step = _adam(list(model.parameters()), options.rate)
    average = copy.deepcopy(model).eval().requires_grad_(False)
    pairs = list(zip(average.parameters(), model.parameters(), strict=True))
    events = int(np.clip(len(lessons.fit_rows) // _BATCHES, *_BATCH_EVENTS))
    aside = traces.batches(lessons.validation_rows, _BATCH_EVENTS[1], random)
    steps = 0
    for _ in range(options.epochs):
        for grid in traces.batches(lessons.fit_rows, events, random):
            inputs, labels, waits = traces.tensors(grid)
            step(summed_loss(model(inputs), labels, waits) / events)
            steps += 1
            for mean, weights in pairs:
                mean.lerp_(weights.detach(), max(1 / _AVERAGED_STEPS, 8 / (steps + 7)))
        losses = (
            summed_loss(average(inputs), labels, waits)
            for inputs, labels, waits in map(traces.tensors, aside)
        )
        yield Epoch(sum(map(float, losses)) / len(lessons.validation_rows), average)


def learn_lstm(lessons: Lessons, options: Lstm) -> Recurrent:
    traces = Traces(lessons)
    least, best, weights = np.inf, 0, {}
    with seeded(lessons.seed):
        for number, epoch in enumerate(epochs(traces, options)):
            report("training the LSTM", number / options.epochs)
            if epoch.validation_loss < least:
                least, best = epoch.validation_loss, number
                weights = {name: each.cpu().numpy().copy() for name, each in epoch.model.state_dict().items()}
            elif number - best >= options.patience:
                break
    if not weights:
        raise ModelError("the LSTM's training diverged", "lower its `rate`", option="model")
    return Recurrent(weights | traces.spread.arrays | {"time_unit": np.array([traces.time_unit], np.float32)})
