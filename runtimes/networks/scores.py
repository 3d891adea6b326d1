"""The scores of a graph."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats


@dataclass(frozen=True)
class Score:
    """Mutual information less a price for each parameter and arc; or, with a `prior`, BDeu."""

    per_parameter: float = 0
    per_arc: float = 0
    prior: float = 0

    def of(self, counts: Sequence[Floats], margins: Sequence[Floats]) -> float:
        """`counts` has a table for each variable, whose last axis is its own. `margins` count it alone."""
        if self.prior:
            return math.fsum(
                _log_rising(self.prior, table) - _log_rising(self.prior, table.sum(axis=-1))
                for table in counts
            )
        fit = math.fsum(map(_best_likelihood, counts)) - math.fsum(map(_best_likelihood, margins))
        parameters = sum(table.size - table.size // table.shape[-1] for table in counts)
        return fit - self.per_parameter * parameters - self.per_arc * sum(table.ndim - 1 for table in counts)


def named_score(name: str, rows: int, variables: int, prior: float) -> Score:
    if name == "bdeu":
        return Score(prior=prior)
    if name == "modified_aic":
        # Among many pairs some look related by chance, so an arc's price grows with their number.
        return Score(per_parameter=1, per_arc=math.log(max(math.comb(variables, 2), math.sqrt(rows))))
    return Score(per_parameter=math.log(rows) / 2)


def _best_likelihood(counts: Floats) -> float:
    return _n_log_n(counts) - _n_log_n(counts.sum(axis=-1, keepdims=True))


def _n_log_n(counts: Floats) -> float:
    seen = counts[counts > 0]
    return float((seen * np.log(seen)).sum())


def _log_rising(prior: float, counts: Floats) -> float:
    start = prior / counts.size
    return math.fsum(math.lgamma(start + count) - math.lgamma(start) for count in counts[counts > 0].tolist())
