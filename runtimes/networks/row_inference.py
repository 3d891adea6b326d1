"""Exact inference on the gaps of each row. Only a row's missing variables are eliminated, so rows are cheap.

A row's tables and the messages between its variables are all factors: a run of (variable, stride) terms and
a start in `values`. `flows` has the same layout, and gathers the posterior mass that reaches each cell.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..compiled import cached, inlined, inner
from .arrays import Codes, Ints, Words

_NONE = -1


class Workspace(NamedTuple):
    sizes: np.ndarray
    # The order of elimination, and each variable's place in it.
    order: np.ndarray
    ranks: np.ndarray
    # Variable `v` has the terms from `family_starts[v]` on, and its table from `table_starts[v]` on.
    family_starts: np.ndarray
    table_starts: np.ndarray
    family_terms: np.ndarray
    values: np.ndarray
    flows: np.ndarray
    # Factor `v` is that variable's table, and `v + variables` its message. Each has a start in `values`,
    # its first and last term, and the next factor in the same bucket.
    factors: np.ndarray
    terms: np.ndarray
    # For each variable: its bucket's first factor, and the start in `values` and the size of its product.
    buckets: np.ndarray
    strides: np.ndarray
    indices: np.ndarray
    margin: np.ndarray


@inlined
def _index_cells(
    factors: Ints,
    terms: Ints,
    sizes: Ints,
    strides: Ints,
    indices: Words,
    factor: int,
    variable: int,
    message: int,
) -> None:
    """Finds the factor's cell for each cell of the product, where `variable` varies fastest."""
    for term in range(factors[factor, 1], factors[factor, 2]):
        strides[terms[term, 0]] = terms[term, 1]
    indices[0], filled = factors[factor, 0], 1
    for term in range(factors[message, 1] - 1, factors[message, 2]):
        axis = variable if term < factors[message, 1] else terms[term, 0]
        stride, end = strides[axis], filled * sizes[axis]
        for cell in range(filled, end):
            indices[cell] = indices[cell - filled] + stride
        filled = end
        strides[axis] = 0


@inner
def _collect(space: Workspace, row: Codes, missing: Ints, gaps: int | np.int64) -> float:
    """Eliminates the gaps, leaving each one's distribution given the later ones. Gives the log likelihood."""
    sizes, _, ranks, family_starts, table_starts, family_terms, values, flows = space[:8]
    factors, terms, buckets, strides, indices = space[8:13]
    count, used, free, log_scale, scale = len(sizes), 0, table_starts[-1], 0.0, 1.0
    for family in range(count):
        start, first = table_starts[family], _NONE
        factors[family, 1] = used
        for term in range(family_starts[family], family_starts[family + 1]):
            variable, stride = family_terms[term, 0], family_terms[term, 1]
            if row[variable] >= 0:
                start += row[variable] * stride
            else:
                terms[used, 0], terms[used, 1] = variable, stride
                used += 1
                first = variable if first == _NONE or ranks[variable] < ranks[first] else first
        factors[family, 0], factors[family, 2] = start, used
        if first != _NONE:
            factors[family, 3], buckets[first, 0] = buckets[first, 0], family
        elif values[start] == 0:
            return -np.inf
        else:
            scale *= values[start]
            if scale < 1e-50:
                log_scale, scale = log_scale + math.log(scale), 1.0

    for gap in range(gaps):
        variable = missing[gap]
        message, size, rest, first = count + variable, sizes[variable], 1, _NONE
        factors[message, 1], factor = used, buckets[variable, 0]
        while factor != _NONE:
            for term in range(factors[factor, 1], factors[factor, 2]):
                other = terms[term, 0]
                if other != variable and not strides[other] and rest <= len(indices):
                    terms[used, 0], terms[used, 1], strides[other] = other, rest, 1
                    used, rest = used + 1, rest * sizes[other]
                    first = other if first == _NONE or ranks[other] < ranks[first] else first
            factor = factors[factor, 3]
        for term in range(factors[message, 1], used):
            strides[terms[term, 0]] = 0
        cells = rest * size
        if cells > len(indices) or free + cells + rest > len(values):
            return np.nan
        product, sent, free = values[free : free + cells], free + cells, free + cells + rest
        buckets[variable, 1], buckets[variable, 2] = sent - cells, cells
        factors[message, 0], factors[message, 2] = sent, used

        for cell in range(cells):
            product[cell] = 1.0
        factor, top = buckets[variable, 0], 1.0
        while factor != _NONE:
            _index_cells(factors, terms, sizes, strides, indices, factor, variable, message)
            # Dividing by the largest value so far keeps a product of many factors from vanishing.
            rescale, scale, top = 1 / top, scale * top, 0.0
            for cell in range(cells):
                product[cell] *= values[indices[cell]] * rescale
                top = max(top, product[cell])
            if top < 1e-250:
                return -np.inf
            if scale < 1e-50:
                log_scale, scale = log_scale + math.log(scale), 1.0
            factor = factors[factor, 3]
        for cell in range(rest):
            total = 0.0
            for state in range(cell * size, (cell + 1) * size):
                total += product[state]
            for state in range(cell * size, (cell + 1) * size if total else 0):
                product[state] /= total
            values[sent + cell], flows[sent + cell] = total, 0.0
        if first == _NONE:
            log_scale += math.log(values[sent])
        else:
            factors[message, 3], buckets[first, 0] = buckets[first, 0], message
    return log_scale + math.log(scale)


