from collections.abc import Mapping

from ...runtimes.models.importing import TableFileOptions, TableMetrics, read_tables
from ...runtimes.models.tables import TableChain
from ...runtimes.models.verification.tables import verify_table
from ...runtimes.models.written.options import WrittenTable
from ...runtimes.models.written.tables import failed_tests, lower_table
from ..checks.written_table import lower_table_body
from ..diagnostics import Diagnostic
from ..exporters import ENGINE_TARGETS, TABLE_TARGETS
from ..ir import Block
from .findings import diagnose_findings, imported_warnings, reading_model
from .form import Form


def tables_read_by(block: Block, blocks: Mapping[str, Block]) -> dict[str, TableChain]:
    return {name: model for name in block.inputs if isinstance(model := blocks[name].model, TableChain)}


def _written(block: Block, blocks: Mapping[str, Block]) -> tuple[TableChain, list[Diagnostic]]:
    options = block.options
    assert isinstance(options, WrittenTable)
    with reading_model(block):
        chain = lower_table(options, tables_read_by(block, blocks))
    findings = [*verify_table(chain, len(options.rules)), *failed_tests(options, chain)]
    return chain, diagnose_findings(findings, block)


def _imported(block: Block, _: Mapping[str, Block]) -> tuple[TableChain, list[Diagnostic]]:
    assert isinstance(block.options, TableFileOptions)
    with reading_model(block):
        chain = read_tables(block.source or "", block.options)
    return chain, imported_warnings((each for part in chain.steps() for each in verify_table(part)), block)


_TABLES, _TARGETS = "caseloom.runtimes.tables", ENGINE_TARGETS | TABLE_TARGETS
FORMS = (
    Form(
        "nothing",
        WrittenTable,
        TableMetrics,
        f"{_TABLES}:write_table",
        _TARGETS,
        lower=lower_table_body,
        model=_written,
    ),
    Form("file", TableFileOptions, TableMetrics, f"{_TABLES}:import_table", _TARGETS, model=_imported),
)
