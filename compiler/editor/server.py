"""Speaks the Language Server Protocol, through pygls."""

from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from ..checks import check_spec
from ..diagnostics import Diagnostic, Span, SpecError
from ..ir import Checked
from ..syntax import tree
from ..syntax.files import locate
from ..syntax.formatter import formatted
from .completion import Offer, offers
from .cursor import Cursor, cursor_at

server = LanguageServer("caseloom", version("caseloom"))
_Edited = (
    types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams | types.DidSaveTextDocumentParams
)


def serve() -> None:
    server.start_io()


def _text(document: TextDocument) -> str:
    return document.source.replace("\r\n", "\n").removeprefix("\ufeff")


def _check(document: TextDocument, text: str | None = None) -> Checked:
    """Open files count as they are in the editor, saved or not."""
    unsaved = {Path(each.path).resolve(): _text(each) for each in server.workspace.text_documents.values()}
    path = Path(document.path)
    return check_spec(path, unsaved=unsaved | ({} if text is None else {path.resolve(): text}))


def _location(span: Span) -> types.Location:
    uri = Path(span.file).absolute().as_uri()
    ends = (types.Position(line - 1, column - 1) for line, column in (span[1:3], span[3:]))
    document = server.workspace.get_text_document(uri)
    return types.Location(
        uri, document.position_codec.range_to_client_units(document.lines, types.Range(*ends))
    )


def _diagnostic(found: Diagnostic, document: TextDocument) -> types.Diagnostic:
    """One in an imported file is shown on this file's first line."""
    is_here = found.span and Path(found.span.file) == Path(document.path)
    related = [*found.related, *([(found.span, "here")] if found.span and not is_here else [])]
    return types.Diagnostic(
        range=_location(found.span if found.span and is_here else Span(document.path)).range,
        message=found.sentence,
        severity=types.DiagnosticSeverity[found.severity.title()],
        code=found.code.number,
        source="caseloom",
        related_information=[
            types.DiagnosticRelatedInformation(_location(span), words) for span, words in related
        ],
    )


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def publish(_: _Edited) -> None:
    """For every open file, since one may import another."""
    for document in server.workspace.text_documents.values():
        found = [_diagnostic(each, document) for each in _check(document).diagnostics]
        server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(document.uri, found, document.version)
        )


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def clear(params: types.DidCloseTextDocumentParams) -> None:
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


def _cursor(uri: str, position: types.Position) -> tuple[TextDocument, Cursor, int]:
    document = server.workspace.get_text_document(uri)
    at = document.position_codec.position_from_client_units(document.lines, position)
    text = _text(document)
    offset = sum(len(line) + 1 for line in text.split("\n")[: position.line])
    offset = min(len(text), offset + (at.character if at.line == position.line else 0))
    return document, cursor_at(text, offset), offset


@server.feature(
    types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", "$", "[", "`"])
)
def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    document, cursor, offset = _cursor(params.text_document.uri, params.position)
    typed = document.position_codec.client_num_units(cursor.word[: offset - cursor.word_start])
    replaced = types.Range(
        types.Position(params.position.line, params.position.character - typed), params.position
    )
    return [
        types.CompletionItem(
            label=each.label,
            kind=types.CompletionItemKind[each.role],
            documentation=types.MarkupContent(types.MarkupKind.Markdown, each.meaning),
            filter_text=each.label if cursor.word.startswith("`") else each.label.strip("`"),
            text_edit=types.TextEdit(replaced, each.label),
        )
        for each in offers(cursor, _check(document, cursor.checkable))
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    document, cursor, _ = _cursor(params.text_document.uri, params.position)
    known: list[Offer] = offers(cursor, _check(document, cursor.checkable))
    meaning = next((each.meaning for each in known if each.label == cursor.word), None)
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, meaning)) if meaning else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> types.Location | None:
    document, cursor, _ = _cursor(params.text_document.uri, params.position)
    if cursor.head == ["import"] and cursor.is_in_text:
        path = locate(tree.Text(Span(document.path), cursor.word.strip('"')))
        return _location(Span(str(path))) if path.is_file() else None
    checked = _check(document)
    names = {name: block.name.span for name, block in checked.declared.items()}
    span = (names | {f"${name}": span for name, span in checked.parameters.items()}).get(cursor.word)
    return _location(span) if span else None


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def format_document(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    document = server.workspace.get_text_document(params.text_document.uri)
    try:
        text = formatted(_text(document), document.path)
    except SpecError:
        return []
    whole = types.Range(types.Position(0, 0), types.Position(len(document.lines), 0))
    return [] if text == _text(document) else [types.TextEdit(whole, text)]
