"""Scores a variable's parents, and every set that differs from them by one. Both searches rest on this."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..compiled import cached, inlined, inner, popcount
from .arrays import Codes, Flags, Ints, Words
from .rules import MAX_CELLS, Rules
from .scores import Score

# Up to this many cells, counting with bit sets beats a pass over the rows.
_BIT_CELLS = 256
# Every term is a multiple of 1 / _GRID. So sums are exact, and equivalent graphs tie exactly.
_GRID = float(1 << 16)


class Counter(NamedTuple):
    """Complete rows, the rules for parents, and room to work in."""

    codes: np.ndarray
    sizes: np.ndarray
    # A bit set of rows, and their number, for each state. Those of variable `v` start at `first_bits[v]`.
    bits: np.ndarray
    first_bits: np.ndarray
    totals: np.ndarray
    # `free[head, tail]`: whether a search may add and remove this arc.
    free: np.ndarray
    max_parents: int
    # What a row counts for. Structural EM makes several rows of one record.
    weight: float
    # As in `Score`.
    prior: float
    penalty: float
    arc_cost: float
    n_log_n: np.ndarray
    masks: np.ndarray
    cell_of_row: np.ndarray
    table: np.ndarray
    changed: np.ndarray


def make_counter(codes: Codes, sizes: np.ndarray, rules: Rules, score: Score, weight: float = 1) -> Counter:
    """`codes` has a row for each variable."""
    codes, rows = np.ascontiguousarray(codes), len(codes[0])
    first_bits = np.concatenate([[0], np.cumsum(sizes)])
    bits = _bit_sets(first_bits[-1], rows)
    packed = bits.view(np.uint8)
    for column, size, first in zip(codes, sizes, first_bits, strict=False):
        states = np.arange(size, dtype=codes.dtype)[:, None]
        packed[first : first + size, : -(-rows // 8)] = np.packbits(column == states, axis=1)
    counts = np.arange(rows + 1, dtype=np.float64) * weight
    return Counter(
        codes=codes,
        sizes=sizes,
        bits=bits,
        first_bits=first_bits,
        totals=np.bitwise_count(bits).sum(axis=1, dtype=np.int64),
        free=np.array(rules.free.T, order="C"),
        max_parents=rules.max_parents,
        weight=float(weight),
        **_prices(score),
        n_log_n=np.round(counts * np.log(np.where(counts > 0, counts, 1)) * _GRID) / _GRID,
        masks=_bit_sets(_BIT_CELLS, rows),
        cell_of_row=np.empty(rows, np.uint32),
        table=np.empty(MAX_CELLS, np.int64),
        changed=np.empty(MAX_CELLS, np.int64),
    )


def rescored(counter: Counter, score: Score) -> Counter:
    return counter._replace(**_prices(score))


def _prices(score: Score) -> dict[str, float]:
    return {
        "prior": float(score.prior),
        "penalty": round(score.per_parameter * _GRID) / _GRID,
        "arc_cost": round(score.per_arc * _GRID) / _GRID,
    }


def graph_score(counter: Counter, arcs: np.ndarray) -> float:
    """Only for comparing graphs: it differs from the reported score by a constant."""
    gains = np.empty(len(arcs))
    return sum(
        score_changes(counter, child, column.copy(), gains, np.inf) for child, column in enumerate(arcs.T)
    )


def _bit_sets(count: int, rows: int) -> np.ndarray:
    """Empty sets, aligned and padded for vector instructions, which halves the time to count."""
    block = 32 if rows > 4096 else 1
    words = -(-rows // (64 * block)) * block
    memory = np.zeros(count * words + 8, np.uint64)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + count * words].reshape(count, words)


@inlined
def _in_both(one: Words, first: int, other: Words, second: int) -> int:
    count = 0
    for word in range(one.shape[1]):
        count += popcount(one[first, word] & other[second, word])
    return count


@inner
def _table_score(
    table: Ints, cells: int, size: int, n_log_n: Floats, penalty: float, prior: float, weight: float
) -> float:
    """The table has the `size` states of the child side by side."""
    if prior:
        return _bdeu(table, cells, size, prior, weight)
    score = 0.0
    for start in range(0, cells, size):
        total = 0
        for cell in range(start, start + size):
            total += table[cell]
            score += n_log_n[table[cell]]
        score -= n_log_n[total] + penalty * (size - 1)
    return score


@inner
def _bdeu(table: Ints, cells: int, size: int, prior: float, weight: float) -> float:
    in_cell, in_row = prior / cells, prior / (cells // size)
    empty_cell, empty_row, ticks = math.lgamma(in_cell), math.lgamma(in_row), 0
    for start in range(0, cells, size):
        total = 0
        for cell in range(start, start + size):
            if table[cell]:
                total += table[cell]
                ticks += round((math.lgamma(in_cell + table[cell] * weight) - empty_cell) * _GRID)
        if total:
            ticks -= round((math.lgamma(in_row + total * weight) - empty_row) * _GRID)
    return ticks / _GRID


@inner
def _split_masks(masks: Words, cells: int, bits: Words, first: int, size: int) -> None:
    """Splits each cell's rows by one more variable, which varies slowest."""
    for state in range(size - 1, -1, -1):
        for cell in range(cells):
            source, target, of_state = masks[cell], masks[state * cells + cell], bits[first + state]
            if state:
                for word in range(len(source)):
                    target[word] = source[word] & of_state[word]
            else:
                for word in range(len(source)):
                    source[word] &= of_state[word]


