"""Finds the files that a path names."""

import glob
from pathlib import Path


def matching_files(pattern: str | Path) -> list[Path]:
    """Only `*` is special in a path."""
    if "*" not in str(pattern):
        return [Path(pattern)] if Path(pattern).is_file() else []
    escaped = "*".join(map(glob.escape, str(pattern).split("*")))
    found = map(Path, sorted(glob.glob(escaped)))  # noqa: PTH207
    # Excel keeps a lock file beside an open workbook.
    return [path for path in found if path.is_file() and not path.name.startswith("~$")]
