from collections.abc import Iterator, Mapping

from ...runtimes.models.names import match_name
from ...runtimes.models.pattern_options import (
    ConceptOptions,
    PatternMetrics,
    PatternOptions,
    RowPatternOptions,
)
from ...runtimes.wording import suggest
from ..diagnostics import Code, Diagnostic
from ..ir import Block
from .form import Form, Target

_WRITERS = "caseloom.compiler.exporters.lattices"
_TARGETS = {
    "dot": Target(
        f"{_WRITERS}:write_lattice_dot", "`lattice.dot`, the concepts and their edges, for Graphviz."
    ),
    "graphml": Target(f"{_WRITERS}:write_graphml", "`lattice.graphml`, with all of each concept's figures."),
}


def _verify_required(block: Block, _: Mapping[str, Block]) -> Iterator[Diagnostic]:
    assert isinstance(block.options, ConceptOptions)
    state = block.options.state
    for position, name in enumerate(block.options.required):
        if state and not match_name(name, state):
            message = f"`{name}` is required, but is not a field of `state`"
            yield Diagnostic(
                Code.CONFLICT, block.span_of(f"required.{position}"), message, suggest(name, state)
            )


FORMS = tuple(
    Form(
        source,
        options,
        PatternMetrics,
        f"caseloom.runtimes.patterns:{function}",
        targets=_TARGETS,
        verify=_verify_required,
    )
    for source, options, function in (
        ("log", PatternOptions, "mine_patterns"),
        ("dataset", RowPatternOptions, "mine_row_patterns"),
    )
)
