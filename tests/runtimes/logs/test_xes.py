import io
import random

import pytest
from lxml import etree

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.logs.files import xes_parser
from caseloom.runtimes.logs.files.raw import LINE
from caseloom.runtimes.logs.files.xes_blocks import TRACE, read_plain_traces
from tests.runtimes.logs.support import event, traces, xes


@pytest.fixture
def xes_log(log_of):
    return lambda text, options="": log_of(text, options, "a.xes")


def name(case):
    return f'<string key="concept:name" value="{case}"/>'


@pytest.mark.parametrize(
    "root", ["<log>", '<log xmlns="http://www.xes-standard.org/">', '<log xmlns="urn:any">']
)
def test_namespaces_globals_and_nested_keys(xes_log, root):
    head = f'<global scope="event">{name("__INVALID__")}</global>{name("the log")}'
    nested = f'<list key="items"><values>{name("inner")}</values></list>'
    nested += f'<int key="n" value="1">{name("meta")}</int>'
    log = xes_log(xes(name("a") + event("Open", nested) + event("Close"), head=head, root=root))
    assert log.events.rows() == [("a", "Open", 1), ("a", "Close", None)]
    assert "2 list or nested attributes" in log.notes[0]


def test_prefixes_and_declared_encodings(xes_log):
    text = xes(event("A"), event("Prüfung")).replace("<", "<x:").replace("<x:/", "</x:")
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + text.replace("<x:log>", '<x:log xmlns:x="urn:x">')
    assert traces(xes_log(text.encode("latin-1"))) == {"1": ["A"], "2": ["Prüfung"]}
    plain = '<?xml version="1.0" encoding="ISO-8859-1"?>' + xes(event("A"), event("Ã©"))
    assert xes_log(plain.encode("latin-1")).activities == ("A", "Ã©")


def test_each_trace_is_a_case(xes_log):
    log = xes_log(xes(name("a") + event("A"), name("a") + event("B"), name("empty"), event("C")))
    assert traces(log) == {"a": ["A"], "a (trace 2)": ["B"], "4": ["C"]}
    assert len(log.notes) == 2


def test_trace_attributes_belong_to_the_case(xes_log):
    cost = '<int key="cost" value="{}"/>'
    log = xes_log(xes(event("A", cost.format(1)) + event("B") + cost.format(9), event("A")))
    assert log.case_attributes == ["case:cost"]
    assert log.events.select("case:cost", "cost").rows() == [(9, 1), (9, None), (None, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (xes(event("A"), event("B"), event("C"))[:-20], ":4: the file is cut short"),
        (xes(event("A"), event("B"), event("R&D")), ":4: the file is not valid XES"),
        (xes(event("A"), event("B"), "<event></trace></event><trace>"), "mismatched tag"),
        (xes(event("A"), event("B"), "<event></event>"), ":4: this row has no activity"),
        (xes(event("A"), event("B"), head=event("C")), "belongs to no trace"),
        (xes(), "has no events"),
        ("<definitions/>", "not an XES log"),
        ('<!DOCTYPE log [<!ENTITY e "x">]>' + xes(event("&e;")), "never resolved"),
        ('<!DOCTYPE log [<!ENTITY e SYSTEM "other.txt">]>' + xes(event("A")), "never resolved"),
        ('<!DOCTYPE log SYSTEM "other.dtd">' + xes(event("A&e;")), "never resolved"),
        ('<?xml version="1.0" encoding="nonsense"?>' + xes(event("A")), "encoding"),
    ],
    ids=lambda value: value if "<" not in value else "",
)
def test_files_that_cannot_be_read(xes_log, text, message):
    with pytest.raises(DataError, match=message):
        xes_log(text)


def _random_log(chance):
    odd = [
        f"<!-- </trace>\n<trace>{event('hidden')}</trace> -->",
        f"<![CDATA[</trace><trace>{event('hidden')}</trace>]]>",
        "<string value='a > b' key='k'></string>",
        '<string key="k" value="&#252;\ta"/>',
        f'<string key="k" value="outer">{name("inner")}</string>',
    ]

    def attributes():
        keys, values = ["k", "l", "m&amp;"], ["", "é>", "&lt;&amp;lt;", "1"]
        tags = [
            f'<string key="{chance.choice(keys)}" value="{chance.choice(values)}"/>'
            for _ in range(chance.randrange(4))
        ]
        tags += [chance.choice(odd)] * (chance.random() < 0.04)
        return chance.choice(["", "\n", "\r\n\t"]).join(tags)

    def trace():
        return (
            attributes()
            + "".join(f"\n<event>{attributes()}</event>" for _ in range(chance.randrange(4)))
            + attributes()
        )

    return xes(*(trace() for _ in range(25))).encode()


@pytest.mark.parametrize("seed", range(12))
def test_blocks_and_expat_together_read_what_lxml_reads(seed, monkeypatch):
    blocks = []
    monkeypatch.setattr(xes_parser, "_CHUNK_BYTES", 150 + 30 * seed)
    monkeypatch.setattr(xes_parser, "_BATCH_ROWS", 5)
    monkeypatch.setattr(
        xes_parser,
        "read_plain_traces",
        lambda *given: blocks.append(block := read_plain_traces(*given)) or block,
    )
    data = _random_log(random.Random(seed))
    events, cases = xes_parser.XesParser("a.xes").parse(io.BytesIO(data))

    def own(element):
        return {child.get("key"): child.get("value") for child in element.findall("string")}

    def filled(frame):
        return [{key: value for key, value in row.items() if value is not None} for row in frame.to_dicts()]

    root = etree.fromstring(data)
    assert filled(cases.drop(TRACE)) == [own(trace) for trace in root]
    assert filled(events) == [
        own(each) | {LINE: each.sourceline, TRACE: number}
        for number, trace in enumerate(root)
        for each in trace.findall("event")
    ]
    assert any(blocks)