@inner
def _distribute(space: Workspace, weight: float, missing: Ints, gaps: int | np.int64, best: Codes) -> None:
    """Adds the row's expected counts to `flows`, and writes each gap's most probable state to `best`."""
    sizes, values, flows, margin = space.sizes, space.values, space.flows, space.margin
    factors, terms, buckets, strides, indices = space[8:13]
    for family in range(len(sizes)):
        if factors[family, 1] == factors[family, 2]:
            flows[factors[family, 0]] += weight
    for gap in range(gaps - 1, -1, -1):
        variable = missing[gap]
        message, size = len(sizes) + variable, sizes[variable]
        start, cells, sent = buckets[variable, 1], buckets[variable, 2], factors[message, 0]
        if factors[message, 1] == factors[message, 2]:
            flows[sent] = weight
        for state in range(size):
            margin[state] = 0.0
        for cell in range(cells // size):
            for state in range(size):
                at = start + cell * size + state
                flows[at] = values[at] * flows[sent + cell]
                margin[state] += flows[at]
        best[variable] = 0
        for state in range(size):
            best[variable] = state if margin[state] > margin[best[variable]] else best[variable]
        factor = buckets[variable, 0]
        while factor != _NONE:
            _index_cells(factors, terms, sizes, strides, indices, factor, variable, message)
            for cell in range(cells):
                flows[indices[cell]] += flows[start + cell]
            factor = factors[factor, 3]


@cached
def infer_rows(
    space: Workspace,
    rows: Codes,
    weights: Floats,
    missing: Ints,
    likelihoods: Floats,
    best: Codes,
    luck: Floats,
    draws: Codes,
) -> bool:
    """Fills in each row's log likelihood and `best` states, and a completed copy in `draws` for each of its
    `luck`, which holds uniform numbers. False if a row needs more room than there is.
    """
    sizes, order, values, factors, terms = space.sizes, space.order, space.values, space.factors, space.terms
    buckets, used = space.buckets, 0
    for number in range(len(rows)):
        row, gaps = rows[number], np.int64(0)
        for variable in order:
            if row[variable] < 0:
                missing[gaps], buckets[variable, 0] = variable, _NONE
                gaps += 1
        likelihoods[number] = _collect(space, row, missing, gaps)
        if np.isnan(likelihoods[number]):
            return False
        if likelihoods[number] == -np.inf:
            continue
        _distribute(space, weights[number], missing, gaps, best[number])
        for copy in range(draws.shape[1]):
            for gap in range(gaps - 1, -1, -1):
                variable = missing[gap]
                message, at = len(sizes) + variable, buckets[variable, 1]
                for term in range(factors[message, 1], factors[message, 2]):
                    at += draws[number, copy, terms[term, 0]] * terms[term, 1] * sizes[variable]
                state, left = 0, luck[used] - values[at]
                while left >= 0 and state + 1 < sizes[variable]:
                    state += 1
                    left -= values[at + state]
                draws[number, copy, variable] = state
                used += 1
    return True
