"""Estimates a graph's probability tables, by expectation maximisation where rows have gaps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .arrays import GAP, Codes
from .elimination import cells
from .gaps import GapInference, distinct_records

Parents = Sequence[Sequence[int]]
MAX_STEPS = 200
# EM stops when a step gains less than this for each row.
TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class Fit:
    # One axis for each parent, then one for the variable.
    tables: list[Floats]
    # The counts that these tables expect, and the log likelihood of what was observed.
    counts: list[Floats]
    likelihood: float

    def objective(self, prior: float) -> float:
        """What EM maximises: the log likelihood of the rows and of the `prior` imaginary ones."""
        imaginary = [np.full(table.shape, prior / table.size) for table in self.tables]
        return self.likelihood + likelihood_of(imaginary, self.tables)


def count_families(parents: Parents, sizes: Sequence[int], codes: Codes) -> list[Floats]:
    """Each table counts the rows that have no gap in its own variables."""
    counts: list[Floats] = []
    has_gaps = codes.min(axis=1) == GAP
    for child, own in enumerate(parents):
        family = [*own, child]
        index = codes[family[0]].astype(np.int32)
        for member in family[1:]:
            index = index * sizes[member] + codes[member]
        if has_gaps[family].any():
            index = index[codes[family].min(axis=0) != GAP]
        counts.append(
            np.bincount(index, minlength=cells(family, sizes))
            .reshape([sizes[each] for each in family])
            .astype(np.float64)
        )
    return counts


def tables_from(counts: Sequence[Floats], prior: float) -> list[Floats]:
    """Under parent states that no row has, all states are equally probable."""
    tables: list[Floats] = []
    for table in counts:
        smoothed = table + prior / table.size
        if not prior:
            smoothed += smoothed.sum(axis=-1, keepdims=True) == 0
        tables.append(smoothed / smoothed.sum(axis=-1, keepdims=True))
    return tables


def likelihood_of(counts: Sequence[Floats], tables: Sequence[Floats]) -> float:
    seen = np.concatenate([table.ravel() for table in counts])
    with np.errstate(divide="ignore"):
        logs = np.log(np.concatenate([table.ravel() for table in tables])[seen > 0])
    return float((seen[seen > 0] * logs).sum())


def em_steps(parents: Parents, sizes: Sequence[int], codes: Codes, prior: float) -> Iterator[Fit]:
    # With no zero to start from, no row is impossible.
    tables = tables_from(count_families(parents, sizes, codes), max(prior, 1))
    rows, _, weights = distinct_records(codes)
    inference = GapInference(parents, sizes, rows)
    while True:
        inferred = inference.infer(tables, weights)
        yield Fit(tables, inferred.counts, float((inferred.likelihoods * weights).sum()))
        tables = tables_from(inferred.counts, prior)


def fit_tables(parents: Parents, sizes: Sequence[int], codes: Codes, prior: float) -> Fit:
    if codes.min() != GAP:
        counts = count_families(parents, sizes, codes)
        tables = tables_from(counts, prior)
        return Fit(tables, counts, likelihood_of(counts, tables))
    steps, reached = em_steps(parents, sizes, codes, prior), -math.inf
    fit = next(steps)
    for _ in range(MAX_STEPS):
        fit = next(steps)
        before, reached = reached, fit.objective(prior)
        if reached - before < TOLERANCE * codes.shape[1]:
            break
    return fit


def log_likelihood(parents: Parents, tables: Sequence[Floats], codes: Codes) -> float:
    """Of all rows together, with their gaps summed out."""
    sizes = [table.shape[-1] for table in tables]
    if codes.min() != GAP:
        return likelihood_of(count_families(parents, sizes, codes), tables)
    rows, _, weights = distinct_records(codes)
    return float((GapInference(parents, sizes, rows).infer(tables).likelihoods * weights).sum())
