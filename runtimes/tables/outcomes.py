"""Gives each row a table's outputs, under any hit policy."""

import json
from collections.abc import Mapping, Sequence
from decimal import Decimal

import numpy as np
import polars as pl

from ..arrays import Indices, distinct_rows
from ..logs.values.cells import column_of
from ..logs.values.numbers import narrowed
from ..models.base import Scalar
from ..models.cells import ValueType
from ..models.moments import iso_time
from ..models.tables import LISTING, Outputs, Table
from ..notes import remark
from ..wording import counted
from .matching import Hits, best_ranks, hits_of, packed, unpacked


def outputs_of(table: Table, inputs: Mapping[str, pl.Series], height: int) -> dict[str, pl.Series]:
    """Under a policy that lists its hits, each output is a JSON list."""
    results = [table.rules[row].then for row in table.ranked]
    runs = hits_of(table, inputs, height, is_raw=True)
    if table.hit in LISTING or table.hit == "sum":
        combine = _totals if table.hit == "sum" else _lists
        parts = [combine(table, results, hits) for hits in runs]
        columns = {name: pl.concat([part[name] for part in parts]) for name in table.outputs}
        return {name: narrowed(each) if table.hit == "sum" else each for name, each in columns.items()}
    if table.hit == "count":
        counts = np.maximum(np.concatenate([_counts(hits) for hits in runs]), int(bool(table.otherwise)))
        return dict.fromkeys(table.outputs, pl.Series(counts))
    rivals = _rivals(table, results)
    winners = np.concatenate([_winners(hits, len(results), rivals) for hits in runs])
    if len(broken := np.flatnonzero(winners > len(results))):
        remark(
            f"`{table.name}` gives nothing for {counted(len(broken), 'row')} where rules overlap against its "
            f"hit policy `{table.hit}`; the first is row {broken[0] + 1}"
        )
    nothing: Outputs = dict.fromkeys(table.outputs)
    choices = [*results, table.otherwise or nothing, nothing]
    return {
        name: _column([each[name] for each in choices], found).gather(winners)
        for name, found in table.outputs.items()
    }


def _column(values: Sequence[Scalar], value_type: ValueType) -> pl.Series:
    column = column_of(values, value_type)
    return narrowed(column) if value_type == "number" else column


def _counts(hits: Hits) -> Indices:
    return np.bitwise_count(hits).sum(axis=1, dtype=np.int64)


def _rivals(table: Table, results: list[Outputs]) -> tuple[Indices, Hits] | None:
    """Each rule's group, and for each group the rules that may not match along with it."""
    if table.hit not in ("unique", "any"):
        return None
    keys = [tuple(then[name] for name in table.outputs) for then in results]
    numbers: dict[object, int] = {}
    groups = np.array(
        [numbers.setdefault(key, len(numbers)) for key in keys] if table.hit == "any" else range(len(keys))
    )
    rivals = [packed((groups != group)[None]) for group in range(int(groups.max(initial=0)) + 1)]
    return np.append(groups, 0).astype(np.int64), np.concatenate(rivals)


def _winners(hits: Hits, rules: int, rivals: tuple[Indices, Hits] | None) -> Indices:
    """The best rule's rank. `rules` stands for no hit, and one more for hits that break the policy."""
    winners = best_ranks(hits, rules)
    if rivals:
        winners[(hits & rivals[1].take(rivals[0][winners], axis=0)).any(axis=1)] = rules + 1
    return winners


def _totals(table: Table, results: list[Outputs], hits: Hits) -> dict[str, pl.Series]:
    """In whole numbers of the smallest decimal place, so that 0.1 and 0.2 make 0.3."""
    columns: dict[str, pl.Series] = {}
    for name in table.outputs:
        decimals = [Decimal(repr(each[name] or 0)) for each in results]
        places = max([0, *(-int(each.normalize().as_tuple().exponent) for each in decimals)])
        units = [int(each.scaleb(places)) for each in decimals]
        if places > 22 or sum(map(abs, units)) >= 2**53:
            # A float would not hold these exactly.
            distinct, rows = distinct_rows(hits)
            sums = [
                sum(decimals[rank] for rank in np.flatnonzero(each))
                for each in unpacked(distinct, len(units))
            ]
            totals = np.array(sums, np.float64)[rows]
        else:
            totals = _sums(hits, units) / 10**places
        default = (table.otherwise[name] or 0) if table.otherwise else None
        columns[name] = pl.Series(totals).scatter(np.flatnonzero(~hits.any(axis=1)), default)
    return columns


def _sums(hits: Hits, units: list[int]) -> Indices:
    """Eight rules at a time, from the 256 sums that they can make."""
    weights = np.zeros(64 * hits.shape[1], np.int64)
    weights[: len(units)] = units
    subsets = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
    sums: Indices = np.matmul(weights.reshape(-1, 8), subsets.T)
    return sums[np.arange(len(sums)), hits.view(np.uint8)].sum(axis=1)


def _lists(table: Table, results: list[Outputs], hits: Hits) -> dict[str, pl.Series]:
    rows, ranks = np.nonzero(unpacked(hits, len(results)))
    columns: dict[str, pl.Series] = {}
    for name, found in table.outputs.items():
        spelled = pl.Series([_json(each[name], found) for each in results], dtype=pl.String)
        listed = (
            pl.DataFrame({"row": pl.Series(rows).set_sorted(), "hit": spelled.gather(ranks)})
            .group_by("row", maintain_order=True)
            .agg(pl.col("hit").str.join(", "))
        )
        default = _json(table.otherwise[name], found) if table.otherwise else ""
        column = pl.repeat(default, len(hits), dtype=pl.String, eager=True).scatter(
            listed["row"], listed["hit"]
        )
        columns[name] = "[" + column + "]"
    return columns


def _json(value: Scalar, value_type: ValueType) -> str:
    if value_type == "date" and isinstance(value, int | float):
        value = iso_time(value)
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")
