"""Chooses a dataset's variables and their states, and writes rows as numbers."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..errors import DataError, LimitError
from ..logs import Dataset
from ..logs.vetting.identifiers import is_identifier
from ..models.network_options import Cuts, NetworkOptions
from ..models.networks import Variable
from ..wording import counted, listing
from .arrays import GAP, Codes
from .bins import bin_labels, number_label, quantile_cuts

MAX_VARIABLES = 1000
MAX_STATES = 1000
# Text with more states than this is left out, unless it is asked for by name.
_MANY_STATES = 100
_LIKE_GAPS = {"NA", "N/A", "n/a", "#N/A", "NaN", "null", "NULL", "?"}
# What a value that is none of the variable's states is coded as.
UNKNOWN = -2


def choose_variables(
    dataset: Dataset, rows: pl.DataFrame, options: NetworkOptions, notes: list[str]
) -> tuple[list[Variable], dict[str, str]]:
    """The variables, sorted by name, and the reason for each column that is left out."""
    names = sorted(set(options.chosen or dataset.columns))
    if len(names) > MAX_VARIABLES:
        message = f"a network takes at most {MAX_VARIABLES:,} variables, and this one has {len(names):,}"
        raise LimitError(message, "choose some with `variables`")
    named = {*options.chosen, *(name for _, name in options.known_columns())}
    tiers = {name: tier for tier, members in options.tiers.items() for name in members}
    variables: list[Variable] = []
    reasons: dict[str, str] = {}
    for name, distinct in zip(names, _distinct_values(rows, names), strict=True):
        if name in options.bins and len(distinct) and not distinct.dtype.is_numeric():
            raise DataError(f"`{name}` does not hold numbers, so it has no bins", option=f"bins.{name}")
        if reason := _reason_to_leave(
            distinct, rows.height - rows[name].null_count(), is_named=name in named
        ):
            reasons[name] = reason
        else:
            variable = _variable(rows[name], distinct.sort(), dataset, options)
            variables.append(variable.model_copy(update={"tier": tiers.get(name)}))
    for reason in dict.fromkeys(reasons.values()):
        notes.append(f"left out {listing(name for name in reasons if reasons[name] == reason)}: {reason}")
    if gap_like := [each.name for each in variables if _LIKE_GAPS.intersection(each.states)]:
        notes.append(f'text such as "NA" is a state of {listing(gap_like)}; only an empty cell is a gap')
    for each in variables:
        if twins := _twins(each.states):
            notes.append(f'"{twins[0]}" and "{twins[1]}" are different states of `{each.name}`')
    if not variables:
        raise DataError("no column can be a variable of the network", "; ".join(notes))
    return variables, reasons


def _twins(states: Sequence[str]) -> tuple[str, str] | None:
    """Two states that differ only in letter case, as in records typed by hand."""
    first: dict[str, str] = {}
    for state in states:
        if (other := first.setdefault(state.casefold(), state)) != state:
            return other, state
    return None


def _distinct_values(rows: pl.DataFrame, names: list[str]) -> list[pl.Series]:
    lists = rows.select(pl.col(names).unique().drop_nulls().implode())
    return [each[0].alias(each.name) for each in lists]


def _reason_to_leave(distinct: pl.Series, filled: int, *, is_named: bool) -> str | None:
    if len(distinct) < 2:
        return "the same in every training row" if len(distinct) else "empty in every training row"
    if distinct.dtype.is_temporal():
        return "a date, from which `derive` can take a `month` or a `season`"
    if is_named:
        return None
    is_text = distinct.dtype == pl.String
    if is_identifier(distinct, filled) or (is_text and len(distinct) == filled > 5):
        return "an identifier"
    return f"more than {_MANY_STATES} different texts" if is_text and len(distinct) > _MANY_STATES else None


def _variable(values: pl.Series, distinct: pl.Series, dataset: Dataset, options: NetworkOptions) -> Variable:
    name = values.name
    if distinct.dtype == pl.Boolean:
        spelled = {False: "false", True: "true"} | dataset.spellings.get(name, {})
        return Variable(name=name, type="boolean", states=(spelled[False], spelled[True]))
    if not distinct.dtype.is_numeric():
        if len(distinct) > MAX_STATES:
            message = f"`{name}` has {len(distinct):,} states, and a variable takes at most {MAX_STATES:,}"
            raise LimitError(message, "group them with `derive`, or leave it out")
        return Variable(name=name, states=tuple(distinct))
    bins, numbers = options.bins.get(name), values.drop_nulls().cast(pl.Float64).to_numpy()
    if bins is None and len(distinct) <= min(max(len(numbers) // 10, 5), 12):
        return Variable(name=name, type="number", states=tuple(map(number_label, distinct)))
    if isinstance(bins, Cuts):
        cuts = bins.points
    else:
        cuts = quantile_cuts(numbers, bins.count if bins else 3 if len(numbers) < 1000 else 5)
    return Variable(name=name, type="number", states=bin_labels(cuts), cuts=cuts)


def encode(variables: Sequence[Variable], rows: pl.DataFrame) -> Codes:
    """Each cell as the number of its state, or `GAP`, or `UNKNOWN`."""
    coded = rows.select(_coded(each, rows[each.name].dtype).alias(each.name) for each in variables)
    return np.array(coded.to_numpy().T, order="C")


def _coded(variable: Variable, dtype: pl.DataType) -> pl.Expr:
    column = pl.col(variable.name)
    if variable.cuts:
        code = pl.lit(pl.Series(variable.cuts)).search_sorted(column.cast(pl.Float64), side="left")
    elif variable.type == "number":
        numbers = [float(state) for state in variable.states]
        code = column.cast(pl.Float64).replace_strict(numbers, range(len(numbers)), default=None)
    elif dtype == pl.Boolean and variable.type == "boolean":
        return column.cast(pl.Int16).fill_null(GAP)
    else:
        code = column.cast(pl.String).cast(pl.Enum(variable.states), strict=False).to_physical()
    return (
        pl.when(column.is_null()).then(GAP).otherwise(code.cast(pl.Int16).fill_null(UNKNOWN)).cast(pl.Int16)
    )


def describe_unknown(variables: Sequence[Variable], rows: pl.DataFrame, codes: Codes) -> str | None:
    unknown = codes == UNKNOWN
    if not unknown.any():
        return None
    examples = [
        f'"{rows[variable.name][int(cells.argmax())]}" in `{variable.name}`'
        for variable, cells in zip(variables, unknown, strict=True)
        if cells.any()
    ]
    values = counted(int(unknown.sum()), "value")
    return f"{values} that the network has no state for ({', '.join(examples[:5])})"
