"""pgmpy and pyAgrum read the exports of a network, and give our posteriors."""

import numpy as np
import polars as pl
import pyagrum
import pydot
import pytest
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader, XMLBIFReader, XMLBIFWriter

from caseloom.compiler.exporters.networks import write_bif, write_hugin, write_network_dot, write_xmlbif
from caseloom.runtimes.models.networks import Variable
from caseloom.runtimes.networks import BayesianNetwork, Network, import_network, read_network
from tests.runtimes.networks.support import learn, random_network

LABELS = [
    ("(0, 5]", "Prüfung", "a,b"),
    ("<= 10", "> 10", "x10"),
    ("TRUE", "0", "-1.5"),
    ("table", "default", "variable"),
    ('say "hi"', "a;b} // c", "back\\slash"),
    ("日本", "a&b <c>", "50%20"),
    ("a b", "a_b", "a-b"),
    ("probability (x)", "my variable {", "two  spaces"),
]
NAMES = ["loan amount", "Größe", "org:resource", "probability", "1st", "a|b", "node", "free variable"]
FILES = {write_xmlbif: "network.xml", write_bif: "network.bif", write_hugin: "network.net"}


@pytest.fixture(scope="module", params=["awkward", "alarm", "child"])
def result(request):
    if request.param != "awkward":
        return import_network(request.getfixturevalue("shared") / f"data/networks/{request.param}.bif.gz")
    plain = random_network(11, 8, most_parents=4)
    assert max(map(len, plain.parents)) >= 3
    variables = [Variable(name=name, states=labels) for name, labels in zip(NAMES, LABELS, strict=True)]
    random = np.random.default_rng(0)
    tables = (random.dirichlet(np.ones(3), [3] * len(parents)) for parents in plain.parents)
    model = BayesianNetwork(tuple(variables), plain.parents, tuple(tables))
    return Network(metrics=None, model=model, arcs=(), typical=None)


def posteriors(network):
    """Of every variable but the last, given the last one's last state."""
    given = {network.names[-1]: network.variables[-1].states[-1]}
    return [
        pytest.approx([network.probability({each.name: state}, given) for state in each.states], abs=1e-6)
        for each in network.variables[:-1]
    ]


def by_pgmpy(model, names):
    given = {names[-1]: model.get_cpds(names[-1]).state_names[names[-1]][-1]}
    inference = VariableElimination(model)
    return [inference.query([name], given, show_progress=False).values.tolist() for name in names[:-1]]


@pytest.mark.parametrize("write", FILES)
def test_pyagrum_gives_our_posteriors(result, write, tmp_path):
    write(result, "net", tmp_path)
    theirs = pyagrum.BayesNet()
    load = {write_xmlbif: theirs.loadBIFXML, write_bif: theirs.loadBIF, write_hugin: theirs.loadNET}[write]
    load(str(tmp_path / FILES[write]))
    last = theirs.size() - 1
    inference = pyagrum.LazyPropagation(theirs)
    inference.setEvidence({last: result.model.sizes[-1] - 1})
    assert [inference.posterior(node).tolist() for node in range(last)] == posteriors(result.model)
    if write is write_xmlbif:
        assert [theirs.variable(node).name() for node in range(last + 1)] == result.model.names
        assert [theirs.variable(node).labels() for node in range(3)] == [
            v.states for v in result.model.variables[:3]
        ]


@pytest.mark.parametrize(("write", "reader"), [(write_xmlbif, XMLBIFReader), (write_bif, BIFReader)])
def test_pgmpy_gives_our_posteriors(result, write, reader, tmp_path):
    write(result, "failure_probability", tmp_path)
    read = reader(str(tmp_path / FILES[write]))
    names = read.variables if reader is XMLBIFReader else read.variable_names
    assert by_pgmpy(read.get_model(), names) == posteriors(result.model)


def test_the_handover_to_pgmpy_keeps_names_and_posteriors(result):
    model = result.to_pgmpy()
    assert model.check_model()
    assert model.states == {each.name: list(each.states) for each in result.model.variables}
    assert by_pgmpy(model, result.model.names) == posteriors(result.model)


def test_pgmpys_xmlbif_is_read(tmp_path):
    network = random_network(11, 8, most_parents=4)
    XMLBIFWriter(network.to_pgmpy()).write(str(tmp_path / "net.xml"))
    assert by_pgmpy(network.to_pgmpy(), network.names) == posteriors(read_network(tmp_path / "net.xml"))


@pytest.mark.parametrize("write", [write_xmlbif, write_bif])
def test_an_export_imports_as_the_same_network(result, write, tmp_path):
    write(result, "net", tmp_path)
    assert read_network(tmp_path / FILES[write]).stored() == result.model.stored()


@pytest.mark.parametrize("write", [write_xmlbif, write_bif])
def test_bins_survive_an_export(write, tmp_path):
    frame = pl.DataFrame(
        {"mass": [number / 2 for number in range(-30, 30)], "big": [False] * 31 + [True] * 29}
    )
    write(learn(frame, bins={"mass": {"kind": "cuts", "points": [-5, 0]}}), "net", tmp_path)
    filled = read_network(tmp_path / FILES[write]).apply(pl.DataFrame({"mass": [-7.5, 0, 3], "big": None}))
    assert filled["big"].to_list() == ["false", "false", "true"]


def test_control_characters_break_no_file(tmp_path):
    result = learn(pl.DataFrame({"a": ["x\x01y", "x\ny", "x y"] * 5}))
    for write in (write_xmlbif, write_bif):
        write(result, "net", tmp_path)
        assert read_network(tmp_path / FILES[write]).sizes == [3]


def test_the_drawing_shows_tiers_confidence_and_undecided_arcs(tmp_path):
    frame = pl.DataFrame({'say "a"\\': ["x", "y"] * 30, "b": ["x", "y"] * 30})
    frame = frame.with_columns(c=pl.Series(["p", "p", "q", "q"] * 15), d=pl.Series(["p", "p", "q", "q"] * 15))
    result = learn(frame, tiers={"first": ['say "a"\\'], "then": ["b", "c", "d"]}, bootstrap=5)
    write_network_dot(result, "net", tmp_path)
    (graph,) = pydot.graph_from_dot_file(tmp_path / "network.dot")
    assert [part.get_label() for part in graph.get_subgraphs()] == ['"first"', '"then"']
    assert graph.get_subgraphs()[0].get_nodes()[0].get_label() == r'"say \"a\"\\"'
    assert [(edge.get_style(), edge.get_label()) for edge in graph.get_edges()] == [
        ("dashed", '"100%"'),
        ("solid", '"100%"'),
    ]
