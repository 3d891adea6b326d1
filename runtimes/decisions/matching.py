"""Finds the rule for each of many rows at once."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from ..logs.states import Indices
from ..models.cells import Cell, Ranges
from ..models.conditions import bounds_of
from ..models.evaluation import OPERATORS
from ..models.tables import Table
from .binning import Mask


def accepted(cell: Cell, values: pl.Series) -> Mask:
    if values.null_count() == len(values):
        return np.full(len(values), cell.missing)
    value = pl.first()
    if isinstance(cell, Ranges):
        number = value.cast(pl.Float64)
        tests = (
            pl.all_horizontal(True, *(OPERATORS[sign](number, bound) for sign, bound in bounds_of(each)))
            for each in cell.intervals
        )
        test = pl.any_horizontal(False, *tests)
    else:
        test = value.is_in(pl.Series(cell.values, dtype=values.dtype).implode()) != cell.negated
    return (
        values.to_frame()
        .select(pl.when(value.is_null()).then(cell.missing).otherwise(test))
        .to_series()
        .to_numpy()
    )


def matching_rules(table: Table, columns: Mapping[str, pl.Series], size: int) -> Indices:
    """Each row's rule, counted from 0."""
    masks: dict[tuple[str, Cell], Mask] = {}
    rules = np.zeros(size, np.int64)
    for number, rule in enumerate(table.rules):
        matches = np.ones(size, np.bool_)
        for name, cell in rule.when.items():
            if (name, cell) not in masks:
                masks[name, cell] = accepted(cell, columns[name])
            matches &= masks[name, cell]
        rules[matches] = number
    return rules
