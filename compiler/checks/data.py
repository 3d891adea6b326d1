"""`check --data`: reads the logs and datasets, and holds the spec's names against them."""

from collections.abc import Iterator, Mapping

from ...runtimes.errors import UserError
from ...runtimes.models.names import match_name
from ...runtimes.models.processes import ProcessModel
from ...runtimes.results import Result
from ...runtimes.wording import did_you_mean, listing
from ..blocks import DATA_KINDS
from ..diagnostics import Code, Diagnostic
from ..ir import Block, Spec
from ..plan import make_plan
from ..runtime_errors import diagnose_block, unknown_names


def check_data(spec: Spec) -> Iterator[Diagnostic]:
    results: dict[str, Result] = {}
    for step in make_plan(spec).steps:
        block = step.block
        read = [name for name in block.inputs if name in results]
        if block.kind in (*DATA_KINDS, "taxonomy"):
            try:
                if read == block.inputs:
                    results[block.name] = step.run(results)
            except UserError as failure:
                yield from diagnose_block(failure, block)
        elif read:
            names = results[read[0]].names()
            yield from unknown_names(block, read[0], names)
            for other in (spec.blocks[name] for name in block.inputs):
                yield from _unshared(block, other, read[0], names)


def _unshared(block: Block, process: Block, log: str, names: Mapping[str, list[str]]) -> Iterator[Diagnostic]:
    model = process.model
    if not isinstance(model, ProcessModel) or "activity" not in names:
        return
    supplied = [name for name, each in model.variables.items() if each.source == "attribute"]
    unknown = [name for name in model.net.activities if name not in names["activity"]]
    extra = [name for name in names["activity"] if name not in model.net.activities]
    absent = [name for name in supplied if not match_name(name, names["column"])]
    for missing, candidates, message in (
        (unknown, extra, f"`{log}` has no event for the tasks {{}} of `{process.name}`"),
        (extra, unknown, f"`{process.name}` has no task for the activities {{}} of `{log}`"),
        (absent, names["column"], f"`{log}` has no column for the variables {{}} of `{process.name}`"),
    ):
        if missing:
            near = did_you_mean(missing[0], candidates)
            hint = near and f"for `{missing[0]}`, {near}"
            yield Diagnostic(Code.UNSHARED_NAMES, block.span, message.format(listing(missing)), hint)
