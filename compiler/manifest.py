"""The manifest: what a build was made from, and what it wrote."""

import hashlib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any, cast

from ..runtimes.logs.sources import matching_files
from ..runtimes.storage import FORMAT
from .expectations import Verdict
from .plan import Plan

# The libraries whose versions can change a result.
LIBRARIES = ("caseloom", "polars", "numpy", "scikit-learn", "pm4py", "numba", "lightgbm", "torch")


def manifest(plan: Plan, specs: list[Path], verdicts: list[Verdict]) -> dict[str, Any]:
    data = [step.block.source or "" for step in plan.steps if step.block.form == "file"]
    files = [*specs, *(path for pattern in data for path in matching_files(pattern))]
    return {
        "format": FORMAT,
        "status": "passed" if all(verdict.holds for verdict in verdicts) else "failed",
        "expectations": [{"expect": verdict.text, "holds": verdict.holds} for verdict in verdicts],
        "inputs": {path.as_posix(): f"sha256:{file_hash(path)}" for path in files},
        "seeds": dict(
            seed
            for step in plan.steps
            for seed in _seeds(step.block.name, step.options.model_dump(mode="json"))
        ),
        "libraries": dict(_versions()),
    }


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _seeds(path: str, options: object) -> Iterator[tuple[str, object]]:
    if isinstance(options, dict):
        for name, value in cast(dict[str, object], options).items():
            if name == "seed" and isinstance(value, int):
                yield path, value
            yield from _seeds(f"{path}.{name}", value)


def _versions() -> Iterator[tuple[str, str]]:
    for name in LIBRARIES:
        for installed in metadata.distributions(name=name):
            yield name, installed.version
