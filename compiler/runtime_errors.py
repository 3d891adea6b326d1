"""Points at the place in the spec that an error from the runtimes is about."""

from collections.abc import Iterator, Mapping

from ..runtimes.errors import DataError, ExportError, LimitError, UnknownNameError, UserError
from ..runtimes.models.names import match_name
from ..runtimes.wording import suggest
from ..runtimes.workers import ClusterError
from .diagnostics import Code, Diagnostic, Span
from .ir import Block

_CODES = {LimitError: Code.LIMIT, ExportError: Code.EXPORT, DataError: Code.DATA, ClusterError: Code.CLUSTER}
_UNKNOWN = {"column": Code.UNKNOWN_COLUMN, "activity": Code.UNKNOWN_ACTIVITY}


def diagnose(failure: UserError, span: Span | None) -> Diagnostic:
    code = next((code for kind, code in _CODES.items() if isinstance(failure, kind)), Code.MODEL)
    return Diagnostic(code, span, failure.message, failure.hint)


def diagnose_block(failure: UserError, block: Block) -> list[Diagnostic]:
    if isinstance(failure, UnknownNameError):
        owner = block.source_block or block.name
        spans = {each.name: each.span for each in reversed(block.mentions) if each.what == failure.what}
        return [
            _unknown(owner, failure.what, name, failure.known, spans.get(name, block.span))
            for name in failure.names
        ]
    return [diagnose(failure, block.spans.get(failure.option or "", block.source_span))]


def unknown_names(block: Block, data: str, known: Mapping[str, list[str]]) -> Iterator[Diagnostic]:
    """Holds the columns and activities that a block mentions against the `data` that it learns from."""
    for mention in block.mentions:
        names = known.get(mention.what)
        if names is None or mention.name in names:
            continue
        if mention.what == "activity" or not match_name(mention.name, names):
            yield _unknown(data, mention.what, mention.name, names, mention.span)


def _unknown(owner: str, what: str, name: str, known: list[str], span: Span) -> Diagnostic:
    return Diagnostic(_UNKNOWN[what], span, f"`{owner}` has no {what} `{name}`", suggest(name, known))
