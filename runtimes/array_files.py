"""Stores a model's arrays beside its JSON, which keeps their checksum so that the two cannot drift apart."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from .arrays import Arrays
from .storage import damaged

ARRAYS_FILE = "model.safetensors"


def write_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> str:
    """Gives the checksum that `read_arrays` asks for."""
    content = safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ARRAYS_FILE).write_bytes(content)
    return hashlib.sha256(content).hexdigest()


def read_arrays(folder: Path, checksum: str) -> Arrays:
    path = folder / ARRAYS_FILE
    content = path.read_bytes() if path.is_file() else b""
    if hashlib.sha256(content).hexdigest() != checksum:
        raise damaged(folder)
    return safetensors.numpy.load(content)
