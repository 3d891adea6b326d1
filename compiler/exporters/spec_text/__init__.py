"""Prints a table or a process as spec text that a person can edit and build."""

from pathlib import Path

from ....runtimes.errors import ExportError
from ....runtimes.models.tables import TableChain
from ....runtimes.writing import write_text
from ...diagnostics import SpecError
from ...syntax.formatter import formatted
from ..subjects import Subject
from .processes import process_text
from .tables import chain_text


def write_loom(result: Subject, name: str, folder: Path) -> None:
    model = result.model
    text = chain_text(model, name) if isinstance(model, TableChain) else process_text(model, name)
    try:
        write_text(folder / "model.loom", formatted(text, "model.loom"))
    except SpecError as failure:
        message = f"a spec cannot hold this model: {failure.diagnostics[0].message}"
        raise ExportError(message, "look for a name with a line break in it") from None
