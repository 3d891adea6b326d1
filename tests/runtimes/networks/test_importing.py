"""Reads BIF and XMLBIF as other tools write them."""

import gzip

import numpy as np
import polars as pl
import pyagrum
import pytest

from caseloom.runtimes.errors import DataError, LimitError
from caseloom.runtimes.networks import import_network, read_network

SMALL = """network "two things" { property note = "any { thing }"; }
variable a { type discrete [ 2 ] { TRUE, FALSE }; } // a comment
variable b { type discrete[3] { <5 5-12 "a,b" }; property position = (1, 2); }
/* another */ probability ( a ) { table 0.25, 0.75; }
probability ( b | a ) {
  (FALSE) 0.2, 0.3, 0.5;
  (TRUE) 1, 0, 0;
}
"""
ROWS = "(FALSE) 0.2, 0.3, 0.5;\n  (TRUE) 1, 0, 0;"


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "net.bif").write_bytes(text.encode(encoding))
        return read_network(tmp_path / "net.bif")

    return read_text


@pytest.mark.parametrize("name", ["alarm", "andes", "asia", "child", "hepar2", "insurance", "win95pts"])
def test_every_public_network_imports(shared, name):
    path = shared / f"data/networks/{name}.bif.gz"
    result = import_network(path)
    heads = [
        line
        for line in gzip.decompress(path.read_bytes()).decode().split("\n")
        if line.startswith("probability")
    ]
    assert len(result.model.variables) == len(heads)
    assert result.metrics.arcs == sum(line.count("|") + line.count(",") for line in heads)
    assert result.typical.height == 5
    assert not result.notes


def test_the_known_answers_of_asia(shared):
    asia = read_network(shared / "data/networks/asia.bif.gz")
    assert asia.probability({"dysp": "yes"}) == pytest.approx(0.4359706)
    assert asia.probability({"lung": True}, given={"smoke": "yes"}) == pytest.approx(0.1)
    assert asia.probability({"smoke": "yes"}, do={"lung": "yes"}) == pytest.approx(0.5)


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", "\r"),
        SMALL.replace(ROWS, "table 1 0.2 0 0.3 0 0.5;").replace("b | a", '"b" "a"'),
        SMALL.replace(ROWS, "(TRUE) 1 0 0; default 2e-1 .3 .5;"),
    ],
)
def test_dialects_of_bif_read_alike(read, text):
    network = read(text)
    assert [each.states for each in network.variables] == [("TRUE", "FALSE"), ("<5", "5-12", "a,b")]
    assert network.tables[1].tolist() == [[1, 0, 0], [0.2, 0.3, 0.5]]


@pytest.mark.parametrize("suffix", ["bif", "bifxml"])
def test_pyagrums_files_are_read(suffix, tmp_path):
    pyagrum.initRandom(1)
    theirs = pyagrum.fastBN("a{x|y}->c{p|q|r}<-b{k|l|m|n};d{u|v}->c->e{f|g}")
    pyagrum.saveBN(theirs, str(tmp_path / f"net.{suffix}"))
    expected = pyagrum.getPosterior(theirs, target="b", evs={"e": "g", "a": "y", "d": "u"}).tolist()
    ours = read_network(tmp_path / f"net.{suffix}")
    found = [ours.probability({"b": state}, {"e": "g", "a": "y", "d": "u"}) for state in "klmn"]
    assert found == pytest.approx(expected, abs=1e-5)


def test_an_imported_network_fills_gaps(read):
    frame = pl.DataFrame({"a": [None, "true", None], "b": ["5-12", None, "<5"]})
    assert read(SMALL).apply(frame).rows() == [("FALSE", "5-12"), ("true", "<5"), ("TRUE", "<5")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(TRUE) 1, 0, 0;", "", r'of `b` given `a` "TRUE" are missing'),
        ("1, 0, 0", "1, 1, 0", "do not add up to 1"),
        ("1, 0, 0", "2, -1, 0", "are negative"),
        ("1, 0, 0", "1, 0", r"net.bif:7: expected 3 probabilities for `b`, but found 2"),
        ("1, 0, 0", "1, 0, x", "not a number"),
        ("(TRUE)", "(MAYBE)", r'`a` has no state "MAYBE"'),
        ("b | a", "b | z", "no variable `z`"),
        ("b | a", "b | b", "names a variable twice"),
        ("[3]", "[4]", "declares 4 states, but lists 3"),
        ("TRUE, FALSE", "TRUE, TRUE", "a name of its own"),
        ("variable b", "variable a", "two variables named `a`"),
        ("( a ) { table 0.25, 0.75; }", "( a | b ) { default 0.5 0.5; }", "cycle"),
        ("probability ( a ) { table 0.25, 0.75; }", "", "`a` has no table"),
        (SMALL, "a,b\n1,2\n", "expected `network` or `variable` or `probability`, but found `a`"),
        ("position = (1, 2)", 'caseloom_name = "*"', "cannot be named"),
        (SMALL, "", "declares no variable"),
        (SMALL, "<pnml/>", "not XMLBIF"),
        (SMALL, "<BIF><NETWORK>", "not well formed"),
    ],
)
def test_a_wrong_file_gets_a_message(read, old, new, message):
    with pytest.raises(DataError, match=message):
        read(SMALL.replace(old, new))


def test_a_file_cut_short_anywhere_is_an_error(read):
    for end in range(SMALL.index("variable b") + 1, len(SMALL) - 1):
        with pytest.raises(DataError):
            read(SMALL[:end])


def test_other_encodings_and_missing_files_get_a_message(read, tmp_path):
    with pytest.raises(DataError, match="in UTF-8"):
        read(SMALL.replace("a,b", "Prüfung"), "cp1252")
    with pytest.raises(DataError, match="cannot read"):
        read_network(tmp_path / "absent.bif")


def test_a_huge_table_is_refused(read):
    names = [f"v{number}" for number in range(40)]
    declared = "".join(f"variable {name} {{ type discrete [2] {{ x, y }}; }}" for name in names)
    with pytest.raises(LimitError):
        read(f"{declared} probability ({' '.join(names)}) {{ default 0.5 0.5; }}")


def test_xml_entities_are_never_resolved(read, tmp_path):
    (tmp_path / "outside.txt").write_text("outside")
    network = read(
        f'<!DOCTYPE BIF [<!ENTITY e SYSTEM "{(tmp_path / "outside.txt").as_uri()}">]><BIF><NETWORK>'
        "<VARIABLE><NAME>a</NAME><OUTCOME>x&e;</OUTCOME><OUTCOME>y</OUTCOME></VARIABLE>"
        "<DEFINITION><FOR>a</FOR><TABLE>0.5 0.5</TABLE></DEFINITION></NETWORK></BIF>"
    )
    assert network.variables[0].states == ("x", "y")
    assert np.array_equal(network.tables[0], [0.5, 0.5])
