"""The usual way to train the LSTM of Tax et al., which `prediction.py` compares with.

Every prefix is a sample, padded on the left to the longest trace. A batch has as many samples as that trace
has events, and Nadam's rate is 0.002. The network, its inputs, the loss and the validation cases are
Caseloom's, so that the losses can be compared.
"""

import numpy as np
import torch

from caseloom.runtimes.arrays import NOWHERE
from caseloom.runtimes.prediction.arrays import chunks
from caseloom.runtimes.prediction.lstm_training import Epoch, Model, summed_loss


def padded_epochs(traces, options):
    lessons, random = traces.lessons, np.random.default_rng(0)
    longest = int(lessons.features.states.position.max())
    model = Model(traces.width, lessons.classes, options).to(traces.device)
    optimiser = torch.optim.NAdam(model.parameters(), 0.002)
    # All inputs are encoded once. The last row, which `NOWHERE` picks, is padding.
    inputs, labels, waits = traces.tensors(np.append(np.arange(len(lessons.features.codes)), NOWHERE))

    def loss_of(rows):
        grid = rows[:, None] + np.arange(1 - longest, 1)
        grid[grid < lessons.features.first_rows[rows, None]] = NOWHERE
        scores, times = model(inputs[grid])
        return summed_loss((scores[:, -1], times[:, -1]), labels[rows], waits[rows])

    for _ in range(options.epochs):
        model.train()
        for rows in chunks(random.permutation(lessons.fit_rows), longest):
            optimiser.zero_grad()
            (loss_of(rows) / len(rows)).backward()
            torch.nn.utils.clip_grad_value_(model.parameters(), 3)
            optimiser.step()
        model.eval()
        with torch.no_grad():
            total = sum(float(loss_of(rows)) for rows in chunks(lessons.validation_rows, 256))
        yield Epoch(total / len(lessons.validation_rows), model)
