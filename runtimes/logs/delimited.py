"""Reads CSV and its kin. Every cell stays text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import polars as pl

from ..errors import DataError
from ..models.log_options import FileOptions
from .headers import SAMPLE_ROWS, header_position, table_below
from .raw import LINE, Raw

# Commas come last, since they also occur inside numbers.
SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 1_000_000
_ENCODING_HINT = 'name it in the block, as in `encoding: "cp1252"` or `encoding: "utf-16"`'


def read_delimited(data: bytes, file: str, options: FileOptions) -> Raw:
    text = _decode(data, file, options.encoding)
    sample = text[:_SAMPLE_CHARACTERS]
    separator = options.separator or max(SEPARATORS, key=lambda each: _regularity(sample, each))
    records = list(islice(_records(sample, separator), SAMPLE_ROWS))
    if not any(cell.strip() for _, _, cells in records for cell in cells):
        raise DataError(f"`{file}` is empty")
    position = header_position([cells for _, _, cells in records])
    _, header_end, headers = records[position]
    # A separator at the end of each row adds an empty field.
    spare = any(len(cells) > len(headers) and not "".join(cells[len(headers) :]) for _, _, cells in records)
    width = len(headers) + spare
    body = _body(text, separator, header_end, width, file)
    last_line = text[text.rfind("\n") + 1 :]
    is_short = last_line and '"' not in last_line and last_line.count(separator) < len(headers) - 1
    if is_short and all(len(cells) >= len(headers) for _, _, cells in records[position:-1] if cells):
        raise DataError(f"{file}:{text.count(chr(10)) + 1}: the file is cut short in the middle of a row")
    if spare and (filled := body.filter(pl.nth(width - 1).str.strip_chars() != "")).height:
        raise _too_wide(file, filled[LINE][0], width, len(headers))
    titles = sum(any(cells) for _, _, cells in records[:position])
    raw = table_below([*headers, *[""] * spare], body, file, titles)
    raw.decimal_point = separator == ","
    return raw


def _decode(data: bytes, file: str, encoding: str) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
    except UnicodeError:
        raise DataError(
            f"`{file}` is not in the encoding {encoding}", _ENCODING_HINT, option="encoding"
        ) from None
    if "\x00" in text:
        raise DataError(f"`{file}` is not text in the encoding {encoding}", _ENCODING_HINT, option="encoding")
    return text


def _records(text: str, separator: str, *, strict: bool = False) -> Iterator[tuple[int, int, list[str]]]:
    """Each record with its first and last line."""
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 0
    for cells in reader:
        yield line + 1, reader.line_num, cells
        line = reader.line_num


def _regularity(sample: str, separator: str) -> tuple[float, int]:
    widths = Counter(len(cells) for _, _, cells in islice(_records(sample, separator), SAMPLE_ROWS) if cells)
    # Title lines and short rows have fewer fields, but under a wrong separator most lines have just one.
    split = sum(count for width, count in widths.items() if width > 1)
    width = max((width for width in widths if width > 1), key=lambda width: (widths[width], width), default=0)
    return ((split + widths[width]) / widths.total(), width) if 2 * split >= widths.total() > 0 else (0, 0)


def _body(text: str, separator: str, skip: int, width: int, file: str) -> pl.DataFrame:
    schema = {f"cell_{number}": pl.String for number in range(width)}
    # Polars is quick, but takes a quote in the middle of a field, as in `5" disk`, for the start of a text.
    if '"' not in text or _has_regular_quotes(text, separator):
        try:
            body = pl.read_csv(
                text.encode(), has_header=False, separator=separator, skip_lines=skip, schema=schema
            ).with_row_index(LINE, offset=skip + 1)
        except pl.exceptions.PolarsError:
            pass
        else:
            if '"' in text:
                breaks = pl.sum_horizontal(pl.col(schema).str.count_matches("\n", literal=True))
                body = body.with_columns(pl.col(LINE) + breaks.cum_sum() - breaks)
            return body.select(*schema, LINE)
    return _body_row_by_row(text, separator, skip, width, file)


def _has_regular_quotes(text: str, separator: str) -> bool:
    edge = re.escape(separator)
    field = rf'(?:"(?:[^"]|"")*"|[^"{edge}\n]*)'
    return pl.Series([text]).str.contains(rf"\A{field}(?:[{edge}\n]{field})*\z").item()


def _body_row_by_row(text: str, separator: str, skip: int, width: int, file: str) -> pl.DataFrame:
    rows: list[list[str | int]] = []
    last = 0
    try:
        for first, last, cells in _records(
            re.sub(rf'" +(?={re.escape(separator)}|\n)', '"', text), separator, strict=True
        ):
            if "".join(cells[width:]).strip() and last > skip:
                raise _too_wide(file, first, len(cells), width)
            if last > skip:
                rows.append([*cells[:width], *[""] * (width - len(cells)), first])
    except csv.Error:
        message = f"{file}:{last + 1}: a quote is not closed at the end of its field"
        raise DataError(
            message, 'the file may be cut short; write a quote inside a quoted field as ""'
        ) from None
    schema = {**{f"cell_{number}": pl.String for number in range(width)}, LINE: pl.UInt32}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _too_wide(file: str, line: int, fields: int, headers: int) -> DataError:
    return DataError(
        f"{file}:{line}: this row has {fields} fields, but the header has {headers}",
        "put quotes around a value that holds the separator, or set `separator`",
        option="separator",
    )
