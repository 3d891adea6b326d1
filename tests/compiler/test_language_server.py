"""The language server, through pygls's client and a process of its own."""

import asyncio
import sys

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

BASE = """import "common.loom"
param limit = 5
log orders from "orders.csv" { derive: { double: amount * 2 } }
process flow from orders
"""


class Editor:
    """`|` in a text marks the cursor."""

    def __init__(self, folder):
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("editor", "1")
        self.folder, self.published = folder, asyncio.Queue()
        self.document, self.version = types.TextDocumentIdentifier((folder / "my spec.loom").as_uri()), 0
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published.put_nowait(params)
        )
        self.wait(lambda: self.client.start_io(sys.executable, "-m", "caseloom.compiler", "lsp"))
        self.wait(lambda: self.client.initialize_async(types.InitializeParams(types.ClientCapabilities())))
        item = types.TextDocumentItem(self.document.uri, "loom", 0, "")
        self.notify(self.client.text_document_did_open, types.DidOpenTextDocumentParams(item))

    def wait(self, start):
        async def run():
            return await asyncio.wait_for(start(), 120)

        return self.loop.run_until_complete(run())

    def notify(self, send, params):
        return self.wait(lambda: send(params) or self.published.get()).diagnostics

    def type(self, text):
        lines = text.partition("|")[0].split("\n")
        self.cursor, self.version = (
            types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2),
            self.version + 1,
        )
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.document.uri)
        change = types.TextDocumentContentChangeWholeDocument(text.replace("|", ""))
        return self.notify(
            self.client.text_document_did_change, types.DidChangeTextDocumentParams(document, [change])
        )

    def ask(self, feature, text):
        self.type(text)
        params = getattr(types, f"{feature.title()}Params")(text_document=self.document, position=self.cursor)
        return self.wait(lambda: getattr(self.client, f"text_document_{feature}_async")(params))


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "orders.csv").write_text("case;activity;time;amount;Order Type\n1;A;2024-01-01;3;x\n")
    (folder / "common.loom").write_text('# shared\ntaxonomy kinds { "all": ["x"] }\n')
    editor = Editor(folder)
    yield editor
    editor.wait(lambda: editor.client.shutdown_async(None))
    editor.wait(lambda: editor.client.exit(None) or editor.client.stop())
    editor.loop.close()


def test_diagnostics_follow_the_text(editor):
    (found,) = editor.type('log l from "😀.csv" { activty: a }')
    assert (found.code, found.range.start.character, found.range.end.character) == ("E0206", 22, 29)
    assert "did you mean `activity`?" in found.message
    assert not editor.type('log l from "😀.csv" { activity: a }')


@pytest.mark.parametrize(
    ("text", "some", "none"),
    [
        ("|", {"log", "network", "expect"}, {"miner"}),
        ("decisions r from |", {"flow"}, {"orders"}),
        ("decisions r from flow {\n  |", {"max_rules", "ignore"}, {"miner"}),
        ("decisions r from flow {\n  max_rules: 3, ta|\n}\nexport r to dmn", {"tables"}, {"amount"}),
        ("decisions r from flow { tables: | }", {"merged", "shared"}, {"tables"}),
        ("decisions r from flow { ignore: [amount, |", {"amount", "`Order Type`", "double"}, {"tables"}),
        ("decisions r from flow { log: |", {"orders"}, {"flow"}),
        ("process p from orders { miner: inductive(|", {"noise"}, {"alpha"}),
        ('log l from "orders.csv" {\n  cases: amount > 1 and |', {"has", "amount"}, {"case_id"}),
        ("patterns s from orders { state: { | } }", {"amount"}, {"top"}),
        ("patterns s from orders { state: { amount: taxonomy(|) } }", {"kinds", "level"}, {"flow"}),
        ("expect |", {"flow", "orders"}, {"log"}),
        ("expect flow.|", {"fitness", "sound"}, {"cases"}),
        ("expect flow.sound and orders.ca| > 1", {"cases"}, {"fitness"}),
        ("export flow to bpmn, |", {"pnml"}, {"xes"}),
        ("decisions r from flow { max_rules: $li| }", {"$limit"}, {"tables"}),
        ("table t {\n  |\n}", {"rule", "inputs", "hit"}, {"task", "rules"}),
        ("process p {\n  choose {\n    |", {"when", "otherwise"}, {"task"}),
        ("# a comment |", set(), {"log"}),
    ],
)
def test_completion(text, some, none, editor):
    labels = {item.label for item in editor.ask("completion", BASE + text)}
    assert labels >= some
    assert not labels & none


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("decisions r from flow { max_r|ules: 3 }", "Default: `8`"),
        ("expect flow.fit|ness > 0.9", "Token replay"),
        ("deci|sions r from flow", "Mined rules"),
        ("export flow to pn|ml", "ISO"),
        ("decisions r from fl|ow", "`process flow`"),
    ],
)
def test_hover(text, words, editor):
    assert words in editor.ask("hover", BASE + text).contents.value


@pytest.mark.parametrize(
    ("text", "file", "line"),
    [
        (BASE + "expect fl|ow.sound", "my%20spec.loom", 3),
        (BASE + "decisions r from flow { max_rules: $lim|it }", "my%20spec.loom", 1),
        (BASE + "patterns s from orders { state: { a: taxonomy(ki|nds) } }", "common.loom", 1),
        ('import "com|mon.loom"', "common.loom", 0),
    ],
)
def test_go_to_definition(text, file, line, editor):
    found = editor.ask("definition", text)
    assert (found.uri.rpartition("/")[2], found.range.start.line) == (file, line)


def test_formatting(editor):
    editor.type('log   l from "a.csv"{case:id} # why')
    params = types.DocumentFormattingParams(editor.document, types.FormattingOptions(2, True))
    (edit,) = editor.wait(lambda: editor.client.text_document_formatting_async(params))
    assert edit.new_text == 'log l from "a.csv" { case: id } # why\n'
