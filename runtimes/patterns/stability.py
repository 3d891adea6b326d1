"""A concept's stability: the share of the subsets of its cases that lie within none of its direct children.

So a subset must hold one of the cases that each child loses. Such a loss is a whole number here, with a bit
for each case.
"""

import math
import random
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..models.pattern_options import Bounds, Combined, Exact, StabilityMethod
from .limits import Budget
from .sets import Ints, Items
from .traces import Traces

LOW, HIGH, VALUE = range(3)
# A child that loses more cases than this changes no figure in double precision.
NEGLIGIBLE = 72
_CONFIDENCE = 0.99
# What an operation on whole numbers costs in Python.
_STEPS = 30


def bounds(drops: Ints, offsets: Ints) -> tuple[Ints, Floats]:
    """Each concept's delta and stability, from the cases that each of its children loses."""
    starts = offsets[:-1][np.diff(offsets) > 0]
    delta, stability = np.zeros(len(offsets) - 1, np.int64), np.ones((len(offsets) - 1, 3))
    # Only the bottom concept has no children, and it comes last.
    delta[: len(starts)] = np.minimum.reduceat(drops, starts)
    stability[: len(starts), LOW] = np.maximum(1 - np.add.reduceat(np.exp2(-drops), starts), 0)
    stability[: len(starts), HIGH] = 1 - np.exp2(-delta[: len(starts)])
    stability[:, VALUE] = np.where(stability[:, LOW] == stability[:, HIGH], stability[:, LOW], np.nan)
    return delta, stability


def needs_refining(method: StabilityMethod, stability: Floats) -> NDArray[np.bool_]:
    width = math.inf if isinstance(method, Bounds) else method.error if isinstance(method, Combined) else 0
    return stability[:, HIGH] - stability[:, LOW] > width


def refined(
    method: StabilityMethod,
    bounded: Floats,
    members: Items,
    children: list[Items],
    traces: Traces,
    budget: Budget,
) -> tuple[float, float, float]:
    """The concept's row of `bounds`, narrowed by the method."""
    assert not isinstance(method, Bounds)
    losses = _losses(members, children, traces.weights)
    if isinstance(method, Exact):
        value, error = _Counter(budget).share_hitting(losses, NEGLIGIBLE), 0.0
    else:
        value, error = _sampled(losses, sample_size(method.error), budget), method.error
    low, high = float(bounded[LOW]), float(bounded[HIGH])
    value = min(max(value, low), high)
    return max(value - error, low), min(value + error, high), value


def sample_size(error: float) -> int:
    """By Hoeffding's inequality."""
    return math.ceil(math.log(2 / (1 - _CONFIDENCE)) / (2 * error**2))


def witnesses(members: Items, delta: int, weights: Ints) -> Items:
    """Some of a concept's traces that have its intent. The more stable it is, the fewer are needed.

    The chance that they all lie within any one child is under `exp(-NEGLIGIBLE)`.
    """
    draws = np.random.default_rng(0).random(len(members))
    return members[draws * delta < NEGLIGIBLE * weights[members]]


def _losses(members: Items, children: list[Items], weights: Ints) -> list[int]:
    weight_of: dict[int, int] = dict(zip(members.tolist(), weights[members].tolist(), strict=True))
    bits: dict[int, int] = {}
    losses: list[int] = []
    used = 0
    for child in children:
        if len(members) - len(child) > NEGLIGIBLE:
            continue
        lost = sorted(weight_of.keys() - set(child.tolist()))
        if sum(map(weight_of.__getitem__, lost)) <= NEGLIGIBLE:
            for trace in lost:
                if trace not in bits:
                    bits[trace] = (1 << weight_of[trace]) - 1 << used
                    used += weight_of[trace]
            losses.append(sum(map(bits.__getitem__, lost)))
    return losses


class _Counter:
    """Counts subsets exactly. One that fails misses some loss, and hits all those before it."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.known: dict[tuple[int, ...], tuple[int, float]] = {}

    def share_hitting(self, losses: Iterable[int], precision: int) -> float:
        """Parts that count for less than two to the power of minus `precision` are left out."""
        share = 1.0
        for group in self._independent_groups(losses, precision):
            if len(group) == 1:
                share *= 1 - 0.5 ** group[0].bit_count()
                continue
            if self.known.get(group, (0, 0))[0] < precision:
                failing = sum(
                    0.5 ** missed.bit_count()
                    * self.share_hitting(
                        [each & ~missed for each in group[:at]], precision - missed.bit_count()
                    )
                    for at, missed in enumerate(group)
                )
                self.known[group] = precision, 1 - failing
            share *= self.known[group][1]
        return share

    def _independent_groups(self, losses: Iterable[int], precision: int) -> list[tuple[int, ...]]:
        """The minimal losses, smallest first, in groups that share no case."""
        minimal: list[int] = []
        unions: list[int] = []
        ordered = sorted(losses, key=int.bit_count)
        for loss in ordered:
            if loss.bit_count() > precision:
                break
            for smaller in minimal:
                if smaller & loss == smaller:
                    break
            else:
                minimal.append(loss)
                joined = sum(union for union in unions if union & loss) | loss
                unions = [union for union in unions if not union & loss] + [joined]
        steps = _STEPS * (len(ordered) + 10) * (len(minimal) + 5)
        self.budget.spend(steps, "use `stability: combined` in place of `exact`")
        return [tuple(loss for loss in minimal if loss & union) for union in unions]


def _sampled(losses: list[int], samples: int, budget: Budget) -> float:
    """All subsets are tried at once: a case's draw has a bit for each subset that holds it."""
    hitting = (1 << samples) - 1
    for loss in losses:
        budget.spend(loss.bit_count() * (samples // 100 + _STEPS), "allow `stability` a larger `error`")
        hit = 0
        while loss:
            case = loss.bit_length() - 1
            hit |= _draw(case, samples)
            loss ^= 1 << case
        hitting &= hit
    return hitting.bit_count() / samples


@lru_cache(maxsize=512)
def _draw(case: int, samples: int) -> int:
    return random.Random(case).getrandbits(samples)
