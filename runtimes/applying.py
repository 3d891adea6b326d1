"""Applies a stored model to files, with the choices that only some kinds of model have."""

from pathlib import Path
from typing import Any

import polars as pl

from .errors import ModelError
from .storage import load, read_stored


def apply_stored(
    folder: Path,
    pattern: str,
    *,
    as_of: str | None = None,
    cluster: str | None = None,
    scratch: Path = Path(),
) -> pl.DataFrame:
    """With a cluster, all its workers must see `scratch`."""
    model: Any = load(folder)
    if as_of is not None and (kind := read_stored(folder)[0]) != "predictor":
        raise ModelError(f"`--as-of` is for a predictor, and `{folder}` holds a `{kind}`")
    if cluster is None:
        return model.apply(pattern) if as_of is None else model.apply(pattern, as_of=as_of)

    from .cluster import connect
    from .decisions import DecisionModel
    from .logs.partitions.read import reread_partitioned

    if not isinstance(model, DecisionModel):
        raise ModelError("only a process's `decisions` are applied on a cluster", "leave out `--cluster`")
    with connect(cluster, scratch) as workers:
        path = Path(pattern).absolute()
        return model.apply(reread_partitioned(path, model.reading, workers, workers.scratch, model.columns))
