"""Stores built models as JSON with a format version, and loads them again."""

import json
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from .errors import ModelError
from .wording import listing
from .writing import write_json

if TYPE_CHECKING:
    import polars as pl

    from .logs.files.sources import Source
    from .models.base import Frozen

FORMAT = 1
MODEL_FILE = "model.json"

# Each takes the stored model's JSON and its folder, and returns something that can be applied.
LOADERS = {
    "table": "caseloom.runtimes.tables.results:load_tables",
    "decisions": "caseloom.runtimes.decisions.apply:load_decisions",
    "predictor": "caseloom.runtimes.prediction.model:load_predictor",
    "durations": "caseloom.runtimes.durations.model:load_durations",
    "patterns": "caseloom.runtimes.patterns.apply:load_patterns",
    "network": "caseloom.runtimes.networks.network:load_network",
}


class Applicable(Protocol):
    def apply(self, data: "Source") -> "pl.DataFrame":
        """Takes a path, or a Polars or pandas frame."""
        ...


def store(folder: Path, kind: str, model: "Frozen") -> None:
    write_json(folder / MODEL_FILE, {"format": FORMAT, "kind": kind, "model": model.model_dump(mode="json")})


def read_stored(folder: Path) -> tuple[str, dict[str, Any]]:
    """The kind and the JSON of the model in a block's folder."""
    path = folder / MODEL_FILE
    if not path.is_file():
        inside = sorted(str(found.parent) for found in folder.glob(f"*/{MODEL_FILE}"))
        hint = f"choose from {listing(inside)}" if inside else "name a block's folder in a build's output"
        raise ModelError(f"`{folder}` holds no built model", hint)
    try:
        stored = json.loads(path.read_bytes())
        require_known_format(stored["format"], path)
        return stored["kind"], stored["model"]
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder) from error


def require_known_format(found: int, path: Path) -> None:
    if found > FORMAT:
        raise ModelError(f"`{path}` was written by a later Caseloom", "upgrade Caseloom")


def damaged(folder: Path) -> ModelError:
    return ModelError(f"the model in `{folder}` is damaged", "build it again")


def load(folder: str | Path) -> Applicable:
    """Loads the model that a build wrote to `OUT/BLOCK`."""
    folder = Path(folder)
    kind, model = read_stored(folder)
    if kind not in LOADERS:
        raise ModelError(f"a `{kind}` cannot be applied to data", f"apply one of {listing(LOADERS)}")
    try:
        return pkgutil.resolve_name(LOADERS[kind])(model, folder)
    except ValueError as error:
        raise damaged(folder) from error
