from collections.abc import Iterator, Mapping

from ...runtimes.errors import LimitError
from ...runtimes.models.findings import Finding
from ...runtimes.models.importing import ProcessFileOptions, read_process
from ...runtimes.models.process_options import NetMetrics, ProcessMetrics, ProcessOptions
from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.soundness import find_flaw
from ...runtimes.models.verification.routes import verify_routes
from ...runtimes.models.written.options import WrittenProcess
from ...runtimes.models.written.processes import LoweredProcess, lower_process
from ..checks.written_process import lower_process_body
from ..diagnostics import Diagnostic
from ..exporters import PROCESS_TARGETS
from ..ir import Block
from .findings import diagnose_findings, imported_warnings, reading_model
from .form import Form
from .table import tables_read_by


def _lowered(block: Block, blocks: Mapping[str, Block]) -> LoweredProcess:
    assert isinstance(block.options, WrittenProcess)
    with reading_model(block):
        return lower_process(block.options, tables_read_by(block, blocks))


def _with_written(block: Block, blocks: Mapping[str, Block]) -> Block:
    return block.model_copy(update={"model": _lowered(block, blocks).model})


def _verify_written(block: Block, blocks: Mapping[str, Block]) -> list[Diagnostic]:
    return diagnose_findings(_lowered(block, blocks).findings(), block)


def _with_imported(block: Block, _: Mapping[str, Block]) -> Block:
    assert isinstance(block.options, ProcessFileOptions)
    with reading_model(block):
        return block.model_copy(update={"model": read_process(block.source or "", block.options)})


def _verify_imported(block: Block, _: Mapping[str, Block]) -> Iterator[Diagnostic]:
    """A diagram is drawn to be run. A net is often a miner's, and then worth studying whatever its flaws."""
    model = block.model
    assert isinstance(model, ProcessModel)
    with reading_model(block):
        try:
            flaw = find_flaw(model.net)
        except LimitError as failure:
            yield from imported_warnings([Finding("unverified", failure.message)], block)
            return
    if flaw is None:
        yield from imported_warnings((each.finding for each in verify_routes(model)), block)
    else:
        report = diagnose_findings if model.diagram and flaw.kind != "dead" else imported_warnings
        yield from report([Finding("unsound", f"`{block.name}` is not sound: {flaw}")], block)


_STATED = "caseloom.runtimes.nets.stated"
FORMS = (
    Form("log", ProcessOptions, ProcessMetrics, "caseloom.runtimes.nets:discover_process", PROCESS_TARGETS),
    Form(
        "file",
        ProcessFileOptions,
        NetMetrics,
        f"{_STATED}:import_process",
        PROCESS_TARGETS,
        complete=_with_imported,
        verify=_verify_imported,
    ),
    Form(
        "nothing",
        WrittenProcess,
        NetMetrics,
        f"{_STATED}:write_process",
        PROCESS_TARGETS,
        lower=lower_process_body,
        complete=_with_written,
        verify=_verify_written,
    ),
)
