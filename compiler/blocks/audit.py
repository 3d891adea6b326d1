from collections.abc import Iterator, Mapping

from ...runtimes.models.audit_options import AuditMetrics, AuditOptions
from ..diagnostics import Code, Diagnostic
from ..ir import Block
from .form import Form


def _verify(block: Block, blocks: Mapping[str, Block]) -> Iterator[Diagnostic]:
    assert isinstance(block.options, AuditOptions)
    against = blocks[block.options.against]
    if against.form == "dataset":
        message = f"`{against.name}` is one table, mined from a dataset, and has no flow to audit against"
        yield Diagnostic(
            Code.WRONG_VALUE, block.span_of("against"), message, "name a block that has a process"
        )


FORMS = (Form("log", AuditOptions, AuditMetrics, "caseloom.runtimes.audits:audit_log", verify=_verify),)
