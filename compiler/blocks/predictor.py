from collections.abc import Iterator, Mapping

from ...runtimes.errors import ExportError
from ...runtimes.models.predictor_options import Lstm, PredictorMetrics, PredictorOptions
from ..diagnostics import Code, Diagnostic
from ..ir import Block
from .columns import used_and_ignored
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
    yield from used_and_ignored(block, options.use or (), options.ignore)


def require_lstm(options: PredictorOptions) -> None:
    if not isinstance(options.model, Lstm):
        raise ExportError("only an LSTM can be exported to `onnx`", "write `model: lstm`")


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
                require=require_lstm,
            )
        },
        verify=_verify,
    ),
)
