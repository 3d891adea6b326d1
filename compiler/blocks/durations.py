from collections.abc import Iterator, Mapping

from ...runtimes.models.duration_options import DurationMetrics, DurationOptions, LogDurationOptions
from ...runtimes.models.expressions import Expression, columns_of
from ..diagnostics import Code, Diagnostic
from ..ir import Block
from .form import Form

_FUNCTION = "caseloom.runtimes.durations:learn_durations"


def _verify_target(block: Block, _: Mapping[str, Block]) -> Iterator[Diagnostic]:
    options = block.options
    assert isinstance(options, DurationOptions | LogDurationOptions)
    inputs = [("actor", options.actor), ("item", options.item)]
    if isinstance(options.context, Expression):
        inputs += [("context", name) for name in columns_of(options.context)]
    if isinstance(options.features, tuple):
        inputs += [(f"features.{position}", name) for position, name in enumerate(options.features)]
    for option, name in inputs:
        if isinstance(name, str) and name == options.target:
            message = f"`{name}` is the target, so it cannot be known beforehand"
            related = ((block.span_of("target"), "the target"),)
            yield Diagnostic(Code.CONFLICT, block.span_of(option), message, related=related)


FORMS = (
    Form("dataset", DurationOptions, DurationMetrics, _FUNCTION, verify=_verify_target),
    Form("log", LogDurationOptions, DurationMetrics, _FUNCTION, verify=_verify_target),
)
