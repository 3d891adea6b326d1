"""Points at the place in the spec that an error from the runtimes is about."""

from collections.abc import Iterator, Mapping

from ..runtimes.errors import DataError, ExportError, LimitError, UnknownNameError, UserError, suggest
from ..runtimes.models.names import match_name
from ..runtimes.results import Result
from .diagnostics import Code, Diagnostic, Span
from .ir import Block, Spec

_CODES = {LimitError: Code.LIMIT, ExportError: Code.EXPORT, DataError: Code.DATA}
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


def unknown_names(spec: Spec, results: Mapping[str, Result]) -> Iterator[Diagnostic]:
    """Holds the columns and activities that blocks mention against the data that is already read."""
    for block in spec.blocks.values():
        data = _data_of(block, spec, results) if block.name not in results else None
        known = results[data].names() if data else {}
        for mention in block.mentions:
            names = known.get(mention.what)
            if not data or names is None or mention.name in names:
                continue
            if mention.what == "activity" or not match_name(mention.name, names):
                yield _unknown(data, mention.what, mention.name, names, mention.span)


def _data_of(block: Block, spec: Spec, results: Mapping[str, Result]) -> str | None:
    """The log or dataset that a block learns from, if it has been read."""
    if block.kind in ("log", "dataset"):
        return None
    data = [name for name in block.inputs if spec.blocks[name].kind in ("log", "dataset")]
    return data[0] if data and data[0] in results else None


def _unknown(owner: str, what: str, name: str, known: list[str], span: Span) -> Diagnostic:
    return Diagnostic(_UNKNOWN[what], span, f"`{owner}` has no {what} `{name}`", suggest(name, known))
