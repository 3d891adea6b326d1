from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from ...runtimes.models.process_options import (
    DecisionMetrics,
    DecisionOptions,
    OutcomeOptions,
    ReleasedOptions,
    RuleOptions,
    TableCounts,
)
from ...runtimes.storage import MODEL_FILE
from ..diagnostics import Code, Diagnostic, error
from ..exporters import ENGINE_TARGETS, PROCESS_TARGETS, TABLE_TARGETS
from ..ir import Block, Dependency
from .columns import used_and_ignored
from .form import Form


def _default_log(block: Block, blocks: Mapping[str, Block]) -> Block:
    assert isinstance(block.options, DecisionOptions)
    process = blocks[block.source or ""]
    if block.options.log:
        return block
    if not process.source_block:
        message = f"`{process.name}` was not mined from a log, so `{block.name}` has none to learn from"
        logs = [each.name for each in blocks.values() if each.kind == "log"]
        raise error(Code.MISSING_OPTION, block.span, message, f"add `log: {logs[0] if logs else 'NAME'}`")
    dependency = Dependency(block=process.source_block, argument="log", span=block.source_span)
    return block.model_copy(update={"dependencies": (dependency,)})


def _model_file(block: Block, _: Mapping[str, Block]) -> Block:
    """The manifest and the cache go by the contents of a block's file, and a folder has none."""
    path = PurePosixPath(block.source or "")
    return block if path.name == MODEL_FILE else block.model_copy(update={"source": str(path / MODEL_FILE)})


def _verify_columns(block: Block, _: Mapping[str, Block]) -> Iterator[Diagnostic]:
    assert isinstance(block.options, RuleOptions)
    used = block.options.use or ()
    yield from used_and_ignored(block, used, block.options.ignore)
    if isinstance(block.options, OutcomeOptions) and (target := block.options.target) in used:
        message = f"`{target}` is the target, so rules cannot read it"
        related = ((block.span_of("target"), "the target"),)
        yield Diagnostic(Code.CONFLICT, block.span_of(f"use.{used.index(target)}"), message, related=related)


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
    Form(
        "dataset",
        OutcomeOptions,
        DecisionMetrics,
        "caseloom.runtimes.decisions:mine_outcome",
        targets=ENGINE_TARGETS | TABLE_TARGETS,
        verify=_verify_columns,
    ),
    Form(
        "file",
        ReleasedOptions,
        TableCounts,
        "caseloom.runtimes.decisions:load_released",
        targets=PROCESS_TARGETS,
        complete=_model_file,
    ),
)