@inner
def _number_rows(codes: Codes, sizes: Ints, child: int, is_parent: Flags, cell_of_row: Words) -> None:
    cells = sizes[child]
    for row in range(len(cell_of_row)):
        cell_of_row[row] = codes[child, row]
    for parent in range(len(sizes)):
        if is_parent[parent]:
            for row in range(len(cell_of_row)):
                cell_of_row[row] += cells * codes[parent, row]
            cells *= sizes[parent]


@cached
def score_changes(
    counter: Counter, child: int, is_parent: np.ndarray, gains: np.ndarray, wanted: float
) -> float:
    """The family's score. `gains[v]` becomes what adding or dropping `v` gains.

    That is -inf for a forbidden change, or for a new parent that is useless or cannot gain `wanted`.
    """
    codes, sizes, bits, first_bits, totals, free, max_parents, weight, prior, penalty, arc_cost = counter[:11]
    n_log_n, masks, cell_of_row, table, changed = counter[11:]
    size = cells = sizes[child]
    parents = 0
    for other in range(len(sizes)):
        if is_parent[other]:
            cells *= sizes[other]
            parents += 1

    numbered = cells > _BIT_CELLS
    if numbered:
        _number_rows(codes, sizes, child, is_parent, cell_of_row)
        for cell in range(cells):
            table[cell] = 0
        for row in range(len(cell_of_row)):
            table[cell_of_row[row]] += 1
    else:
        for state in range(size):
            for word in range(bits.shape[1]):
                masks[state, word] = bits[first_bits[child] + state, word]
        stride = size
        for other in range(len(sizes)):
            if is_parent[other]:
                _split_masks(masks, stride, bits, first_bits[other], sizes[other])
                stride *= sizes[other]
        for cell in range(cells):
            table[cell] = _in_both(masks, cell, masks, cell)
    score = _table_score(table, cells, size, n_log_n, penalty, prior, weight)
    cost = penalty * (cells - cells // size)
    likelihood = _table_score(table, cells, size, n_log_n, 0.0, 0.0, weight) if prior else score + cost
    # A new parent can at best explain all that is left to explain.
    unexplained = -score if prior else -likelihood
    filled = largest = 0
    for cell in range(cells):
        filled += table[cell] > 0
        largest = cell if table[cell] > table[largest] else largest

    stride = size
    for other in range(len(sizes)):
        gains[other] = -np.inf
        states = sizes[other]
        if is_parent[other]:
            stride *= states
        if not free[child, other]:
            continue
        if is_parent[other]:
            new_cells, faster = cells // states, stride // states
            for cell in range(new_cells):
                changed[cell] = 0
                for state in range(states):
                    changed[cell] += table[cell // faster * stride + state * faster + cell % faster]
        else:
            new_cells = cells * states
            if parents >= max_parents or new_cells > MAX_CELLS:
                continue
            if unexplained - cost * (states - 1) - arc_cost < wanted:
                continue
            if cells <= _BIT_CELLS and filled * (states - 1) <= _BIT_CELLS:
                # The first state and the largest cell follow by subtraction.
                for cell in range(cells):
                    changed[cell] = table[cell]
                for state in range(1, states):
                    of_state = first_bits[other] + state
                    rest = totals[of_state]
                    for cell in range(cells):
                        count = (
                            _in_both(masks, cell, bits, of_state) if changed[cell] and cell != largest else 0
                        )
                        changed[state * cells + cell] = count
                        changed[cell] -= count
                        rest -= count
                    changed[state * cells + largest] = rest
                    changed[largest] -= rest
            else:
                if not numbered:
                    _number_rows(codes, sizes, child, is_parent, cell_of_row)
                    numbered = True
                for cell in range(new_cells):
                    changed[cell] = 0
                for row in range(len(cell_of_row)):
                    changed[np.uint32(codes[other, row] * cells + cell_of_row[row])] += 1
            # BDeu rewards a parent that tells nothing new, and would pile up copies of a column.
            if prior and _table_score(changed, new_cells, size, n_log_n, 0.0, 0.0, weight) <= likelihood:
                continue
        gains[other] = _table_score(changed, new_cells, size, n_log_n, penalty, prior, weight) - score
        gains[other] += arc_cost if is_parent[other] else -arc_cost
    return score - arc_cost * parents
