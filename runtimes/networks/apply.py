"""Fills the gaps in new rows."""

import numpy as np
import polars as pl

from ..errors import DataError
from ..logs import Dataset, reread_dataset
from ..logs.files.sources import Source
from ..logs.values.numbers import narrowed
from ..logs.values.text import as_text
from ..models.log_options import DatasetOptions, DatasetReading
from ..models.names import match_name
from ..models.networks import Variable
from ..notes import remark
from ..wording import counted, listing
from .arrays import GAP, Codes
from .gaps import GapInference, distinct_records
from .network import BayesianNetwork
from .states import find_state
from .variables import UNKNOWN, describe_unknown, encode


def fill_gaps(network: BayesianNetwork, data: Source) -> pl.DataFrame:
    """Each gap gets the state that is most probable given the rest of its row."""
    dataset = reread_dataset(data, network.reading or _plain_reading(network), needed=network.names)
    rows, variables = dataset.rows, network.variables
    codes = _encode_new(network, rows)
    if (codes == GAP).all():
        raise DataError(
            "the data has no value for any variable of the network", f"it has {listing(network.names)}"
        )
    if unknown := describe_unknown(variables, rows, codes):
        remark(f"kept, but did not use, {unknown}")
    distinct, places, _ = distinct_records(np.maximum(codes, GAP))
    inferred = GapInference(network.parents, network.sizes, distinct).infer(network.tables)
    if len(impossible := np.flatnonzero(np.isinf(inferred.likelihoods[places]))):
        remark(
            f"filled no gap in {counted(len(impossible), 'row')} that the network takes to be impossible; "
            f"the first is row {impossible[0] + 1}"
        )
    filled = {
        variable.name: _filled(variable, rows[variable.name], best)
        for variable, best in zip(variables, inferred.best[places].T, strict=True)
    }
    keeps_booleans = _boolean_columns(data)
    columns = (filled.get(name, rows[name]) for name in dataset.columns)
    return pl.DataFrame(
        [
            each if match_name(each.name, keeps_booleans) else _spelled(each, dataset, network)
            for each in columns
        ]
    )


def _plain_reading(network: BayesianNetwork) -> DatasetReading:
    types = {each.name: "number" if each.cuts else "text" for each in network.variables}
    return DatasetReading.model_validate({"options": DatasetOptions(), "types": types})


def _encode_new(network: BayesianNetwork, rows: pl.DataFrame) -> Codes:
    """New text may spell a state in another letter case."""
    codes = encode(network.variables, rows)
    for variable, coded in zip(network.variables, codes, strict=True):
        if len(strays := np.flatnonzero(coded == UNKNOWN)) and rows[variable.name].dtype == pl.String:
            values = rows[variable.name].gather(strays)
            found = {value: find_state(variable, value) for value in values.unique()}
            coded[strays] = values.replace_strict(found, return_dtype=pl.Int16).fill_null(UNKNOWN).to_numpy()
    return codes


def _filled(variable: Variable, values: pl.Series, best: Codes) -> pl.Series:
    if not values.has_nulls():
        return values
    states = pl.Series(variable.states)
    if variable.type == "boolean":
        states, values = pl.Series([False, True]), values.cast(pl.Boolean)
    elif variable.cuts:
        # A bin is no number, so the column becomes text.
        values = as_text(values)
    elif variable.type == "number":
        both = narrowed(pl.concat([states.cast(pl.Float64), values.cast(pl.Float64)]))
        states = both.head(len(states))
    chosen = states.gather(pl.Series(best).replace(GAP, None))
    return values.cast(states.dtype).zip_with(values.is_not_null(), chosen)


def _boolean_columns(data: Source) -> list[str]:
    """The columns that a frame holds as booleans, and not as text."""
    if isinstance(data, pl.DataFrame):
        return [name for name, dtype in data.schema.items() if dtype == pl.Boolean]
    dtypes = getattr(data, "dtypes", {})
    return [str(name) for name, dtype in dtypes.items() if str(dtype).startswith("bool")]


def _spelled(values: pl.Series, dataset: Dataset, network: BayesianNetwork) -> pl.Series:
    """Booleans as the new data spells them, or else as the network does."""
    if values.dtype != pl.Boolean:
        return values
    own = next((each.states for each in network.variables if each.name == values.name), ("false", "true"))
    spellings = {False: own[0], True: own[1]} | dataset.spellings.get(values.name, {})
    return values.replace_strict(spellings, return_dtype=pl.String)
