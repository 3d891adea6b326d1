"""Writes CSV that is safe to open in a spreadsheet."""

from pathlib import Path
from typing import BinaryIO

import polars as pl

from ..writing import FORMULA_START, replacing
from .columns import visible

ISO_TIME = "%Y-%m-%dT%H:%M:%S%.fZ"
# A plain number is harmless.
_NUMBER = r"^[+-]?[0-9]+([.,][0-9]+)?$"


def _as_text(values: pl.Series) -> pl.Series:
    is_formula = values.str.contains(f"^{FORMULA_START}") & ~values.str.contains(_NUMBER)
    return ("'" + values).zip_with(is_formula.fill_null(False), values) if is_formula.any() else values


def write_report(rows: pl.DataFrame, target: Path | BinaryIO) -> None:
    """Text that would start a formula gets an apostrophe in front. A file is replaced whole or not at all."""
    names = visible(rows.columns)
    headers = _as_text(pl.Series(names, dtype=pl.String))
    safe = pl.DataFrame(
        [
            (_as_text(rows[name]) if rows[name].dtype == pl.String else rows[name]).alias(header)
            for name, header in zip(names, headers, strict=True)
        ]
    )
    if not isinstance(target, Path) or (target.exists() and not target.is_file()):
        safe.write_csv(target, datetime_format=ISO_TIME)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as draft:
        safe.write_csv(draft, datetime_format=ISO_TIME)
