"""Reads one sheet of a workbook. Every cell becomes text, and is typed like a CSV file's."""

from typing import Any

from ...errors import DataError
from ...models.names import match_name
from ...wording import listing, suggest
from .headers import SAMPLE_ROWS, header_position, table_below
from .raw import LINE, Raw
from .workbook_size import require_modest_workbook, unreadable


class SheetsError(DataError):
    """Several sheets have data."""

    def __init__(self, file: str, heights: dict[str, int]) -> None:
        self.longest = max(heights, key=lambda name: heights[name])
        super().__init__(
            f"`{file}` has the sheets {listing(heights)}", f'choose one: `sheet: "{self.longest}"`'
        )


def read_workbook(data: bytes, file: str, sheet: str | None) -> Raw:
    import fastexcel

    require_modest_workbook(data, file)
    try:
        workbook: Any = fastexcel.read_excel(data)
        names = workbook.sheet_names
        if sheet is not None:
            if not (found := match_name(sheet, names)):
                raise DataError(f"`{file}` has no sheet `{sheet}`", suggest(sheet, names), option="sheet")
            names = [found]
        loaded = [workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        sheets = {
            each.name: each.to_polars()
            for each in loaded
            if each.height and (sheet or each.visible == "visible")
        }
    except fastexcel.FastExcelError:
        raise unreadable(file) from None
    if not sheets:
        raise DataError(f"`{file}` is empty")
    if len(sheets) > 1:
        raise SheetsError(file, {name: cells.height for name, cells in sheets.items()})
    (cells,) = sheets.values()
    rows = cells.head(SAMPLE_ROWS).rows()
    position = header_position(rows)
    body = cells.with_row_index(LINE, offset=1).slice(position + 1)
    return table_below(rows[position], body, file, titles=sum(map(any, rows[:position])))
