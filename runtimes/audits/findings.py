"""The table of findings."""

from collections.abc import Sequence

import polars as pl

from ..wording import in_series

COLUMNS = {
    "case": pl.String,
    "position": pl.Int64,
    "kind": pl.String,
    "expected": pl.String,
    "actual": pl.String,
    "rule": pl.String,
    "anomaly": pl.Float64,
    "reason": pl.String,
}


def findings_in(cases: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """`rows` name their cases by `row`. They get every column, and the case's `number` in the whole log."""
    named = rows.hstack(cases.select("case", "number")[rows["row"]])
    return named.select(
        "number",
        *(
            (pl.col(name) if name in named.columns else pl.lit(None)).cast(dtype).alias(name)
            for name, dtype in COLUMNS.items()
        ),
    )


def either(names: Sequence[str], most: int = 6) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"one of {len(names) - most + 1} others"]
    return in_series(names, "or")
