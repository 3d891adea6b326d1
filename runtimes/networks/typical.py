"""The most probable joint assignments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .arrays import Ints
from .elimination import Factor, cells, elimination_order, product

# A larger product is split (mini-buckets, Dechter and Rish), and the search widens to make up for that.
MAX_PRODUCT = 1 << 20
_WIDE_BEAM = 1000


@dataclass(frozen=True, eq=False)
class Typical:
    # A row of states for each case, most probable first.
    cases: Ints
    probabilities: Floats
    # False if a more probable case could have been missed.
    is_certain: bool


def typical_cases(factors: Sequence[Factor], sizes: Sequence[int], count: int) -> Typical:
    """Eliminating by maximum bounds what a partial assignment can reach. A beam then assigns in reverse."""
    order = elimination_order((factor.scope for factor in factors), sizes) if count else []
    rank = {variable: place for place, variable in enumerate(order)}
    buckets: dict[int, list[Factor]] = {variable: [] for variable in order}
    for factor in factors if count else ():
        buckets[min(factor.scope, key=rank.__getitem__)].append(factor)
    sent: dict[int, list[Factor]] = {variable: [] for variable in order}
    bound = 0.0
    for variable in order:
        for group in _groups(buckets[variable], sizes):
            joined = product(group, variable, sizes)
            message = Factor(joined.scope[1:], np.asarray(joined.logs.max(axis=0)))
            sent[variable].append(message)
            if message.scope:
                buckets[min(message.scope, key=rank.__getitem__)].append(message)
            else:
                bound += float(message.logs)

    is_exact = all(len(messages) == 1 for messages in sent.values())
    width = count if is_exact else count + _WIDE_BEAM
    cases, bounds, best_dropped = np.zeros((1, len(sizes)), np.int64), np.array([bound]), -np.inf
    for variable in reversed(order):
        for message in sent[variable]:
            bounds = bounds - _read(message, cases)
        size = sizes[variable]
        cases, bounds = cases.repeat(size, axis=0), bounds.repeat(size)
        cases[:, variable] = np.arange(len(cases)) % size
        for factor in buckets[variable]:
            bounds = bounds + _read(factor, cases)
        ranked = np.argsort(-bounds, kind="stable")[: np.count_nonzero(bounds > -np.inf)]
        if len(ranked) > width:
            best_dropped = max(best_dropped, bounds[ranked[width]])
        cases, bounds = cases[ranked[:width]], bounds[ranked[:width]]
    cases, bounds = cases[:count], bounds[:count]
    least = bounds[-1] if count and len(bounds) == count else -np.inf
    return Typical(cases, np.exp(bounds), bool(is_exact or least >= best_dropped))


def _read(factor: Factor, cases: Ints) -> Floats:
    return factor.logs[tuple(cases[:, variable] for variable in factor.scope)]


def _groups(factors: list[Factor], sizes: Sequence[int]) -> list[list[Factor]]:
    groups: list[tuple[set[int], list[Factor]]] = []
    for factor in sorted(factors, key=lambda each: -each.logs.size):
        for scope, members in groups:
            if cells(scope.union(factor.scope), sizes) <= MAX_PRODUCT:
                scope.update(factor.scope)
                members.append(factor)
                break
        else:
            groups.append((set(factor.scope), [factor]))
    return [members for _, members in groups]
