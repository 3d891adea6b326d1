from collections.abc import Iterator, Mapping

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


def _with_model(block: Block, blocks: Mapping[str, Block]) -> Block:
    with reading_model(block):
        if isinstance(block.options, WrittenTable):
            chain = lower_table(block.options, tables_read_by(block, blocks))
        else:
            assert isinstance(block.options, TableFileOptions)
            chain = read_tables(block.source or "", block.options)
    return block.model_copy(update={"model": chain})


def _verify(block: Block, _: Mapping[str, Block]) -> Iterator[Diagnostic]:
    chain, options = block.model, block.options
    assert isinstance(chain, TableChain)
    if isinstance(options, WrittenTable):
        findings = [*verify_table(chain, len(options.rules)), *failed_tests(options, chain)]
        yield from diagnose_findings(findings, block)
        return
    for count in range(1, len(chain.tables) + 1):
        yield from imported_warnings(verify_table(TableChain(tables=chain.tables[:count])), block)


FORMS = tuple(
    Form(
        source,
        options,
        TableMetrics,
        f"caseloom.runtimes.{function}",
        targets=ENGINE_TARGETS | TABLE_TARGETS,
        lower=lower,
        complete=_with_model,
        verify=_verify,
    )
    for source, options, function, lower in (
        ("nothing", WrittenTable, "tables.written:write_table", lower_table_body),
        ("file", TableFileOptions, "tables:import_table", None),
    )
)
