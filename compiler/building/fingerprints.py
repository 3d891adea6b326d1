"""What each block's result depends on. Where in a spec something stands is no part of it."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from ... import grammar, runtimes, templates
from ...runtimes.paths import matching_files
from ...runtimes.wording import listing
from ..ir import Block
from ..plan import Plan

# The libraries whose versions can change a result.
LIBRARIES = ("caseloom", "polars", "numpy", "scikit-learn", "pm4py", "numba", "lightgbm", "torch")
Parts = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Fingerprint:
    # By name: hashes of the `software`, the `options` and the `files`, and the keys of the `inputs`.
    parts: Parts

    @property
    def key(self) -> str:
        return digest(self.parts)

    def change_since(self, earlier: Parts) -> str | None:
        """In words, or None if there is none."""
        for group, now in self.parts.items():
            before = earlier.get(group, {})
            if changed := [name for name in {**now, **before} if now.get(name) != before.get(name)]:
                return "the software changed" if group == "software" else f"{listing(changed, 3)} changed"
        return None


def fingerprints(plan: Plan) -> dict[str, Fingerprint]:
    found: dict[str, Fingerprint] = {}
    for block in (step.block for step in plan.steps):
        options = block.options.model_dump(mode="json") | {"from": (block.kind, block.form, block.source)}
        found[block.name] = Fingerprint(
            {
                "software": {**library_versions(), "source": _source_stamp()},
                "options": {name: digest(value) for name, value in options.items()},
                "files": file_hashes(block),
                "inputs": {name: found[name].key for name in block.inputs},
            }
        )
    return found


def file_hashes(block: Block) -> dict[str, str]:
    paths = matching_files(block.source or "") if block.form == "file" else []
    return {path.as_posix(): file_hash(path) for path in paths}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def file_hash(path: Path) -> str:
    """Empty for a file that cannot be read. Whoever needs the file says why."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def hashes_under(folder: Path) -> Mapping[str, str]:
    return {name: file_hash(folder / name) for name in files_under(folder)}


def files_under(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


@cache
def library_versions() -> dict[str, str]:
    return {name: each.version for name in LIBRARIES for each in metadata.distributions(name=name)}


@cache
def _source_stamp() -> str:
    """Two commits can have one version number."""

    def stamps(folder: Path) -> Iterator[tuple[str, int, int]]:
        for path in sorted(folder.iterdir()):
            if path.suffix:
                yield path.name, (status := path.stat()).st_size, status.st_mtime_ns
            elif path.name != "__pycache__" and path.is_dir():
                yield from stamps(path)

    folders = [
        Path(__file__).parents[1],
        *(Path(each.__path__[0]) for each in (grammar, runtimes, templates)),
    ]
    return digest([stamp for folder in folders for stamp in stamps(folder)])
