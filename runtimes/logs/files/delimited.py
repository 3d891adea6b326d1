"""Reads CSV and its kin. Every cell stays text."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import BinaryIO

import polars as pl

from ...errors import DataError
from ...models.log_options import FileOptions
from .headers import SAMPLE_ROWS, clean_headers, header_position, table_below
from .limits import MAX_LINE, require_modest_table, too_long
from .raw import LINE, Raw

# Commas come last, since they also occur inside numbers.
SEPARATORS = "\t;|,"
_HEAD_BYTES = 2 * MAX_LINE
_BATCH_CELLS = 500_000
_ENCODING_HINT = 'name it in the block, as in `encoding: "cp1252"` or `encoding: "utf-16"`'

Record = tuple[int, int, list[str]]


def delimited_headers(stream: BinaryIO, file: str, options: FileOptions) -> list[str]:
    """Reads only the start of the file."""
    _, records, position = _head(_as_utf8(stream, file, options.encoding, _HEAD_BYTES), file, options)
    return clean_headers(records[position][2], file)


def _head(data: bytes, file: str, options: FileOptions) -> tuple[str, list[Record], int]:
    """The separator, the first records, and the header's place among them."""
    sample = data[:_HEAD_BYTES].decode(errors="ignore")
    separator = options.separator or max(SEPARATORS, key=lambda each: _regularity(sample, each))
    records = list(islice(_records(io.StringIO(sample), separator), SAMPLE_ROWS))
    if not any(cell.strip() for _, _, cells in records for cell in cells):
        raise DataError(f"`{file}` is empty")
    return separator, records, header_position([cells for _, _, cells in records])


def read_delimited(stream: BinaryIO, file: str, options: FileOptions) -> Raw:
    data = _as_utf8(stream, file, options.encoding)
    separator, records, position = _head(data, file, options)
    _, header_end, headers = records[position]
    # A separator at the end of each row adds an empty field.
    spare = any(len(cells) > len(headers) and not "".join(cells[len(headers) :]) for _, _, cells in records)
    width = len(headers) + spare
    lines = data.count(b"\n") + 1
    require_modest_table(lines, width, len(data), file)
    body = _body(data, separator, header_end, width, file)
    last_line = data[data.rfind(b"\n") + 1 :].decode().strip(" ")
    del data
    is_short = last_line and '"' not in last_line and last_line.count(separator) < len(headers) - 1
    if is_short and all(len(cells) >= len(headers) for _, _, cells in records[position:-1] if cells):
        raise DataError(f"{file}:{lines}: the file is cut short in the middle of a row")
    if spare and (filled := body.filter(pl.nth(width - 1).str.strip_chars() != "")).height:
        raise _too_wide(file, filled[LINE][0], width, len(headers))
    titles = sum(any(cells) for _, _, cells in records[:position])
    raw = table_below([*headers, *[""] * spare], body, file, titles)
    raw.decimal_point = separator == ","
    return raw


def _as_utf8(stream: BinaryIO, file: str, encoding: str, enough: float = math.inf) -> bytes:
    """With plain line ends, and no byte order mark."""
    data = io.BytesIO()
    line_length = 0
    try:
        with io.TextIOWrapper(stream, encoding) as decoded:
            while data.tell() < enough and (text := decoded.read(MAX_LINE)):
                if "\x00" in text:
                    message = f"`{file}` is not text in the encoding {encoding}"
                    raise DataError(message, _ENCODING_HINT, option="encoding")
                if line_length + len(text.partition("\n")[0]) > MAX_LINE:
                    raise too_long("line", file, data.getvalue().count(b"\n") + 1)
                line_length = len(text) - 1 - text.rfind("\n") + (0 if "\n" in text else line_length)
                data.write((text if data.tell() else text.removeprefix("\ufeff")).encode())
    except UnicodeError:
        message = f"`{file}` is not in the encoding {encoding}"
        raise DataError(message, _ENCODING_HINT, option="encoding") from None
    return data.getvalue()


def _records(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[Record]:
    """Each record with its first and last line."""
    csv.field_size_limit(16 * MAX_LINE)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 0
    for cells in reader:
        yield line + 1, reader.line_num, cells
        line = reader.line_num


def _regularity(sample: str, separator: str) -> tuple[float, int]:
    widths = Counter(
        len(cells) for _, _, cells in islice(_records(io.StringIO(sample), separator), SAMPLE_ROWS) if cells
    )
    # Title lines and short rows have fewer fields, but under a wrong separator most lines have just one.
    split = sum(count for width, count in widths.items() if width > 1)
    width = max((width for width in widths if width > 1), key=lambda width: (widths[width], width), default=0)
    return ((split + widths[width]) / widths.total(), width) if 2 * split >= widths.total() > 0 else (0, 0)


def _body(data: bytes, separator: str, skip: int, width: int, file: str) -> pl.DataFrame:
    schema = {f"cell_{number}": pl.String for number in range(width)}
    has_quotes = b'"' in data
    # Polars is quick, but takes a quote in the middle of a field, as in `5" disk`, for the start of a text.
    if not has_quotes or _has_regular_quotes(data, separator):
        try:
            body = pl.read_csv(data, has_header=False, separator=separator, skip_lines=skip, schema=schema)
        except pl.exceptions.PolarsError:
            pass
        else:
            line = pl.int_range(skip + 1, skip + 1 + pl.len(), dtype=pl.UInt32)
            if has_quotes and body.height + skip < data.count(b"\n") + (not data.endswith(b"\n")):
                breaks = pl.sum_horizontal(pl.col(schema).str.count_matches("\n", literal=True))
                line += breaks.cum_sum() - breaks
            return body.with_columns(line.alias(LINE))
    rows = _rows(data, separator, skip, width, file)
    batches = iter(lambda: list(islice(rows, _BATCH_CELLS // width)), list[list[str | int]]())
    layout = pl.DataFrame(schema={**schema, LINE: pl.UInt32})
    return pl.concat(
        [layout, *(pl.DataFrame(batch, schema=layout.schema, orient="row") for batch in batches)]
    )


def _has_regular_quotes(data: bytes, separator: str) -> bool:
    edge = rf"\x{ord(separator):02x}"
    field = rf'(?:"(?:[^"]|"")*"|[^"{edge}\n]*)'
    return pl.Series([data]).cast(pl.String).str.contains(rf"\A{field}(?:[{edge}\n]{field})*\z").item()


def _rows(data: bytes, separator: str, skip: int, width: int, file: str) -> Iterator[list[str | int]]:
    """Each row's cells and then its line. This is slower than Polars, but can say what is wrong."""
    padding = re.compile(rf'" +(?={re.escape(separator)}|$)')
    lines = (padding.sub('"', line.decode()) for line in islice(io.BytesIO(data), skip, None))
    last = 0
    try:
        for first, last, cells in _records(lines, separator, strict=True):  # noqa: B007
            if "".join(cells[width:]).strip():
                raise _too_wide(file, skip + first, len(cells), width)
            if cells:
                yield [*cells[:width], *[""] * (width - len(cells)), skip + first]
    except csv.Error:
        message = f"{file}:{skip + last + 1}: a quote is not closed at the end of its field"
        hint = 'the file may be cut short; write a quote inside a quoted field as ""'
        raise DataError(message, hint) from None


def _too_wide(file: str, line: int, fields: int, headers: int) -> DataError:
    return DataError(
        f"{file}:{line}: this row has {fields} fields, but the header has {headers}",
        "put quotes around a value that holds the separator, or set `separator`",
        option="separator",
    )
