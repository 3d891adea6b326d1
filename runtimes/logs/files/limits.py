"""The limits on users' files. Each keeps a small or broken file from filling the memory."""

from ...errors import LimitError

MAX_COLUMNS = 2_000
MAX_XML_DEPTH = 100
# Of one line of a text file, or one tag of an XES file.
MAX_LINE = 1_000_000
# Past the free size, a file may grow only so many times over when it is unpacked or laid out as a table.
MAX_GROWTH = 200
FREE_BYTES = 64_000_000
FREE_CELLS = 20_000_000


def require_few_columns(count: int, file: str) -> None:
    if count > MAX_COLUMNS:
        raise LimitError(f"`{file}` has more than {MAX_COLUMNS:,} columns")


def require_modest_unpacking(unpacked: int, packed: int, file: str, hint: str) -> None:
    if unpacked > max(FREE_BYTES, MAX_GROWTH * packed):
        raise LimitError(f"`{file}` unpacks to more than {MAX_GROWTH} times its size", hint)


def require_modest_table(rows: int, columns: int, held: int, file: str) -> None:
    """`held` counts the values that the file has, or else its bytes."""
    require_few_columns(columns, file)
    if rows * columns > max(FREE_CELLS, MAX_GROWTH * held):
        raise LimitError(
            f"`{file}` would make a table of {rows:,} rows and {columns:,} columns, "
            f"more than {MAX_GROWTH} times what it holds",
            "remove stray cells and columns that are nearly empty",
        )


def too_long(what: str, file: str, line: int) -> LimitError:
    return LimitError(f"{file}:{line}: this {what} is longer than {MAX_LINE:,} characters")
