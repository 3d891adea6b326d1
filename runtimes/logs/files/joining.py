"""Makes one table of the files that a pattern names."""

from dataclasses import dataclass
from itertools import accumulate

import polars as pl

from ...errors import DataError
from ...wording import listing
from ..values.text import as_text
from .headers import respelled
from .limits import require_modest_table
from .raw import FILE, LINE, ROW, Raw


@dataclass(frozen=True)
class Fitting:
    """How one file's rows fit into the joined table."""

    number: int
    first_row: int
    spelled: dict[str, str]
    schema: dict[str, pl.DataType]

    def fit(self, rows: pl.DataFrame) -> pl.DataFrame:
        rows = rows.rename(self.spelled)
        columns = [
            (rows[name] if rows[name].dtype == dtype else _cast(rows[name], dtype))
            if name in rows.columns
            else pl.repeat(None, rows.height, dtype=dtype, eager=True).alias(name)
            for name, dtype in self.schema.items()
        ]
        return pl.DataFrame([*columns, rows[LINE].cast(pl.UInt32)]).with_columns(
            pl.repeat(self.number, rows.height, dtype=pl.UInt32).alias(FILE),
            pl.int_range(self.first_row, self.first_row + rows.height).alias(ROW),
        )


def _cast(values: pl.Series, dtype: pl.DataType) -> pl.Series:
    return as_text(values).alias(values.name) if dtype == pl.String else values.cast(dtype)


def join(files: list[Raw], heights: list[int]) -> tuple[Raw, list[Fitting]]:
    """The joined table with no rows. It looks only at the files' columns."""
    if not sum(heights):
        raise DataError(f"`{files[0].files[0]}` has no rows below its header")
    dtypes: dict[str, list[pl.DataType]] = {}
    spellings: list[dict[str, str]] = []
    for file in files:
        spellings.append(respelled(file.columns, dtypes))
        for name in file.columns:
            dtypes.setdefault(spellings[-1].get(name, name), []).append(file.frame[name].dtype)
    held = sum(height * len(file.columns) for file, height in zip(files, heights, strict=True))
    require_modest_table(sum(heights), len(dtypes), held, files[0].files[0])
    is_xes = all(file.is_xes for file in files)
    notes = [note for file in files for note in file.notes]
    if not is_xes and (partial := [name for name, found in dtypes.items() if len(found) < len(files)]):
        notes.append(f"not every file has {listing(partial)}; the values there are missing")
    schema = {name: _common(set(found) - {pl.Null()}) for name, found in dtypes.items()}
    fittings = [
        Fitting(number, end - heights[number], spellings[number], schema)
        for number, end in enumerate(accumulate(heights))
    ]
    joined = Raw(
        fittings[0].fit(files[0].frame.clear()),
        [file.files[0] for file in files],
        decimal_point=all(file.decimal_point for file in files),
        is_xes=is_xes,
        case_columns=list(dict.fromkeys(name for file in files for name in file.case_columns)),
        classifier=files[0].classifier,
        notes=notes,
    )
    return joined, fittings


def _common(dtypes: set[pl.DataType]) -> pl.DataType:
    """A column that files hold in different types becomes text, and is typed by its values."""
    return dtypes.pop() if len(dtypes) == 1 else pl.String()
