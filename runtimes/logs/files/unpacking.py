"""Opens a user's file, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ...errors import DataError
from .limits import require_modest_unpacking


@contextmanager
def unpacked(path: Path, file: str) -> "Generator[io.BufferedReader[Any]]":
    """`file` is what messages call it. Whatever goes wrong in reading it is a `DataError`."""
    try:
        with path.open("rb") as packed:
            yield io.BufferedReader(_Unpacking(packed, file)) if file.lower().endswith(".gz") else packed
    except gzip.BadGzipFile:
        raise DataError(f"`{file}` is not a gzip file, or is damaged") from None
    except (EOFError, zlib.error):
        raise DataError(f"`{file}` is cut short or damaged") from None
    except OSError as failure:
        raise DataError(f"cannot read `{file}`: {failure.strerror or failure}") from None


class _Unpacking(io.RawIOBase):
    """A gzipped file's content, up to the limit."""

    def __init__(self, packed: BinaryIO, file: str) -> None:
        self.packed, self.file = packed, file
        self.unpacked = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self.unpacked.readinto(buffer)
        require_modest_unpacking(self.unpacked.tell(), self.packed.tell(), self.file, "unpack it first")
        return count
