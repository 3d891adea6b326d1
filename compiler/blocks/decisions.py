from collections.abc import Iterator, Mapping

from ...runtimes.models.process_options import DecisionMetrics, DecisionOptions, RuleOptions
from ..diagnostics import Code, Diagnostic
from ..exporters import PROCESS_TARGETS
from ..ir import Block, Dependency
from .form import Form


def _default_log(block: Block, blocks: Mapping[str, Block]) -> Block:
    assert isinstance(block.options, DecisionOptions)
    process = blocks[block.source or ""]
    if block.options.log or not process.source_block:
        return block
    dependency = Dependency(block=process.source_block, argument="log", span=block.source_span)
    return block.model_copy(update={"dependencies": (dependency,)})


def _verify_columns(block: Block, _: Mapping[str, Block]) -> Iterator[Diagnostic]:
    assert isinstance(block.options, RuleOptions)
    used = block.options.use or ()
    for position, name in enumerate(block.options.ignore):
        if name in used:
            related = ((block.span_of(f"use.{used.index(name)}"), "used here"),)
            span = block.span_of(f"ignore.{position}")
            yield Diagnostic(Code.CONFLICT, span, f"`{name}` is both used and ignored", related=related)


FORMS = (
    Form(
        "process",
        DecisionOptions,
        DecisionMetrics,
        "caseloom.runtimes.decisions:mine_decisions",
        targets=PROCESS_TARGETS,
        complete=_default_log,
        verify=_verify_columns,
    ),
)
