"""Writes the files of a build."""

import json
import os
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

# A spreadsheet takes text that starts like this for a formula, unless an apostrophe stands before it.
FORMULA_START = r"(?:\s*[=+\-@]|[\t\r])"


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: object, *, indent: int | None = 2) -> None:
    write_text(path, json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False) + "\n")


@contextmanager
def replacing(path: Path) -> Generator[Path]:
    """A draft to write, which then takes the file's place whole, or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
