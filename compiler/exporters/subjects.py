"""What the exporters of processes and tables take."""

from typing import Protocol

from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.tables import TableChain


class Subject(Protocol):
    @property
    def model(self) -> ProcessModel | TableChain: ...


class ProcessSubject(Protocol):
    @property
    def model(self) -> ProcessModel: ...
