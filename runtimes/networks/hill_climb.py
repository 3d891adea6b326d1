"""Greedy search: adds, removes or reverses one arc at a time."""

import numpy as np

from ..arrays import Floats
from .arrays import Flags
from .counting import Counter, score_changes
from .graphs import closure
from .rules import Rules


def hill_climb(counter: Counter, rules: Rules, start: Flags) -> Flags:
    """Takes the best step until none raises the score."""
    # Both are indexed `[head, tail]`, so that a family is a row.
    parents = np.array(start.T, order="C")
    gains = np.empty(parents.shape)
    for head in range(len(parents)):
        score_changes(counter, head, parents[head], gains[head], -np.inf)
    reach = closure(start | rules.precedes)
    while True:
        steps = np.where(reach, -np.inf, gains)
        head, tail = divmod(int(steps.argmax()), len(parents))
        reversal = _best_reversal(parents, gains, reach, rules, max(steps[head, tail], 0))
        if reversal is None and steps[head, tail] <= 0:
            return parents.T
        for child, parent in [reversal, reversal[::-1]] if reversal else [(head, tail)]:
            parents[child, parent] ^= True
            score_changes(counter, child, parents[child], gains[child], -np.inf)
        if reversal or not parents[head, tail]:
            reach = closure(parents.T | rules.precedes)
        else:
            below = reach[head].copy()
            below[head] = True
            reach[tail] |= below
            reach[reach[:, tail]] |= below


def _best_reversal(
    parents: Flags, gains: Floats, reach: Flags, rules: Rules, to_beat: float
) -> tuple[int, int] | None:
    heads, tails = np.nonzero(parents)
    both = gains[heads, tails] + gains[tails, heads]
    for arc in np.argsort(-both, kind="stable"):
        if both[arc] <= to_beat:
            break
        head, tail = int(heads[arc]), int(tails[arc])
        if not (rules.precedes[tail, head] or (reach[tail] & reach[:, head]).any()):
            return head, tail
    return None
