"""Replaces a build's output only once all of it is written, and deletes only files that builds wrote."""

import ctypes
import json
import os
import shutil
import sys
from collections.abc import Collection, Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from ...runtimes import progress
from ...runtimes.writing import write_json
from ..diagnostics import Code, error
from .fingerprints import files_under

MANIFEST = "manifest.json"
_LOCK, _STAGE, _READY = ".lock", ".staging", ".ready"
_AT_WORKING_DIRECTORY, _RENAME_EXCHANGE = -100, 2


@contextmanager
def staging(out: Path) -> Generator[Path]:
    """An empty folder on the same file system as `out`, which no other build may write in meanwhile."""
    is_new = not out.exists()
    try:
        out.mkdir(parents=True, exist_ok=True)
        progress.report(f"waiting for another build into {out}", 0)
        with FileLock(out / _LOCK):
            _move_in(out)
            _clear_up(out)
            (out / _STAGE).mkdir(parents=True)
            try:
                yield out / _STAGE
            finally:
                _clear_up(out)
                if is_new and files_under(out) == [_LOCK]:
                    shutil.rmtree(out, ignore_errors=True)
    except OSError as failure:
        where = failure.filename2 or failure.filename
        is_outside = where and not Path(where).absolute().is_relative_to(out.absolute())
        message = f"cannot write to `{where if is_outside else out}`: {failure.strerror or failure}"
        raise error(Code.OUTPUT, None, message, "an earlier build's output is as it was") from failure


def earlier_files(out: Path) -> list[str]:
    """Those that the last build wrote, and that are still there."""
    try:
        names: list[str] = json.loads((out / MANIFEST).read_bytes())["files"]
        root = out.resolve()
        return [name for name in names if root in (out / name).resolve().parents and (out / name).is_file()]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []


def publish(stage: Path, out: Path, manifest: dict[str, Any], inputs: Collection[str]) -> None:
    """Makes the staged files the output. `inputs` are the files that the build read."""
    staged, earlier = files_under(stage), earlier_files(out)
    read = {Path(name).resolve() for name in inputs}
    for name in (*staged, MANIFEST):
        if (out / name).resolve() in read:
            message = f"the build would overwrite `{out / name}`, which it reads"
            raise error(
                Code.OUTPUT, None, message, "copy that file elsewhere, or choose another folder with `-o`"
            )
    written = [name for name in earlier if (out / name).resolve() not in read]
    write_json(stage / MANIFEST, manifest | {"files": staged})
    if not (_holds_only(out, {*written, MANIFEST, _LOCK}) and _exchanged(stage, out.resolve())):
        for name in staged:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            if (out / name).is_dir():
                raise error(Code.OUTPUT, None, f"cannot write `{out / name}`: it is a folder")
        write_json(stage / _READY, sorted(set(written) - set(staged)))
        stage.rename(out / _READY)
        _move_in(out)


def _holds_only(out: Path, names: set[str]) -> bool:
    folders = {folder.as_posix() for name in names for folder in Path(name).parents}
    found = (path.relative_to(out).as_posix() for folder in folders for path in (out / folder).glob("*"))
    return not Path.cwd().is_relative_to(out.resolve()) and set(found) <= {*names, *folders, _STAGE}


def _exchanged(stage: Path, out: Path) -> bool:
    """Linux swaps two folders in one step, unless `out` is a mount point or its parent is closed to us."""
    exchange = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if exchange is None:
        return False
    try:
        os.link(out / _LOCK, stage / _LOCK)
        shutil.copymode(out, stage)
        beside = stage.rename(_beside(out))
    except OSError:
        return False
    here = _AT_WORKING_DIRECTORY
    if exchange(here, os.fsencode(beside), here, os.fsencode(out), _RENAME_EXCHANGE):
        beside.rename(stage)
        return False
    return True


def _move_in(out: Path) -> None:
    """Moves a complete output in file by file. If that is cut short, the next build goes on with it."""
    ready = out / _READY
    if (ready / MANIFEST).is_file():
        for name in set(files_under(ready)) - {MANIFEST, _READY, _LOCK}:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (ready / name).replace(out / name)
        for name in json.loads((ready / _READY).read_bytes()):
            (out / name).unlink(missing_ok=True)
            for folder in Path(name).parents[:-1]:
                with suppress(OSError):
                    (out / folder).rmdir()
        (ready / MANIFEST).replace(out / MANIFEST)
    shutil.rmtree(ready, ignore_errors=True)


def _beside(out: Path) -> Path:
    return out.parent / f".{out.name}{_STAGE}"


def _clear_up(out: Path) -> None:
    for folder in (out / _STAGE, _beside(out.resolve())):
        shutil.rmtree(folder, ignore_errors=True)
