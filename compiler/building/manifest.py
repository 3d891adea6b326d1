"""The manifest: what a build was made from."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from ...runtimes.storage import FORMAT
from ..expectations import Verdict
from ..plan import Plan
from .fingerprints import Fingerprint, file_hash, library_versions


def manifest(
    plan: Plan, specs: list[Path], fingerprints: Mapping[str, Fingerprint], verdicts: list[Verdict]
) -> dict[str, Any]:
    hashes = {path.as_posix(): file_hash(path) for path in specs}
    hashes |= {name: found for each in fingerprints.values() for name, found in each.parts["files"].items()}
    return {
        "format": FORMAT,
        "status": "passed" if all(verdict.holds for verdict in verdicts) else "failed",
        "expectations": [{"expect": verdict.text, "holds": verdict.holds} for verdict in verdicts],
        "blocks": {step.block.name: step.block.kind for step in plan.steps},
        "inputs": {name: f"sha256:{found}" for name, found in hashes.items()},
        "seeds": dict(
            seed
            for step in plan.steps
            for seed in _seeds(step.block.name, step.options.model_dump(mode="json"))
        ),
        "libraries": library_versions(),
    }


def _seeds(path: str, options: object) -> Iterator[tuple[str, object]]:
    if isinstance(options, dict):
        for name, value in cast(dict[str, object], options).items():
            if name == "seed" and isinstance(value, int):
                yield path, value
            yield from _seeds(f"{path}.{name}", value)
