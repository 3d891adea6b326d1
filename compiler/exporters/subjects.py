"""What the exporters of processes and tables take."""

from typing import Protocol

from ...runtimes.errors import ExportError
from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.tables import TableChain


class Subject(Protocol):
    @property
    def model(self) -> ProcessModel | TableChain: ...


def flow_of(result: Subject) -> ProcessModel:
    """What an earlier build's `decisions` holds is known only once it is loaded."""
    if isinstance(result.model, TableChain):
        raise ExportError("this is a single table, and has no flow to draw", "export it to `dmn`")
    return result.model
