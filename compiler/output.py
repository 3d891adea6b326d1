"""Replaces a build's output only once all of it is written, and touches only files that builds wrote."""

import json
import shutil
import tempfile
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..runtimes.storage import write_json
from .diagnostics import Code, error

MANIFEST = "manifest.json"


@contextmanager
def staging(out: Path) -> Generator[Path]:
    """A scratch folder on the same file system as `out`."""
    is_new = not out.exists()
    try:
        out.mkdir(parents=True, exist_ok=True)
        stage = Path(tempfile.mkdtemp(prefix=".staging-", dir=out))
        try:
            yield stage
        finally:
            shutil.rmtree(stage)
            if is_new and not any(out.iterdir()):
                out.rmdir()
    except OSError as failure:
        raise error(Code.OUTPUT, None, f"cannot write to `{out}`: {failure.strerror or failure}") from failure


def publish(stage: Path, out: Path, manifest: dict[str, Any], keep: set[str]) -> None:
    """Moves the staged files into `out`. Earlier files stay only in the folders named in `keep`."""
    staged = sorted(path.relative_to(stage).as_posix() for path in stage.rglob("*") if path.is_file())
    earlier = _files_written(out)
    kept = [name for name in earlier if name.partition("/")[0] in keep]
    write_json(stage / MANIFEST, manifest | {"files": sorted({*staged, *kept})})
    for name in staged:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
    for name in (*staged, MANIFEST):
        (stage / name).replace(out / name)
    for name in set(earlier) - {*staged, *kept}:
        (out / name).unlink(missing_ok=True)
        for folder in Path(name).parents[:-1]:
            with suppress(OSError):
                (out / folder).rmdir()


def _files_written(out: Path) -> list[str]:
    try:
        names: list[str] = json.loads((out / MANIFEST).read_bytes())["files"]
        return [name for name in names if out.resolve() in (out / name).resolve().parents]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []
