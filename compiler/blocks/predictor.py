from collections.abc import Iterator, Mapping

from ...runtimes.models.predictor_options import PredictorMetrics, PredictorOptions
from ..diagnostics import Code, Diagnostic
from ..ir import Block
from .form import Form, Target


def _verify(block: Block, blocks: Mapping[str, Block]) -> Iterator[Diagnostic]:
    options = block.options
    assert isinstance(options, PredictorOptions)
    durations = blocks.get(options.durations or "")
    # Another log could hold the held-out cases, or lack the columns that `apply` reads.
    if durations and durations.source_block != block.source_block:
        message = f"`{durations.name}` is not made from the predictor's log"
        hint = f"write `durations {durations.name} from {block.source}`"
        yield Diagnostic(Code.WRONG_VALUE, block.span_of("durations"), message, hint)
    used = options.use or ()
    for position, name in enumerate(options.ignore):
        if name in used:
            yield Diagnostic(
                Code.CONFLICT, block.span_of(f"ignore.{position}"), f"`{name}` is both used and ignored"
            )


FORMS = (
    Form(
        "log",
        PredictorOptions,
        PredictorMetrics,
        "caseloom.runtimes.prediction:learn_predictor",
        targets={
            "onnx": Target(
                "caseloom.compiler.exporters.onnx_model:write_onnx",
                "`model.onnx` and `inputs.json`, for `model: lstm`.",
            )
        },
        verify=_verify,
    ),
)
