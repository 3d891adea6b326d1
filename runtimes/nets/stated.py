"""A process that was written in a spec, or drawn in another tool."""

from collections.abc import Mapping
from pathlib import Path

from ..models.importing import ProcessFileOptions, read_process
from ..models.process_options import NetMetrics
from ..models.processes import ProcessModel
from ..models.soundness import find_flaw
from ..models.written.options import WrittenProcess
from ..models.written.processes import lower_process
from ..notes import collected
from ..tables import Tables
from .discovery import Process


def write_process(options: WrittenProcess, *, tables: Mapping[str, Tables] | None = None) -> Process:
    chains = {name: each.model for name, each in (tables or {}).items()}
    return _result(lower_process(options, chains).model, [])


def import_process(path: str | Path, options: ProcessFileOptions | None = None) -> Process:
    with collected() as notes:
        return _result(read_process(path, options), notes)


def _result(model: ProcessModel, notes: list[str]) -> Process:
    metrics = NetMetrics(sound=find_flaw(model.net) is None, transitions=len(model.net.transitions))
    return Process(metrics=metrics, notes=tuple(notes), model=model)
