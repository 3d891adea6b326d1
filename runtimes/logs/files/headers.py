"""Finds the header among a sheet's first rows, and turns the rows below it into a table."""

import re
import unicodedata
from collections.abc import Collection, Sequence

import polars as pl

from ...models.names import match_name, unused
from ...wording import counted
from ..columns import HIDDEN, is_pattern
from ..values.text import is_present
from .limits import require_few_columns
from .raw import LINE, Raw

SAMPLE_ROWS = 200
_UNIT_ROWS = 20
_NUMERIC = re.compile(r"\W*\d[\d\W]*")
_FOOTER = re.compile(r"(?:(?:grand )?total[es]?|sum|summe|gesamt|totaal):?|```", re.IGNORECASE)


def header_position(rows: Sequence[Sequence[str | None]]) -> int:
    """Title rows are those that fill few of the table's columns."""
    filled = [[cell for cell in row if cell and cell.strip()] for row in rows]
    widths = sorted(len(cells) for cells in filled if cells)
    usual = widths[len(widths) // 2] if widths else 0
    for position, cells in enumerate(filled):
        below = next((each for each in filled[position + 1 :] if each), list[str]())
        is_title = 2 * len(cells) <= usual or (cells and cells[0].startswith("#") and len(cells) < usual)
        # A wide title stops short of the table's last column, and a row of names follows it.
        stops_short = len(below) > len(cells) and not any(
            (cell or "").strip() for cell in rows[position][len(cells) :]
        )
        if (
            cells
            and not is_title
            and not (stops_short and not any(re.match(r"[-+ ]*\d", cell) for cell in below))
        ):
            return position
    return 0


def clean_headers(headers: Sequence[str | None], file: str) -> list[str]:
    require_few_columns(len(headers), file)
    names: dict[str, None] = {}
    for position, header in enumerate(headers, start=1):
        name = " ".join(unicodedata.normalize("NFC", header or "").replace(HIDDEN, "").split())
        name = f"({name})" if is_pattern(name) else name
        names[unused(name or f"column_{position}", names)] = None
    return list(names)


def respelled(headers: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """The known spelling of each header that differs from one only in letter case or spaces."""
    free = [name for name in known if name not in headers]
    spelled = {name: found for name in headers if name not in known and (found := match_name(name, free))}
    return {old: new for new, old in {new: old for old, new in reversed(spelled.items())}.items()}


def table_below(headers: Sequence[str | None], body: pl.DataFrame, file: str, titles: int) -> Raw:
    """`body` has a column of text for each header, and the line numbers."""
    names = clean_headers(headers, file)
    cells = [each for each in body if each.name != LINE]
    written = [(header or "").strip() for header in headers]
    notes = [f"left out {counted(titles, 'line')} above the header of `{file}`"] if titles else []
    empty = _rows_holding(cells, [""] * len(cells))
    repeats = _rows_holding(cells, written) if len(cells) > 1 else empty.clear()
    if len(repeats):
        notes.append(f"left out {counted(len(repeats), 'repeated header')} in `{file}`")
    kept = [
        cell.alias(name)
        for cell, header, name in zip(cells, written, names, strict=True)
        if header or len(_rows_holding([cell], [""])) < len(cell)
    ]
    rows = pl.DataFrame([*kept, body[LINE]])
    if len(empty) or len(repeats):
        rows = rows.filter(
            pl.repeat(True, rows.height, eager=True).scatter(pl.concat([empty, repeats]), False)
        )
    return Raw(_without_margins(rows, file, notes), [file], notes=notes)


def _without_margins(rows: pl.DataFrame, file: str, notes: list[str]) -> pl.DataFrame:
    """Leaves out a row of units below the header, and a row of totals at the end."""
    if rows.height < 3 or rows.width < 3:
        return rows
    first, *below = ([(cell or "").strip() for cell in row[:-1]] for row in rows.head(_UNIT_ROWS).rows())
    is_numeric = [
        any(cells) and all(_NUMERIC.fullmatch(each) for each in cells if each)
        for cells in zip(*below, strict=True)
    ]
    units = pl.Series([cell for cell in first if cell], dtype=pl.String)
    over_numbers = all(numeric for cell, numeric in zip(first, is_numeric, strict=True) if cell)
    # A dash stands for no unit, or for no value. It is a unit if the row lacks what every other row has.
    lacks_label = any(not cell and all(cells) for cell, *cells in zip(first, *below, strict=True))
    is_unit = is_present(units) | ((units == "-") & lacks_label)
    if over_numbers and (is_unit & ~units.str.contains(r"^\W*\d")).all():
        notes.append(f"left out the row of units at {file}:{rows[LINE][0]}")
        rows = rows.slice(1)
    (column, label), *others = [
        (at, cell.strip()) for at, cell in enumerate(rows.row(-1)[:-1]) if cell and cell.strip()
    ] or [(0, "")]
    is_footer = _FOOTER.fullmatch(label) and all(_NUMERIC.fullmatch(cell) for _, cell in others)
    if is_footer and len(_rows_holding([rows.to_series(column)], [label])) == 1:
        notes.append(f'left out the row "{label}" at {file}:{rows[LINE][-1]}')
        rows = rows.head(-1)
    return rows


def _rows_holding(columns: list[pl.Series], texts: list[str]) -> pl.Series:
    """The numbers of the rows with just these cells. The first column rules out nearly all."""
    rows = None
    for column, text in zip(columns, texts, strict=True):
        cells = column if rows is None else column.gather(rows)
        matches = cells.str.contains(rf"^\s*{pl.escape_regex(text)}\s*$").fill_null(not text)
        rows = matches.arg_true() if rows is None else rows.filter(matches)
        if rows.is_empty():
            break
    assert rows is not None
    return rows
