from collections.abc import Mapping

from ...runtimes.errors import LimitError
from ...runtimes.models.findings import Finding
from ...runtimes.models.importing import ProcessFileOptions, read_process
from ...runtimes.models.process_options import NetMetrics, ProcessMetrics, ProcessOptions
from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.soundness import find_flaw
from ...runtimes.models.verification.routes import verify_routes
from ...runtimes.models.written.options import WrittenProcess
from ...runtimes.models.written.processes import lower_process
from ..checks.written_process import lower_process_body
from ..diagnostics import Diagnostic
from ..exporters import PROCESS_TARGETS
from ..ir import Block
from .findings import diagnose_findings, imported_warnings, reading_model
from .form import Form
from .table import tables_read_by


def _written(block: Block, blocks: Mapping[str, Block]) -> tuple[ProcessModel, list[Diagnostic]]:
    assert isinstance(block.options, WrittenProcess)
    with reading_model(block):
        lowered = lower_process(block.options, tables_read_by(block, blocks))
    return lowered.model, diagnose_findings(lowered.findings(), block)


def _imported(block: Block, _: Mapping[str, Block]) -> tuple[ProcessModel, list[Diagnostic]]:
    assert isinstance(block.options, ProcessFileOptions)
    with reading_model(block):
        model = read_process(block.source or "", block.options)
    return model, _flaws(model, block)


def _flaws(model: ProcessModel, block: Block) -> list[Diagnostic]:
    """A diagram is drawn to be run. A net is often a miner's, and then worth studying whatever its flaws."""
    try:
        flaw = find_flaw(model.net)
    except LimitError as failure:
        return imported_warnings([Finding("unverified", failure.message)], block)
    if flaw is None:
        return imported_warnings((each.finding for each in verify_routes(model)), block)
    report = diagnose_findings if model.diagram and flaw.kind != "dead" else imported_warnings
    return report([Finding("unsound", f"`{block.name}` is not sound: {flaw}")], block)


_STATED = "caseloom.runtimes.nets.stated"
FORMS = (
    Form("log", ProcessOptions, ProcessMetrics, "caseloom.runtimes.nets:discover_process", PROCESS_TARGETS),
    Form(
        "file",
        ProcessFileOptions,
        NetMetrics,
        f"{_STATED}:import_process",
        PROCESS_TARGETS,
        model=_imported,
    ),
    Form(
        "nothing",
        WrittenProcess,
        NetMetrics,
        f"{_STATED}:write_process",
        PROCESS_TARGETS,
        lower=lower_process_body,
        model=_written,
    ),
)
