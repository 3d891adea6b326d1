"""Orders variables for elimination, and multiplies tables of log probabilities."""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import LimitError

# The most cells in a probability table, stored or made on the way to an answer.
MAX_TABLE = 1 << 24


def too_dense() -> LimitError:
    return LimitError(
        f"the network is too densely linked: exact inference needs more than {MAX_TABLE:,} cells",
        "lower `max_parents`, or use fewer variables or states",
    )


@dataclass(frozen=True, eq=False)
class Factor:
    # One variable for each axis.
    scope: tuple[int, ...]
    logs: Floats

    def over(self, scope: Sequence[int]) -> Floats:
        """The table with an axis for each of these variables, ready to be broadcast."""
        places = [scope.index(variable) for variable in self.scope]
        shape = [1] * len(scope)
        for place, size in zip(places, self.logs.shape, strict=True):
            shape[place] = size
        return self.logs.transpose(sorted(range(len(places)), key=places.__getitem__)).reshape(shape)


def log_factor(scope: Sequence[int], table: Floats) -> Factor:
    with np.errstate(divide="ignore"):
        return Factor(tuple(scope), np.log(table))


def cells(scope: Iterable[int], sizes: Sequence[int]) -> int:
    return math.prod(sizes[variable] for variable in scope)


def product(factors: Sequence[Factor], first: int, sizes: Sequence[int]) -> Factor:
    """Its first axis is that of the variable `first`."""
    scope = (first, *sorted({variable for factor in factors for variable in factor.scope} - {first}))
    if cells(scope, sizes) > MAX_TABLE:
        raise too_dense()
    logs = factors[0].over(scope)
    for factor in factors[1:]:
        logs = logs + factor.over(scope)
    return Factor(scope, logs)


def elimination_order(scopes: Iterable[Iterable[int]], sizes: Sequence[int]) -> list[int]:
    """Each time, the variable whose removal links the fewest pairs, then the one with the smallest table."""
    near: dict[int, set[int]] = {}
    for scope in map(set, scopes):
        for variable in scope:
            near.setdefault(variable, set()).update(scope - {variable})

    def cost(variable: int) -> tuple[int, int, int]:
        others = near[variable]
        return sum(len(others - near[each]) - 1 for each in others), cells(others, sizes), variable

    costs = {variable: cost(variable) for variable in near}
    queue = sorted(costs.values())
    order: list[int] = []
    while queue:
        cheapest = heapq.heappop(queue)
        variable = cheapest[2]
        if variable not in near or costs[variable] != cheapest:
            continue
        order.append(variable)
        others = near.pop(variable)
        for each in others:
            near[each] = (near[each] | others) - {each, variable}
        for each in others:
            costs[each] = cost(each)
            heapq.heappush(queue, costs[each])
    return order


def log_total(factors: Sequence[Factor], sizes: Sequence[int]) -> float:
    """The logarithm of the factors' product, summed over all variables."""
    remaining = list(factors)
    for variable in elimination_order((factor.scope for factor in factors), sizes):
        joined = product([factor for factor in remaining if variable in factor.scope], variable, sizes)
        remaining = [factor for factor in remaining if variable not in factor.scope]
        remaining.append(Factor(joined.scope[1:], np.asarray(np.logaddexp.reduce(joined.logs, axis=0))))
    return sum(float(factor.logs) for factor in remaining)
