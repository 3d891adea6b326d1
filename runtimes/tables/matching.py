"""Finds the rules that each row matches, as bits: one look-up for each input."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..arrays import Indices
from ..logs.values.cells import as_cell_values
from ..logs.values.text import as_text
from ..models.cells import Cell, Ranges, Values, ValueType
from ..models.tables import Table

# A row of words for each row of data. Bit i stands for the rule that is ranked i-th.
Hits = NDArray[np.uint64]
Codes = NDArray[np.integer]
_WORDS_AT_ONCE = 2**17


def packed(flags: NDArray[np.bool_]) -> Hits:
    padded = np.zeros((len(flags), (flags.shape[1] // 64 + 1) * 64), np.bool_)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


def unpacked(hits: Hits, rules: int) -> NDArray[np.uint8]:
    return np.unpackbits(hits.view(np.uint8), axis=1, count=rules, bitorder="little")


def matching_rules(table: Table, inputs: Mapping[str, pl.Series], height: int) -> Indices:
    """Each row's rule, counted from 0, for a table in which every input matches exactly one."""
    found = (best_ranks(hits, len(table.rules)) for hits in hits_of(table, inputs, height))
    return np.concatenate([np.zeros(0, np.int64), *found])


def best_ranks(hits: Hits, rules: int) -> Indices:
    """`rules` stands for no hit."""
    word = (hits != 0).argmax(axis=1)
    bits = np.take_along_axis(hits, word[:, None], axis=1)[:, 0]
    below_lowest = ~bits & (bits - np.uint64(1))
    return np.where(bits == 0, rules, 64 * word + np.bitwise_count(below_lowest))


def hits_of(
    table: Table, inputs: Mapping[str, pl.Series], height: int, *, is_raw: bool = False
) -> Iterator[Hits]:
    """A run of rows at a time, which bounds the memory. If the text `is_raw`, it may have stray spaces."""
    rules = [table.rules[row] for row in table.ranked]
    everything = packed(np.ones((1, len(rules)), np.bool_))
    lookups: list[tuple[Codes, Hits]] = []
    for name, value_type in table.inputs.items():
        cells = [rule.when.get(name) for rule in rules]
        if value_type in ("number", "date"):
            lookups.append(_by_range(inputs[name], cells))
        else:
            lookups.append(_by_value(inputs[name], cells, value_type, is_raw=is_raw))
    step = max(1, _WORDS_AT_ONCE // everything.shape[1])
    for first in range(0, height, step):
        hits = np.repeat(everything, min(step, height - first), axis=0)
        for codes, accepted in lookups:
            hits &= accepted.take(codes[first : first + step], axis=0)
        yield hits


def _by_range(values: pl.Series, cells: list[Cell | None]) -> tuple[Codes, Hits]:
    """The bounds cut the line into classes: 2i lies below the i-th, 2i + 1 on it, and the last is null."""
    intervals = [each for cell in cells if isinstance(cell, Ranges) for each in cell.intervals]
    cuts = sorted({bound for each in intervals for bound in (each.low, each.high) if bound is not None})
    classes = {(cut, side): 2 * position + 1 + side for position, cut in enumerate(cuts) for side in (0, 1)}
    missing = 2 * len(cuts) + 1
    accepted = np.zeros((len(cells) // 64 + 1, missing + 1), np.uint64)
    for rank, cell in enumerate(cells):
        word, bit = accepted[rank // 64], np.uint64(1 << rank % 64)
        if isinstance(cell, Ranges):
            for each in cell.intervals:
                word[classes.get(each.start, 0) : classes.get(each.stop, missing)] |= bit
        else:
            word |= bit
        if cell and cell.missing:
            word[missing] |= bit
    numbers = as_cell_values(values).cast(pl.Float64).to_numpy()
    # Each class starts at one of these. Null is NaN, which sorts last.
    starts = [*(each for cut in cuts for each in (cut, math.nextafter(cut, math.inf))), math.nan]
    return np.searchsorted(starts, numbers, "right").astype(np.uint32), np.ascontiguousarray(accepted.T)


def _by_value(
    values: pl.Series, cells: list[Cell | None], value_type: ValueType, *, is_raw: bool
) -> tuple[Codes, Hits]:
    """A class for each value that a rule names, then one for all others, and one for null."""
    named = dict.fromkeys(value for cell in cells if isinstance(cell, Values) for value in cell.values)
    classes = {value: position for position, value in enumerate(named)}
    other, missing = len(classes), len(classes) + 1
    accepted = np.zeros((len(cells) // 64 + 1, missing + 1), np.uint64)
    for rank, cell in enumerate(cells):
        word, bit = accepted[rank // 64], np.uint64(1 << rank % 64)
        if isinstance(cell, Values):
            word[:missing] |= bit if cell.negated else np.uint64(0)
            word[[classes[value] for value in cell.values]] ^= bit
        else:
            word |= bit
        if cell and cell.missing:
            word[missing] |= bit
    if value_type == "boolean":
        by_truth = np.array([classes.get(False, other), classes.get(True, other), missing], np.uint32)
        return by_truth[values.cast(pl.UInt8).fill_null(2).to_numpy()], np.ascontiguousarray(accepted.T)
    return _text_codes(values, list(map(str, named)), is_raw=is_raw), np.ascontiguousarray(accepted.T)


def _text_codes(values: pl.Series, named: list[str], *, is_raw: bool) -> Codes:
    """Raw text that no rule names as it stands gets a second try without stray spaces."""

    def codes_of(text: pl.Series) -> pl.Series:
        return text.cast(pl.Enum(named), strict=False).to_physical().cast(pl.UInt32)

    text = values if values.dtype == pl.String else as_text(values)
    codes = codes_of(text)
    if len(strays := (codes.is_null() & text.is_not_null()).arg_true()):
        tidied = as_text(text.gather(strays)) if is_raw else text.gather(strays)
        codes = codes.scatter(strays, codes_of(tidied).fill_null(len(named)).set(tidied.is_null(), None))
    return codes.fill_null(len(named) + 1).to_numpy()
