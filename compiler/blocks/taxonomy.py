from collections.abc import Iterator, Mapping

from ...runtimes.models.taxonomies import (
    TaxonomyFileOptions,
    TaxonomyMetrics,
    WrittenTaxonomyOptions,
    flaws_of,
)
from ..diagnostics import Code, Diagnostic
from ..ir import Block
from .form import Form


def _verify_tree(block: Block, _: Mapping[str, Block]) -> Iterator[Diagnostic]:
    assert isinstance(block.options, WrittenTaxonomyOptions)
    groups = block.options.groups
    for flaw in flaws_of((child, group) for group, children in groups.items() for child in children):
        span = block.span_of(f"groups.{flaw.parent}.{groups[flaw.parent].index(flaw.child)}")
        yield Diagnostic(Code.CYCLE if flaw.is_cycle else Code.CONFLICT, span, flaw.message)


FORMS = (
    Form(
        "nothing",
        WrittenTaxonomyOptions,
        TaxonomyMetrics,
        "caseloom.runtimes.patterns:make_taxonomy",
        verify=_verify_tree,
    ),
    Form("file", TaxonomyFileOptions, TaxonomyMetrics, "caseloom.runtimes.patterns:read_taxonomy"),
)
