"""Keeps what blocks made, for the next build into the same folder.

It holds copies of the data, so it lies apart from the output, which people publish, in a folder that only
its owner can enter. It goes when the output folder goes.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from ...runtimes.writing import replacing, write_json, write_text
from .fingerprints import digest, hashes_under

_RECORD, _OWNER = "record.json", "output-folder.txt"


class Cache:
    """Named slots. Each has files and facts, and opens only if none of them is damaged."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def files(self, slot: str) -> Path:
        return self._folder / digest(slot)[:24] / "files"

    def get(self, slot: str) -> dict[str, Any] | None:
        try:
            facts, seal = json.loads(self.files(slot).with_name(_RECORD).read_bytes())
        except (OSError, ValueError, TypeError):
            return None
        return facts if seal == self._seal(slot, facts) else None

    def put(self, slot: str, facts: dict[str, Any], write: Callable[[Path], object]) -> None:
        files = self.files(slot)
        shutil.rmtree(files.parent, ignore_errors=True)
        files.mkdir(parents=True)
        write(files)
        write_json(files.with_name(_RECORD), [facts, self._seal(slot, facts)], indent=None)

    def made(self, slot: str, key: str, write: Callable[[Path], object]) -> Path:
        """The folder with the files for this key, written now if need be."""
        if self.get(slot) != {"key": key}:
            self.put(slot, {"key": key}, write)
        return self.files(slot)

    def keep_only(self, slots: list[str]) -> None:
        kept = {self._folder / _OWNER, *(self.files(slot).parent for slot in slots)}
        for path in set(self._folder.iterdir()) - kept:
            shutil.rmtree(path, ignore_errors=True)

    def _seal(self, slot: str, facts: object) -> str:
        return digest([facts, hashes_under(self.files(slot))])


def _root() -> Path:
    return Path(os.environ.get("CASELOOM_CACHE") or platformdirs.user_cache_dir("caseloom"))


def forget_deleted_outputs() -> None:
    for owner in _root().glob(f"*/{_OWNER}"):
        # Another build may be removing it too.
        with suppress(OSError):
            if not Path(owner.read_text("utf-8", "replace").replace("\0", "")).exists():
                shutil.rmtree(owner.parent)


@contextmanager
def cache_for(out: Path, *, fresh: bool) -> Generator[Cache]:
    """With no home folder to write in, as in many containers, the cache lasts for this build."""
    folder = _root() / digest(str(out.resolve()))[:24]
    try:
        if fresh:
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(folder / _OWNER) as draft:
            write_text(draft, str(out.resolve()))
    except OSError:
        folder = None
    if folder:
        yield Cache(folder)
        return
    with tempfile.TemporaryDirectory() as scratch:
        yield Cache(Path(scratch))
