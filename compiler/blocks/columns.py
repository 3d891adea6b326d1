"""What the kinds of block that choose columns share."""

from collections.abc import Iterator, Mapping, Sequence

from ...runtimes.models.expressions import columns_of
from ...runtimes.models.log_options import CaseTableOptions, DatasetOptions, LogOptions
from ..diagnostics import Code, Diagnostic
from ..ir import Block


def used_and_ignored(block: Block, used: Sequence[str], ignored: Sequence[str]) -> Iterator[Diagnostic]:
    for position, name in enumerate(ignored):
        if name in used:
            related = ((block.span_of(f"use.{used.index(name)}"), "used here"),)
            span = block.span_of(f"ignore.{position}")
            yield Diagnostic(Code.CONFLICT, span, f"`{name}` is both used and ignored", related=related)


def verify_derived(block: Block, _: Mapping[str, Block]) -> Iterator[Diagnostic]:
    assert isinstance(block.options, LogOptions | DatasetOptions | CaseTableOptions)
    names = list(block.options.derive)
    for position, (name, expression) in enumerate(block.options.derive.items()):
        for used in columns_of(expression):
            if used in names[position:]:
                message = f"`{name}` uses `{used}` before it is derived"
                hint = "give the new column a name of its own" if used == name else f"move `{used}` up"
                yield Diagnostic(Code.CYCLE, block.span_of(f"derive.{name}"), message, hint)
